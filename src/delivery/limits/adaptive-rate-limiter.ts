import { HOUR, MINUTE, SECOND } from '../../lib/clock.ts'

const MAX_PAUSE_MS = HOUR
/** The pause without a `Retry-After`. It doubles while the receiver accepts nothing. */
const BACKOFF_MS = { min: SECOND, max: 30 * SECOND }
const MIN_INITIAL_RATE = 10
const MIN_RATE = 0.25
/** Added to the rate for each success during slow start, which makes it grow exponentially. */
const SLOW_START_INCREMENT = 1
/** After a decrease, the rate returns to the rejected one once both of these have passed. */
const PROBE_INTERVAL_MS = 16 * SECOND
const PROBE_SUCCESS_COUNT = 20
const DECREASE_FACTOR = 0.93
/** A rejection this soon after a pause shows that the rate is far too high. */
const EARLY_REJECTION_MS = 1.5 * SECOND
const EARLY_DECREASE_FACTOR = 0.8
/** A large decrease may overshoot, so the rate grows back sooner. */
const EARLY_PROBE_INTERVAL_MS = 3 * SECOND
const MIN_SUCCESSES_PER_PAUSE = 5
/** The limit is removed when it has delayed no attempt for this long. */
const UNUSED_LIMIT_TTL_MS = MINUTE
/** Small, because catching up after a late timer is a burst, which a strict receiver rejects. */
const TIMER_TOLERANCE_MS = 1

/**
 * Pauses an endpoint whose receiver throttles it, and then finds the rate that the receiver accepts: by slow start,
 * and then by staying just under the last rejected rate, since each probe costs a pause. Times are monotonic.
 */
export class AdaptiveRateLimiter {
  /** Attempts per second; null if there is no limit. */
  rate: number | null = null
  pausedUntil = Number.NEGATIVE_INFINITY
  /** The rate at the end of the pause; null during slow start. */
  #baseRate: number | null = null
  #throttledAt = Number.NEGATIVE_INFINITY
  #delayedAt = Number.NEGATIVE_INFINITY
  #nextSlotAt = Number.NEGATIVE_INFINITY
  #backoffMs = 0
  #probeIntervalMs = PROBE_INTERVAL_MS
  #successesSincePause = 0
  #windowStartedAt = Number.NEGATIVE_INFINITY
  #windowSuccessCount = 0

  /** Takes a slot and returns 0, or returns the milliseconds until the next slot. */
  acquireSlot(now: number): number {
    if (this.rate === null) return 0
    const slotAt = Math.max(this.#nextSlotAt, this.pausedUntil)
    if (now < slotAt) {
      this.#delayedAt = slotAt
      return slotAt - now
    }
    this.#nextSlotAt = Math.max(slotAt, now - TIMER_TOLERANCE_MS) + SECOND / this.rate
    return 0
  }

  recordSuccess(startedAt: number, now: number): void {
    if (now - this.#windowStartedAt >= SECOND) {
      this.#windowStartedAt = now
      this.#windowSuccessCount = 0
    }
    this.#windowSuccessCount++
    if (this.rate === null || startedAt <= this.#throttledAt) return
    this.#successesSincePause++
    if (now < this.pausedUntil) return
    if (now - Math.max(this.#delayedAt, this.pausedUntil) > UNUSED_LIMIT_TTL_MS) this.rate = null
    else if (this.#baseRate === null) this.rate += SLOW_START_INCREMENT
    else {
      const progress = Math.min(
        (now - this.pausedUntil) / this.#probeIntervalMs,
        this.#successesSincePause / PROBE_SUCCESS_COUNT,
      )
      this.rate = this.#baseRate / DECREASE_FACTOR ** (progress ** 2)
    }
  }

  /** `retryAfterMs` is 0 if the receiver gave no delay. */
  recordThrottle(startedAt: number, now: number, retryAfterMs: number): void {
    // The attempts that were in flight at a rejection, and manual retries during its pause, cause no further decrease.
    if (startedAt >= this.pausedUntil) {
      const isRepeated = this.rate !== null && this.#successesSincePause === 0
      this.#backoffMs = isRepeated ? Math.min(this.#backoffMs * 2, BACKOFF_MS.max) : BACKOFF_MS.min
      this.#decreaseRate(startedAt, now)
      this.#throttledAt = now
      this.#successesSincePause = 0
    }
    this.pausedUntil = Math.max(
      this.pausedUntil,
      now + Math.min(retryAfterMs || this.#backoffMs, MAX_PAUSE_MS),
    )
  }

  #decreaseRate(startedAt: number, now: number): void {
    if (this.rate !== null && this.#successesSincePause === 0) {
      this.rate = Math.max(this.rate / 2, MIN_RATE)
      this.#baseRate = null
    } else if (this.rate === null || now - this.#delayedAt > PROBE_INTERVAL_MS) {
      // The limit was not what set the rate, so only the recent successes show what the receiver accepts.
      const acceptedCount = now - this.#windowStartedAt < 2 * SECOND ? this.#windowSuccessCount : 0
      this.rate = Math.max(acceptedCount / 2, MIN_INITIAL_RATE)
      this.#baseRate = null
    } else {
      const isEarly = now - this.pausedUntil < EARLY_REJECTION_MS
      let factor = isEarly ? EARLY_DECREASE_FACTOR : DECREASE_FACTOR
      const wasEarlyBefore = this.#probeIntervalMs === EARLY_PROBE_INTERVAL_MS
      if (wasEarlyBefore && this.#successesSincePause < MIN_SUCCESSES_PER_PAUSE) factor = 1 / 2
      // Slow start kept raising the rate while the rejected attempt was in flight.
      if (this.#baseRate === null) this.rate /= 1 + (SLOW_START_INCREMENT * (now - startedAt)) / SECOND
      this.#probeIntervalMs = factor === DECREASE_FACTOR ? PROBE_INTERVAL_MS : EARLY_PROBE_INTERVAL_MS
      this.rate = Math.max(this.rate * factor, MIN_RATE)
      this.#baseRate = this.rate
    }
  }
}
