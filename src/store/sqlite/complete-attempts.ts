import type { Database } from 'better-sqlite3'
import type { BatchedAttempt, FastPathOutcomes, SuccessfulAttempt } from '../engine.ts'
import { countCompletionsByBatch } from '../lease-batches/encoding.ts'

/** The fast path of `completeAttempts`, on prepared statements. */
export function prepareCompleteAttempts(sqlite: Database): (outcomes: FastPathOutcomes) => string[] {
  const insertLeased = sqlite.prepare(
    'INSERT INTO pending_deliveries VALUES (?, ?, ?, ?, ?, ?, 0, 1, 1, ?, 0, NULL, NULL, NULL)',
  )
  const deleteBatch = sqlite.prepare('DELETE FROM lease_batches WHERE id = ? AND remaining_count = ?')
  const decrementBatch = sqlite.prepare(
    'UPDATE lease_batches SET remaining_count = remaining_count - ? WHERE id = ?',
  )
  const deletePending = sqlite.prepare('DELETE FROM pending_deliveries WHERE id = ? AND lease_version = ?')
  const insertCompleted = sqlite.prepare(
    `INSERT INTO completed_deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'succeeded', ?, ?, ?, ?)`,
  )
  const clearFailing = sqlite.prepare('DELETE FROM failing_endpoints WHERE endpoint_id = ?')
  const endOutage = sqlite.prepare(
    'UPDATE endpoint_outages SET next_step_at = 0 WHERE endpoint_id = ? AND next_step_at IS NULL',
  )

  /** Returns the ids of the lease batches that still existed, because nothing had expanded them. */
  function subtractFromBatches(outcomes: FastPathOutcomes): Set<BatchedAttempt['batchId']> {
    const existingBatchIds = new Set<string>()
    for (const [id, count] of countCompletionsByBatch(outcomes))
      if (deleteBatch.run(id, count).changes > 0 || decrementBatch.run(count, id).changes > 0)
        existingBatchIds.add(id)
    return existingBatchIds
  }

  function storeSuccess(attempt: SuccessfulAttempt, wasInBatch: boolean): boolean {
    if (!wasInBatch && deletePending.run(attempt.id, attempt.lease_version).changes === 0) return false
    insertCompleted.run(
      attempt.id,
      attempt.tenant,
      attempt.endpoint_id,
      attempt.event_id,
      attempt.event_type,
      attempt.size,
      attempt.number,
      attempt.lease_version,
      attempt.started_at,
      attempt.duration_ms,
      attempt.status_code,
      attempt.response_body,
    )
    return true
  }

  return sqlite.transaction((outcomes: FastPathOutcomes): string[] => {
    const existingBatchIds = subtractFromBatches(outcomes)
    const unmatchedIds = outcomes.successes
      .filter((attempt) => !storeSuccess(attempt, existingBatchIds.has(attempt.batchId)))
      .map(({ id }) => id)
    for (const { id, tenant, endpoint_id, event_id, event_type, size, batchId } of outcomes.batchedFailures)
      if (existingBatchIds.has(batchId))
        insertLeased.run(id, tenant, endpoint_id, event_id, event_type, size, outcomes.leaseUntil)
    for (const endpoint of outcomes.succeededEndpoints) {
      clearFailing.run(endpoint)
      endOutage.run(endpoint)
    }
    return unmatchedIds
  }).immediate
}
