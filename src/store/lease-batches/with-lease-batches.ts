import type { Attempt, DeliveryIdentity } from '../../domain/delivery.ts'
import { splitIntoChunks } from '../../lib/collections.ts'
import type { BatchedAttempt, SuccessfulAttempt } from '../engine.ts'
import type { AttemptOutcome } from '../interfaces/attempts.ts'
import type { FailingEndpointRow } from '../schema/tables.ts'
import type { EngineStore, Store } from '../store.ts'
import { BATCHED_LEASE_VERSION, getLeaseBatchId } from './encoding.ts'

const MAX_OUTCOMES_PER_TRANSACTION = 500

function toSuccessfulAttempt(
  delivery: DeliveryIdentity,
  attempt: Attempt,
  batchId: string | null,
): SuccessfulAttempt {
  return {
    id: delivery.id,
    tenant: delivery.tenant,
    endpoint_id: delivery.endpoint_id,
    event_id: delivery.event_id,
    event_type: delivery.event_type,
    size: delivery.size,
    batchId,
    lease_version: attempt.lease_version,
    number: attempt.number,
    started_at: attempt.started_at,
    duration_ms: attempt.duration_ms,
    status_code: attempt.status_code,
    response_body: attempt.response_body,
  }
}

/**
 * Adds `completeAttempts` to an engine's store. It tracks the batch of each delivery that this node's commits
 * lease, until that delivery is passed to `completeAttempts` or `releaseLeases`.
 */
export function withLeaseBatches(engineStore: EngineStore): Store {
  const { completeOnFastPath, applyOutcomes, ...store } = engineStore
  const batchIdsByDelivery = new Map<string, string>()

  /** Returns the batch id at most once per delivery (invariant 3 in index.ts). */
  function takeBatchId({ delivery_id, lease_version }: Attempt): string | null {
    const batchId = batchIdsByDelivery.get(delivery_id) ?? null
    batchIdsByDelivery.delete(delivery_id)
    return lease_version === BATCHED_LEASE_VERSION ? batchId : null
  }

  /**
   * Stores the successes, and gives each batched failure a pending row so that `applyOutcomes` need not expand its
   * batch. Returns the outcomes that still need `applyOutcomes`.
   */
  async function runFastPath(outcomes: AttemptOutcome[], leaseUntil?: number): Promise<AttemptOutcome[]> {
    const successes: SuccessfulAttempt[] = []
    const batchedFailures: BatchedAttempt[] = []
    for (const { attempt, delivery } of outcomes) {
      const batchId = takeBatchId(attempt)
      if (!delivery) continue
      if (attempt.error === null) successes.push(toSuccessfulAttempt(delivery, attempt, batchId))
      // Without `leaseUntil`, the pending row could be claimed before `applyOutcomes` stores the failure.
      else if (batchId !== null && leaseUntil !== undefined) batchedFailures.push({ ...delivery, batchId })
    }
    if (successes.length + batchedFailures.length === 0) return outcomes
    const succeededEndpoints = [...new Set(successes.map(({ endpoint_id }) => endpoint_id))]
    const unmatchedIds = new Set(
      await completeOnFastPath({
        leaseUntil: leaseUntil ?? 0,
        successes,
        batchedFailures,
        succeededEndpoints,
      }),
    )
    return outcomes.filter(
      ({ attempt, delivery }) => !delivery || attempt.error !== null || unmatchedIds.has(attempt.delivery_id),
    )
  }

  return {
    ...store,
    async commitEvents(commit) {
      const result = await store.commitEvents(commit)
      const batchId = result.accepted ? getLeaseBatchId(commit.events) : null
      if (batchId === null) return result
      for (const { deliveries } of commit.events)
        for (const { id, leased } of deliveries) if (leased) batchIdsByDelivery.set(id, batchId)
      return result
    },
    releaseLeases(tokens, dueAt) {
      for (const { id } of tokens) batchIdsByDelivery.delete(id)
      return store.releaseLeases(tokens, dueAt)
    },
    async completeAttempts(outcomes, leaseUntil) {
      const remainingOutcomes = await runFastPath(outcomes, leaseUntil)
      // Several chunks may return the same endpoint. The last row is the current one.
      const failingEndpoints = new Map<string, FailingEndpointRow>()
      for (const chunk of splitIntoChunks(remainingOutcomes, MAX_OUTCOMES_PER_TRANSACTION))
        for (const row of await applyOutcomes(chunk)) failingEndpoints.set(row.endpoint_id, row)
      return [...failingEndpoints.values()]
    },
  }
}
