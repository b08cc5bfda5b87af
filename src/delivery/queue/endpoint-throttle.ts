import type { Clock } from '../../lib/clock.ts'
import type { EndpointPause } from '../../store/index.ts'
import { AdaptiveRateLimiter } from '../limits/adaptive-rate-limiter.ts'

/** Connects an endpoint's adaptive rate limiter to the pause that all nodes share, and to the URL that requested it. */
export class EndpointThrottle {
  limiter = new AdaptiveRateLimiter()
  readonly #clock: Pick<Clock, 'now' | 'monotonic'>
  #throttledUrl: string | null = null
  /** The latest pause that `limiter` has applied, on the wall clock. */
  #knownPausedUntil = 0

  constructor(clock: Pick<Clock, 'now' | 'monotonic'>) {
    this.#clock = clock
  }

  /** The remaining pause at `monotonic`; 0 if there is none. */
  getPauseMs(monotonic: number): number {
    return Math.max(this.limiter.pausedUntil - monotonic, 0)
  }

  /** Discards the pause and the rate of any other URL. */
  setUrl(url: string | null): void {
    if (this.#throttledUrl === null || this.#throttledUrl === url) return
    this.limiter = new AdaptiveRateLimiter()
    this.#throttledUrl = null
    this.#knownPausedUntil = 0
  }

  /** Returns the end of the pause, on the wall clock. `startedAt` is on the monotonic clock. */
  recordThrottle(url: string | null, startedAt: number, retryAfterMs: number): number {
    const monotonic = this.#clock.monotonic()
    this.setUrl(url)
    this.#throttledUrl = url
    this.limiter.recordThrottle(startedAt, monotonic, retryAfterMs)
    this.#knownPausedUntil = this.#clock.now() + Math.ceil(this.getPauseMs(monotonic))
    return this.#knownPausedUntil
  }

  /** A rejection on another node also lowers this node's rate, since the receiver limits their sum. */
  applyStoredPause({ url, pausedUntil }: EndpointPause): void {
    const remainingMs = pausedUntil - this.#clock.now()
    this.setUrl(url)
    if (remainingMs <= 0 || pausedUntil <= this.#knownPausedUntil) return
    this.recordThrottle(url, this.#clock.monotonic(), remainingMs)
  }
}
