/** The source of all time and timers. Tests inject one that they can advance. */
export interface Clock {
  /** Milliseconds since the Unix epoch. May jump. */
  now(): number
  /** Milliseconds since an arbitrary origin. Never decreases. */
  monotonic(): number
  /** Calls `callback` after `delayMs`. Returns a function that cancels the timer. */
  setTimer(delayMs: number, callback: () => void): () => void
}

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(delayMs, callback) {
    // Node keeps one timer list for each distinct delay, so rounding reduces the number of lists.
    const timer = setTimeout(callback, Math.ceil(delayMs))
    return () => clearTimeout(timer)
  },
}
