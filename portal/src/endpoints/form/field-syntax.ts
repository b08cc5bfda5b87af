import type { Endpoint } from '../../api.ts'
import { DAY_SECONDS, HOUR_SECONDS } from '../../format.ts'
import { rejectField, requireText } from '../../validation.ts'

// Converts `retry_schedule` and `filter` to and from the text of their inputs.

type Filter = NonNullable<Endpoint['filter']>
type Scalar = string | number | boolean | null
type FilterRow = { path: string; values: string[] }

const SECONDS_BY_UNIT: Record<string, number> = { d: DAY_SECONDS, h: HOUR_SECONDS, m: 60, s: 1 }
const NO_RETRIES = '-'

export function formatSchedule(delays: number[]): string {
  const texts = delays.map((delay) => {
    const [unit, unitSeconds] = Object.entries(SECONDS_BY_UNIT).find(
      ([, unitSeconds]) => delay > 0 && delay % unitSeconds === 0,
    ) ?? ['s', 1]
    return `${delay / unitSeconds}${unit}`
  })
  return texts.join(', ') || NO_RETRIES
}

export function parseSchedule(text: string): number[] | null {
  if (text.trim() === '') return null
  if (text.trim() === NO_RETRIES) return []
  // The unit is required, so that a decimal comma ("1,5m") is rejected instead of parsed as two delays.
  return text
    .split(/[,;]/)
    .filter((delay) => delay.trim())
    .map((delay) => {
      const [, amount, unit = ''] =
        /^(\d+(?:\.\d+)?)\s*(d|h|m|s)(?:(?<=m)in)?$/.exec(delay.trim().toLowerCase()) ?? []
      return Number(amount) * (SECONDS_BY_UNIT[unit] ?? rejectField('retry_schedule', 'invalidSchedule'))
    })
}

/** Parses a JSON number, boolean, null or quoted string. Returns any other `text` unchanged. */
function parseScalar(text: string): Scalar {
  try {
    const value = JSON.parse(text)
    return typeof value === 'object' && value !== null ? text : value
  } catch {
    return text
  }
}

function parseExactScalar(text: string): Scalar {
  const value = parseScalar(text)
  const mayBeRounded =
    typeof value === 'number' && String(value) !== text && text.replace(/\D/g, '').length > 15
  // JSON.stringify would serialize Infinity as null.
  const isInfinite = typeof value === 'number' && !Number.isFinite(value)
  return mayBeRounded || isInfinite ? rejectField('filter', 'inexactNumber') : value
}

export function toFilterRows(filter: Filter): FilterRow[] {
  const formatScalar = (value: Scalar): string =>
    typeof value === 'string' && value && parseScalar(value.trim()) === value ? value : JSON.stringify(value)
  return Object.entries(filter).map(([path, expected]) => ({
    path,
    values: [expected].flat().map(formatScalar),
  }))
}

export function parseFilter(rows: FilterRow[]): Filter | null {
  const nonEmptyRows = rows.filter(({ path, values }) => path.trim() || values.length > 0)
  const entries = nonEmptyRows.map(({ path, values }) => {
    const expected = values.length > 0 ? values.map(parseExactScalar) : rejectField('filter', 'invalidFilter')
    return [requireText('filter', path), expected.length === 1 ? expected[0] : expected]
  })
  const filter = Object.fromEntries(entries)
  if (Object.keys(filter).length < entries.length) rejectField('filter', 'invalidFilter')
  return entries.length > 0 ? filter : null
}
