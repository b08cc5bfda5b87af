import type { PeriodicTask } from '../../lib/async/periodic-task.ts'
import { type Clock, SECOND } from '../../lib/clock.ts'
import type { Logger } from '../../lib/logger.ts'
import type { Store } from '../../store/index.ts'

const MIN_JUMP_MS = 10 * SECOND
/** After a longer gap between runs, another node was the leader and has handled any jump. */
const MAX_RUN_GAP_MS = 15 * SECOND

/** When the clock jumps back, shifts due times by the same amount, so that retries are not delayed by the jump. */
export function createBackwardJumpTask(
  { store, clock, log }: { store: Store; clock: Clock; log: Logger },
  maxLeaseMs: number,
): PeriodicTask {
  let lastRun = { now: clock.now(), monotonic: clock.monotonic() }
  let shift: { shiftMs: number; afterId: string } | null = null
  return {
    name: 'shift due times after a clock jump',
    intervalMs: SECOND,
    async run() {
      const [now, monotonic] = [clock.now(), clock.monotonic()]
      if (shift) {
        const afterId = await store.shiftDueTimes({ ...shift, now, maxLeaseMs })
        shift = afterId === null ? null : { ...shift, afterId }
        return shift !== null
      }
      const elapsedMs = monotonic - lastRun.monotonic
      const shiftMs = Math.round(lastRun.now + elapsedMs - now)
      lastRun = { now, monotonic }
      if (shiftMs < MIN_JUMP_MS || (store.cluster !== null && elapsedMs > MAX_RUN_GAP_MS)) return false
      log.warn({ seconds: Math.round(shiftMs / SECOND) }, 'The clock jumped back')
      shift = { shiftMs, afterId: '' }
      return true
    },
  }
}
