import { DAY, HOUR, MINUTE, SECOND } from './clock.ts'

const RFC_3339_PATTERN =
  /^(\d{4}-\d\d-\d\d)[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,18})?(?:Z|[+-]\d\d:\d\d)$/i
const MIN_TIME_MS = Date.parse('0000-01-01T00:00:00.000Z')
const MAX_TIME_MS = Date.parse('9999-12-31T23:59:59.999Z')

/** Parses an RFC 3339 time to milliseconds since the Unix epoch. NaN if `text` is invalid. */
export function parseTime(text: string): number {
  const dateText = RFC_3339_PATTERN.exec(text)?.[1]
  // `Date` accepts 30 February, as a day in March.
  if (!dateText || new Date(dateText).getUTCDate() !== Number(dateText.slice(8))) return Number.NaN
  // Truncates to milliseconds: `Date` misparses a fraction of ten or more digits that starts with 0.
  const timeMs = Date.parse(
    text
      .toUpperCase()
      .replace(' ', 'T')
      .replace(/(\.\d{3})\d+/, '$1'),
  )
  return timeMs >= MIN_TIME_MS && timeMs <= MAX_TIME_MS ? timeMs : Number.NaN
}

export function formatTime(timeMs: number): string
export function formatTime(timeMs: number | null): string | null
export function formatTime(timeMs: number | null): string | null {
  return timeMs === null ? null : new Date(timeMs).toISOString()
}

const MS_PER_UNIT: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 }

/** Parses a duration such as `250ms` or `5d` to milliseconds. NaN if `text` is invalid. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)$/.exec(text.toLowerCase()) ?? []
  return Math.round(Number(amount) * (MS_PER_UNIT[unit] ?? Number.NaN))
}

export function formatDuration(durationMs: number): string {
  const [unit, unitMs] = Object.entries(MS_PER_UNIT).find(
    ([, unitMs]) => durationMs >= unitMs && durationMs % unitMs === 0,
  ) ?? ['ms', 1]
  return `${durationMs / unitMs}${unit}`
}
