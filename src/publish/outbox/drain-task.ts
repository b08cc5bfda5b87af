import type { NodeContext } from '../../delivery/context.ts'
import { Problem } from '../../domain/problem.ts'
import type { PeriodicTask } from '../../lib/async/periodic-task.ts'
import { MINUTE } from '../../lib/clock.ts'
import type { OutboxRow } from '../../store/index.ts'
import { type OutboxPublishContext, publishOutboxEvent } from './publish-outbox-event.ts'

const MAX_ROWS_PER_RUN = 500
const POLL_INTERVAL_MS = { active: 10, idle: 50 }
const IDLE_AFTER_MS = MINUTE

/** Whether the event itself is invalid, so that a retry would fail too. */
function isPermanentError(error: unknown): error is Problem {
  return error instanceof Problem && error.status < 500 && error.code !== 'overloaded'
}

/** Publishes the committed rows of the outbox. A row is deleted only when it is stored as an event or a refusal. */
export function createOutboxDrainTask(
  context: NodeContext & OutboxPublishContext,
  shutdownSignal: AbortSignal,
): PeriodicTask {
  const { store, clock, log } = context
  let lastActiveAt = Number.NEGATIVE_INFINITY

  async function rejectRow({ position, id, tenant, type }: OutboxRow, problem: Problem): Promise<void> {
    const { code, reason, params, message: detail } = problem
    const refusal = { code, reason, params: JSON.stringify(params), detail, refused_at: clock.now() }
    if (await store.moveToRefusals(position, refusal)) {
      log.error(
        { event_id: id, tenant, type, code, reason: detail },
        'Rejected an event from the outbox. It is kept at /v1/outbox/refusals',
      )
    }
  }

  return {
    name: 'drain the outbox',
    get intervalMs() {
      return clock.monotonic() - lastActiveAt < IDLE_AFTER_MS
        ? POLL_INTERVAL_MS.active
        : POLL_INTERVAL_MS.idle
    },
    async run() {
      const rows = await store.readOutbox(MAX_ROWS_PER_RUN)
      if (rows.length === 0 || shutdownSignal.aborted) return false
      lastActiveAt = clock.monotonic()
      // One request for each row, so that an invalid row fails alone. All are queued synchronously, in order.
      const results = await Promise.allSettled(rows.map((row) => publishOutboxEvent(context, row)))

      const storedRows = rows.filter((_, index) => results[index]?.status === 'fulfilled')
      if (storedRows.length > 0) await store.deleteOutboxRows(storedRows.map(({ position }) => position))
      for (const [index, result] of results.entries()) {
        if (result.status === 'fulfilled') continue
        if (!isPermanentError(result.reason)) throw result.reason
        await rejectRow(rows[index] as OutboxRow, result.reason)
      }
      return true
    },
  }
}
