import type { Clock } from '../lib/clock.ts'

/** Returns a clock whose pending timers all fire when `signal` aborts, which ends whatever they are the timeouts of. */
export function createAbortableClock(clock: Clock, signal: AbortSignal): Clock {
  return {
    now: () => clock.now(),
    monotonic: () => clock.monotonic(),
    setTimer(delayMs, callback) {
      const cancelClockTimer = clock.setTimer(delayMs, fireTimer)
      function cancelTimer(): void {
        cancelClockTimer()
        signal.removeEventListener('abort', fireTimer)
      }
      function fireTimer(): void {
        cancelTimer()
        callback()
      }
      signal.addEventListener('abort', fireTimer)
      return cancelTimer
    },
  }
}
