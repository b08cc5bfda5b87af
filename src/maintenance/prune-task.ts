import type { NodeContext } from '../delivery/context.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { DAY, HOUR, MINUTE } from '../lib/clock.ts'

const MINUTE_COUNTS_RETENTION_MS = 2 * HOUR
const MIN_AUDIT_RETENTION_MS = 400 * DAY

/** Deletes history older than `--retention`, in small batches between other writes. */
export function createPruneTask({ store, clock, settings }: NodeContext): PeriodicTask {
  let cursor: string | null = null
  return {
    name: 'prune history',
    intervalMs: Math.min(settings.retention / 10, MINUTE),
    async run() {
      const now = clock.getTrustedTime()
      const cutoffTime = now - settings.retention
      cursor = await store.pruneEvents(cutoffTime, cursor ?? '')
      if (cursor !== null) return true
      return store.pruneRecords({
        cutoffTime,
        auditCutoffTime: Math.min(cutoffTime, now - MIN_AUDIT_RETENTION_MS),
        attemptCountCutoffs: [
          [MINUTE, now - MINUTE_COUNTS_RETENTION_MS],
          [HOUR, cutoffTime - HOUR],
        ],
      })
    },
  }
}
