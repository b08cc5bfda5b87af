import type { FastPathOutcomes } from '../engine.ts'
import { countCompletionsByBatch } from '../lease-batches/encoding.ts'
import { encodeScalarArray, encodeTextArray } from './arrays.ts'
import type { Queryable } from './pool.ts'
import { callStoredFunction } from './stored-function.ts'

function buildArguments(outcomes: FastPathOutcomes): unknown[] {
  const { successes } = outcomes
  // Sorted, so that all nodes lock the batches in the same order and cannot deadlock.
  const completionCounts = [...countCompletionsByBatch(outcomes)].sort()
  const batchIndexes = new Map<string | null, number>(completionCounts.map(([id], index) => [id, index + 1]))
  const failed = outcomes.batchedFailures.map((attempt) => ({
    ...attempt,
    batch_index: batchIndexes.get(attempt.batchId),
  }))
  return [
    outcomes.leaseUntil,
    encodeTextArray(completionCounts.map(([id]) => id)),
    encodeScalarArray(completionCounts.map(([, count]) => count)),
    failed.length > 0 ? JSON.stringify(failed) : null,

    encodeTextArray(successes.map(({ id }) => id)),
    encodeTextArray(successes.map(({ tenant }) => tenant)),
    encodeTextArray(successes.map(({ endpoint_id }) => endpoint_id)),
    encodeTextArray(successes.map(({ event_id }) => event_id)),
    encodeTextArray(successes.map(({ event_type }) => event_type)),
    encodeScalarArray(successes.map(({ size }) => size)),
    encodeScalarArray(successes.map((attempt) => batchIndexes.get(attempt.batchId) ?? 0)),
    encodeScalarArray(successes.map(({ lease_version }) => lease_version)),
    encodeScalarArray(successes.map(({ number }) => number)),
    encodeScalarArray(successes.map(({ started_at }) => started_at)),
    encodeScalarArray(successes.map(({ duration_ms }) => duration_ms)),
    encodeScalarArray(successes.map(({ status_code }) => status_code)),
    encodeTextArray(successes.map(({ response_body }) => response_body)),
    encodeTextArray(outcomes.succeededEndpoints),
  ]
}

export async function callCompleteAttempts(pool: Queryable, outcomes: FastPathOutcomes): Promise<string[]> {
  const { unmatched } = await callStoredFunction<{ unmatched: string[] | null }>(
    pool,
    'complete_attempts',
    buildArguments(outcomes),
  )
  return unmatched ?? []
}
