import type { IdGenerator } from '../../domain/ids.ts'
import { type Clock, DAY, MINUTE, SECOND } from '../../lib/clock.ts'
import type { Logger } from '../../lib/logger.ts'

const MIN_JUMP_MS = MINUTE
const JUMP_ACCEPTED_AFTER_MS = DAY

/** Accepts a forward jump of the clock only after a day, so that a wrong date that is corrected deletes nothing. */
export class ForwardJumpGuard {
  readonly #clock: Clock
  readonly #log: Logger
  readonly #ids: IdGenerator
  /** The trusted time minus the monotonic time. */
  #trustedOriginMs: number
  /** On the monotonic clock; null if no jump is being ignored. */
  #jumpDetectedAt: number | null = null
  /** The clock minus the trusted time, at the previous call. */
  #lastSkewMs = 0

  constructor(clock: Clock, log: Logger, ids: IdGenerator) {
    this.#clock = clock
    this.#log = log
    this.#ids = ids
    this.#trustedOriginMs = clock.now() - clock.monotonic()
  }

  getTrustedTime(): number {
    const [now, monotonic] = [this.#clock.now(), this.#clock.monotonic()]
    const skewMs = Math.round(now - monotonic - this.#trustedOriginMs)
    if (this.#jumpDetectedAt !== null && this.#lastSkewMs - skewMs > MIN_JUMP_MS) {
      // Ids only increase, so they would keep the wrong date, which `since`, `until` and retention read.
      this.#ids.resetTime()
      this.#log.warn({}, 'The clock was corrected')
    }
    this.#lastSkewMs = skewMs
    if (skewMs > MIN_JUMP_MS) {
      if (this.#jumpDetectedAt === null)
        this.#log.warn({ seconds: Math.round(skewMs / SECOND) }, 'The clock jumped ahead')
      this.#jumpDetectedAt ??= monotonic
      if (monotonic - this.#jumpDetectedAt < JUMP_ACCEPTED_AFTER_MS) return now - skewMs
    }
    this.#trustedOriginMs = now - monotonic
    this.#jumpDetectedAt = null
    return now
  }
}
