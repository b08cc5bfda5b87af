import { SECOND } from '../../lib/clock.ts'

/** Timers fire late. A delay up to this long does not shift the schedule, so the average rate is kept. */
const TIMER_TOLERANCE_MS = 25

/** Spaces the attempts of an endpoint evenly, at its `rate_limit`. */
export class RateLimiter {
  #nextSlotAt = Number.NEGATIVE_INFINITY

  /** The milliseconds until the next slot; 0 if one is free. */
  getDelayMs(now: number): number {
    return Math.max(this.#nextSlotAt - now, 0)
  }

  takeSlot(ratePerSecond: number, now: number): void {
    this.#nextSlotAt =
      (now - this.#nextSlotAt > TIMER_TOLERANCE_MS ? now : this.#nextSlotAt) + SECOND / ratePerSecond
  }
}
