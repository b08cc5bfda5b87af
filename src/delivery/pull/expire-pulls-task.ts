import { createAttemptError } from '../../domain/attempt-errors.ts'
import type { Attempt } from '../../domain/delivery.ts'
import type { PeriodicTask } from '../../lib/async/periodic-task.ts'
import { SECOND } from '../../lib/clock.ts'
import { buildOutcome } from '../completion/outcome.ts'
import type { NodeContext } from '../context.ts'
import { PULL_LEASE_MS } from './claim-for-pull.ts'

const ACK_TIMEOUT_ERROR = createAttemptError(
  'ack_timeout',
  `The delivery was pulled, but not acknowledged within ${PULL_LEASE_MS / SECOND}s.`,
)

/** Records a timed-out attempt for each pull whose lease expired without an acknowledgement. */
export function createExpirePullsTask(context: NodeContext): PeriodicTask {
  const { store, clock, endpointCache, attemptStats } = context
  return {
    name: 'expire pulls',
    intervalMs: SECOND,
    async run() {
      const rows = await store.listExpiredPulls(clock.now() - PULL_LEASE_MS)
      const tenants = await endpointCache.getTenants(new Set(rows.map(({ tenant }) => tenant)))
      const outcomes = rows.flatMap((row) => {
        const endpoint = tenants.get(row.tenant)?.endpointsById.get(row.endpoint_id)
        if (!endpoint) return []
        const attempt: Attempt = {
          delivery_id: row.id,
          lease_version: row.lease_version,
          number: row.attempt_count + 1,
          started_at: row.pulled_at as number,
          duration_ms: PULL_LEASE_MS,
          status_code: null,
          ...ACK_TIMEOUT_ERROR,
          response_body: null,
        }
        attemptStats.countAttempt(endpoint, attempt)
        return buildOutcome(context, endpoint.settings, attempt)
      })
      await store.completeAttempts(outcomes)
      return outcomes.length > 0
    },
  }
}
