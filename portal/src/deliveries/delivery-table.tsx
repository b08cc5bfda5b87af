import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Delivery, OperationQuery } from '../api.ts'
import { EndpointName } from '../endpoints/endpoint-summary.tsx'
import { describeAttempt } from '../i18n/attempt-message.ts'
import { FAST_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { type Period, toTimeRange } from '../ui/period.tsx'
import { Table } from '../ui/table.tsx'
import { RelativeTime, Time } from '../ui/time.tsx'
import { DeliveryDrawer } from './delivery-drawer.tsx'
import { DeliveryStatus } from './delivery-status.tsx'
import { EventCell } from './event-cell.tsx'

function LastResult({ delivery }: { delivery: Delivery }): ReactNode {
  const { t } = useTranslation()
  const { last_attempt: lastAttempt, next_attempt_at: nextAttemptAt, status } = delivery
  if (!lastAttempt)
    return (
      <span className="muted">{t(status === 'pending' ? 'deliveries.queued' : 'deliveries.neverSent')}</span>
    )
  return (
    <>
      {describeAttempt(lastAttempt).title}
      <div className="muted small">
        {t('deliveries.attempt', { number: lastAttempt.number })}
        {status === 'pending' && nextAttemptAt && (
          <>
            {` · ${t('deliveries.nextAttemptShort')} `}
            <RelativeTime time={nextAttemptAt} />
          </>
        )}
      </div>
    </>
  )
}

interface DeliveryTableProps {
  filters: OperationQuery<'listDeliveries'>
  period?: Period
  pageSize?: number
  empty: ReactNode
}

export function DeliveryTable({ filters, period, pageSize, empty }: DeliveryTableProps): ReactNode {
  const { t } = useTranslation()
  const { api, isOperator } = useSession()
  const [openedId, setOpenedId] = useState<string>()
  return (
    <>
      <PaginatedList
        queryKey={['deliveries', filters, period]}
        listItems={(page) => api.deliveries.list({ ...filters, ...(period && toTimeRange(period)), ...page })}
        pageSize={pageSize}
        refreshMs={FAST_POLL_MS}
        empty={empty}
      >
        {(rows) => (
          <Table
            rows={rows}
            columns={[
              {
                title: t('deliveries.event'),
                renderCell: ({ id, event_type, event_id }) => (
                  <EventCell type={event_type} id={event_id} onOpen={() => setOpenedId(id)} />
                ),
              },
              {
                title: t('common.status'),
                width: 125,
                renderCell: ({ status }) => <DeliveryStatus status={status} />,
              },
              {
                title: t('deliveries.result'),
                mobileLayout: 'full',
                renderCell: (delivery) => <LastResult delivery={delivery} />,
              },
              !filters.endpoint_id && {
                title: t('deliveries.endpoint'),
                width: '20%',
                mobileLayout: 'full',
                renderCell: ({ endpoint_id, tenant }) => (
                  <>
                    <EndpointName id={endpoint_id} />
                    {isOperator && !filters.tenant && <div className="muted small truncate">{tenant}</div>}
                  </>
                ),
              },
              {
                title: t('common.created'),
                width: 185,
                mobileLayout: 'full',
                renderCell: ({ created_at }) => <Time time={created_at} />,
              },
            ]}
          />
        )}
      </PaginatedList>
      {openedId && <DeliveryDrawer id={openedId} onClose={() => setOpenedId(undefined)} />}
    </>
  )
}
