import i18next from 'i18next'

const SECONDS_BY_UNIT = { day: 86_400, hour: 3600, minute: 60, second: 1 } as const
type Unit = keyof typeof SECONDS_BY_UNIT

/** Prefers the browser's regional variant of the current language, so that en-GB gets its date order. */
function getLocale(): string {
  const { language } = i18next
  return navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language
}

function findLargestUnit(isSuitable: (unitSeconds: number) => boolean): Unit {
  return (
    (Object.keys(SECONDS_BY_UNIT) as Unit[]).find((unit) => isSuitable(SECONDS_BY_UNIT[unit])) ?? 'second'
  )
}

export function formatNumber(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(getLocale(), options)
}

export function formatDate(time: string | number, options: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(getLocale(), options)
}

export function formatTime(time: string | number): string {
  return formatDate(time, { dateStyle: 'short', timeStyle: 'medium' })
}

export function formatMilliseconds(durationMs: number): string {
  return durationMs < 1000
    ? `${formatNumber(durationMs)} ms`
    : `${formatNumber(durationMs / 1000, { maximumFractionDigits: 1 })} s`
}

/** Uses the largest unit that needs no rounding, as in "24 hours" or "90 seconds". */
export function formatDuration(seconds: number, unitDisplay: 'long' | 'short' = 'long'): string {
  const unit = findLargestUnit(
    (unitSeconds) =>
      seconds > 0 &&
      seconds % unitSeconds === 0 &&
      (unitSeconds < SECONDS_BY_UNIT.day || seconds > unitSeconds),
  )
  return formatNumber(seconds / SECONDS_BY_UNIT[unit], { style: 'unit', unit, unitDisplay })
}

/** Rounds to the largest unit, as in "3 minutes ago" or "in 2 hours". */
export function formatRelativeTime(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000
  const unit = findLargestUnit((unitSeconds) => Math.abs(seconds) >= unitSeconds)
  const numeric = unit === 'second' ? 'auto' : 'always'
  return new Intl.RelativeTimeFormat(getLocale(), { numeric }).format(
    Math.round(seconds / SECONDS_BY_UNIT[unit]),
    unit,
  )
}

export function getPastTimestamp(seconds: number): string {
  return new Date(Date.now() - seconds * 1000).toISOString()
}

export const { day: DAY_SECONDS, hour: HOUR_SECONDS } = SECONDS_BY_UNIT
