/** A real-time clock that a test can advance. Timers that become due fire immediately, in order. */
export function createTestClock() {
  let offsetMs = 0
  let wallOffsetMs = 0
  const timers = new Set<{ dueAt: number; callback: () => void; handle?: NodeJS.Timeout }>()
  const getMonotonicTime = () => performance.now() + offsetMs

  function scheduleTimer(timer) {
    clearTimeout(timer.handle)
    timer.handle = setTimeout(
      () => timers.delete(timer) && timer.callback(),
      Math.max(Math.ceil(timer.dueAt - getMonotonicTime()), 0),
    )
  }

  return {
    now: () => Date.now() + offsetMs + wallOffsetMs,
    monotonic: getMonotonicTime,
    setTimer(delayMs: number, callback: () => void) {
      const timer = { dueAt: getMonotonicTime() + delayMs, callback, handle: undefined }
      timers.add(timer)
      scheduleTimer(timer)
      return () => {
        timers.delete(timer)
        clearTimeout(timer.handle)
      }
    },
    advanceTime(durationMs: number) {
      offsetMs += Math.ceil(durationMs)
      for (const timer of [...timers].sort((left, right) => left.dueAt - right.dueAt)) scheduleTimer(timer)
    },
    /** Shifts only the wall clock, in either direction, as NTP or an operator would. */
    shiftWallClock(durationMs: number) {
      wallOffsetMs += durationMs
    },
  }
}
