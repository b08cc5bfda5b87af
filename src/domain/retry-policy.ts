import { HOUR, SECOND } from '../lib/clock.ts'
import type { EndpointSettings } from './endpoint.ts'

const JITTER_RATIO = 0.1
const MAX_RETRY_AFTER_MS = HOUR

export function getRetrySchedule(
  settings: EndpointSettings,
  defaultSchedule: readonly number[],
): readonly number[] {
  return settings.retry_schedule?.map((seconds) => seconds * SECOND) ?? defaultSchedule
}

/**
 * The delay after failed attempt `attemptNumber`, or null if it was the last. `randomFraction` is in [0, 1).
 */
export function getRetryDelayMs(
  attemptNumber: number,
  schedule: readonly number[],
  randomFraction: number,
  retryAfterMs = 0,
): number | null {
  const scheduledDelayMs = schedule[attemptNumber - 1]
  if (scheduledDelayMs === undefined) return null
  const jitteredDelayMs = scheduledDelayMs * (1 + JITTER_RATIO * (2 * randomFraction - 1))
  return Math.round(Math.max(jitteredDelayMs, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS)))
}

/** The delay that the `Retry-After` header of a 429 or 503 requests; 0 if it is absent or invalid. */
export function parseRetryAfterMs(
  status: number | null,
  retryAfter: string | undefined,
  now: number,
): number {
  if ((status !== 429 && status !== 503) || retryAfter === undefined) return 0
  const text = retryAfter.trim()
  // RFC 9110 allows only an integer, but rate limiters also send fractions, and proxies join repeated headers.
  const seconds = /^(\d+(?:\.\d*)?|\.\d+)\s*(?:,|$)/.exec(text)?.[1]
  if (seconds) return Math.round(Number(seconds) * SECOND)
  if (!/^[a-z]{3}/i.test(text)) return 0
  // The asctime format of an HTTP date has no zone, and is in GMT like the other formats.
  return Math.max(Date.parse(/(GMT|[+-]\d{4})$/i.test(text) ? text : `${text} GMT`) - now, 0) || 0
}
