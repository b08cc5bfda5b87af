import { NativeSelect, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DAY_SECONDS, getPastTimestamp, HOUR_SECONDS } from '../format.ts'
import type { Fields } from './use-fields.ts'

export const SECONDS_BY_RANGE = {
  '1h': HOUR_SECONDS,
  '24h': DAY_SECONDS,
  '7d': 7 * DAY_SECONDS,
  '30d': 30 * DAY_SECONDS,
}
export const RANGE_NAMES = Object.keys(SECONDS_BY_RANGE) as (keyof typeof SECONDS_BY_RANGE)[]

/** `since` and `until` are values of datetime-local inputs. */
export interface Period {
  period: keyof typeof SECONDS_BY_RANGE | 'all' | 'custom'
  since: string
  until: string
}

export const ALL_TIME: Period = { period: 'all', since: '', until: '' }

export function toTimeRange({ period, ...input }: Period): { since?: string; until?: string } {
  if (period === 'all') return {}
  if (period !== 'custom') return { since: getPastTimestamp(SECONDS_BY_RANGE[period]) }
  const [since, until] = [input.since, input.until].map((text) => new Date(text).toJSON())
  return { ...(since && { since }), ...(until && { until }) }
}

/** `isFilter` hides the label and adds the `all` option. */
export function PeriodInputs({
  fields,
  isFilter,
}: {
  fields: Pick<Fields<Period>, 'values' | 'getTextProps'>
  isFilter?: boolean
}): ReactNode {
  const { t } = useTranslation()
  const periods = [...(isFilter ? (['all'] as const) : []), ...RANGE_NAMES, 'custom'] as const
  const getLabelProps = (text: string): object => ({ [isFilter ? 'aria-label' : 'label']: text })
  return (
    <>
      <NativeSelect
        {...getLabelProps(t('period.label'))}
        data={periods.map((value) => ({ value, label: t(`period.${value}`) }))}
        {...fields.getTextProps('period')}
      />
      {fields.values.period === 'custom' && (
        <div className="columns full-width">
          <TextInput type="datetime-local" label={t('period.since')} {...fields.getTextProps('since')} />
          <TextInput type="datetime-local" label={t('period.until')} {...fields.getTextProps('until')} />
        </div>
      )}
    </>
  )
}
