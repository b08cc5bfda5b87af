import { TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { Zap } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { EventTypeInput } from '../catalogue/event-type-input.tsx'
import { EventCell } from '../deliveries/event-cell.tsx'
import { formatNumber } from '../format.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { NoMatch } from '../ui/no-match.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { ALL_TIME, PeriodInputs, toTimeRange } from '../ui/period.tsx'
import { Table } from '../ui/table.tsx'
import { Time } from '../ui/time.tsx'
import { useFields } from '../ui/use-fields.ts'
import { EventDrawer } from './event-drawer.tsx'
import { PublishButton } from './publish-button.tsx'

export function EventsPage(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [openedId, setOpenedId] = useState<string>()
  const fields = useFields({ tenant: '', type: '', ...ALL_TIME })
  const [{ tenant, type, ...period }] = useDebouncedValue(fields.values, 250)
  const filters = { tenant: tenant.trim() || undefined, type: type.trim() || undefined }
  return (
    <>
      <PageHeader title={t('nav.events')} description={t('events.description')} actions={<PublishButton />} />
      <Card>
        <div className="filters">
          <TextInput
            aria-label={t('tenants.id')}
            placeholder={t('tenants.id')}
            {...fields.getTextProps('tenant')}
          />
          <EventTypeInput
            isFilter
            value={fields.values.type}
            onChange={(type) => fields.updateValues({ type })}
          />
          <PeriodInputs fields={fields} isFilter />
        </div>
        <PaginatedList
          queryKey={['events', filters, period]}
          listItems={(page) => api.events.list({ ...filters, ...toTimeRange(period), ...page })}
          refreshMs={5000}
          empty={
            tenant || type || period.period !== 'all' ? (
              <NoMatch />
            ) : (
              <EmptyState icon={Zap} title={t('events.empty')} description={t('events.emptyHint')} />
            )
          }
        >
          {(rows) => (
            <Table
              rows={rows}
              columns={[
                {
                  title: t('deliveries.event'),
                  renderCell: ({ id, type }) => (
                    <EventCell type={type} id={id} onOpen={() => setOpenedId(id)} />
                  ),
                },
                { title: t('common.tenant'), renderCell: ({ tenant }) => tenant },
                {
                  title: t('nav.deliveries'),
                  width: 120,
                  mobileLayout: 'hidden',
                  renderCell: ({ deliveries }) => formatNumber(deliveries),
                },
                {
                  title: t('events.acceptedAt'),
                  width: 185,
                  mobileLayout: 'full',
                  renderCell: ({ created_at }) => <Time time={created_at} />,
                },
              ]}
            />
          )}
        </PaginatedList>
      </Card>
      {openedId && <EventDrawer id={openedId} onClose={() => setOpenedId(undefined)} />}
    </>
  )
}
