import { NativeSelect, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { Inbox, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { DeliveryStatus } from '../api.ts'
import { EventTypeInput } from '../catalogue/event-type-input.tsx'
import { Card, EmptyState } from '../ui/card.tsx'
import { NoMatch } from '../ui/no-match.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { ALL_TIME, PeriodInputs } from '../ui/period.tsx'
import { useFields } from '../ui/use-fields.ts'
import { DELIVERY_STATUSES } from './delivery-status.tsx'
import { DeliveryTable } from './delivery-table.tsx'

const NO_FILTERS = { event_id: '', type: '', status: '' as DeliveryStatus | '', ...ALL_TIME }

export function DeliveryHistory(scope: { tenant?: string; endpoint_id?: string }): ReactNode {
  const { t } = useTranslation()
  const fields = useFields(NO_FILTERS)
  const [{ event_id, type, status, ...period }] = useDebouncedValue(fields.values, 250)
  const isFiltered = event_id || type || status || period.period !== 'all'
  return (
    <Card>
      <div className="filters">
        <TextInput
          className="search"
          type="search"
          leftSection={<Search size={15} />}
          aria-label={t('deliveries.search')}
          placeholder={t('deliveries.search')}
          {...fields.getTextProps('event_id')}
        />
        <NativeSelect
          aria-label={t('common.status')}
          data={[
            { value: '', label: t('deliveries.anyStatus') },
            ...DELIVERY_STATUSES.map((value) => ({ value, label: t(`deliveries.${value}`) })),
          ]}
          {...fields.getTextProps('status')}
        />
        <EventTypeInput
          isFilter
          value={fields.values.type}
          onChange={(type) => fields.updateValues({ type })}
        />
        <PeriodInputs fields={fields} isFilter />
      </div>
      <DeliveryTable
        filters={{
          ...scope,
          event_id: event_id.trim() || undefined,
          type: type.trim() || undefined,
          status: status || undefined,
        }}
        period={period}
        empty={
          isFiltered ? (
            <NoMatch />
          ) : (
            <EmptyState icon={Inbox} title={t('deliveries.empty')} description={t('deliveries.emptyHint')} />
          )
        }
      />
    </Card>
  )
}

export function DeliveriesPage(): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <PageHeader title={t('deliveries.history')} description={t('deliveries.description')} />
      <DeliveryHistory />
    </>
  )
}
