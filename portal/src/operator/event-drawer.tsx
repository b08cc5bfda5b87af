import { Drawer, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import type { Delivery } from '../api.ts'
import { DeliveryDrawer } from '../deliveries/delivery-drawer.tsx'
import { DeliveryStatus } from '../deliveries/delivery-status.tsx'
import { EndpointName } from '../endpoints/endpoint-summary.tsx'
import { formatTime } from '../format.ts'
import { describeAttempt } from '../i18n/attempt-message.ts'
import { getTenantPath } from '../paths.ts'
import { FAST_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { DescriptionList } from '../ui/card.tsx'
import { useRestoreFocus } from '../ui/dialog.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { Payload } from '../ui/payload.tsx'
import { QueryResult } from '../ui/query-result.tsx'

export function EventDrawer({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [openedDeliveryId, setOpenedDeliveryId] = useState<string>()
  useRestoreFocus()
  const query = useQuery({ queryKey: ['event', id], queryFn: () => api.events.get(id) })
  if (openedDeliveryId)
    return <DeliveryDrawer id={openedDeliveryId} onClose={() => setOpenedDeliveryId(undefined)} />

  const renderDelivery = ({ id, endpoint_id, last_attempt, status }: Delivery): ReactNode => (
    <li key={id}>
      <div>
        <button type="button" className="row-link" onClick={() => setOpenedDeliveryId(id)}>
          {last_attempt ? describeAttempt(last_attempt).title : t('deliveries.noAttempt')}
        </button>
        <div className="muted small">
          <EndpointName id={endpoint_id} />
        </div>
      </div>
      <DeliveryStatus status={status} />
    </li>
  )
  return (
    <Drawer opened onClose={onClose} title={t('deliveries.event')}>
      <QueryResult query={query}>
        {(event) => (
          <div className="section-stack">
            <DescriptionList
              entries={[
                [t('catalogue.type'), <code key="type">{event.type}</code>],
                [
                  t('common.tenant'),
                  <Link key="tenant" href={getTenantPath(event.tenant)} onClick={onClose}>
                    {event.tenant}
                  </Link>,
                ],
                ['ID', <code key="id">{id}</code>],
                [t('events.occurredAt'), formatTime(event.timestamp)],
                [t('events.acceptedAt'), formatTime(event.created_at)],
                [t('events.idempotencyKey'), event.idempotency_key && <code>{event.idempotency_key}</code>],
              ]}
            />
            <Stack gap={8}>
              <h3>{t('nav.deliveries')}</h3>
              <div className="card">
                <PaginatedList
                  queryKey={['event deliveries', id]}
                  listItems={(page) => api.deliveries.list({ event_id: id, ...page })}
                  refreshMs={FAST_POLL_MS}
                  empty={<p className="card-body">{t('events.unmatched')}</p>}
                >
                  {(deliveries) => <ul className="row-list">{deliveries.map(renderDelivery)}</ul>}
                </PaginatedList>
              </div>
            </Stack>
            <Payload title={t('events.data')} json={event.data_text} />
          </div>
        )}
      </QueryResult>
    </Drawer>
  )
}
