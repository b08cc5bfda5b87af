import { SECOND } from '../../lib/clock.ts'
import { StartError } from '../../lib/errors.ts'

const DEFAULT_CONNECT_TIMEOUT_MS = 2 * SECOND
/** A timer with a longer delay fires immediately. */
const MAX_TIMER_DELAY_MS = 2 ** 31 - 1

/** Returns the last value, as `pg` does. `URL` is not used, because it rejects a user without a host. */
function getParameter(url: string, name: string): string | undefined {
  return new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]).getAll(name).at(-1)
}

/** Reads libpq's `connect_timeout`, which `pg` ignores. Returns 0 for no timeout. */
export function getConnectTimeoutMs(url: string): number {
  const seconds = getParameter(url, 'connect_timeout') || process.env.PGCONNECT_TIMEOUT
  if (!seconds) return DEFAULT_CONNECT_TIMEOUT_MS
  if (!/^\s*[+-]?\d+\s*$/.test(seconds))
    throw new StartError(
      'connect_timeout in --database-url, or PGCONNECT_TIMEOUT, must be an integer of seconds.',
    )
  return Math.min(Math.max(Number(seconds) * SECOND, 0), MAX_TIMER_DELAY_MS)
}

/**
 * `pg` 8 treats the weaker values of `sslmode` as `verify-full`, and prints a warning that `pg` 9 will not.
 * The explicit value keeps verification on in both, unless the URL opts into libpq's semantics.
 */
export function normalizeSslMode(url: string): string {
  if (getParameter(url, 'uselibpqcompat') === 'true') return url
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=[&#]|$)/g, 'verify-full')
}
