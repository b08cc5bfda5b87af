import type { CommitResult, EventCommit, NewDelivery } from '../engine.ts'
import { buildLeaseBatch } from '../lease-batches/encoding.ts'
import { encodeScalarArray, encodeTextArray } from './arrays.ts'
import type { Queryable } from './pool.ts'
import { callStoredFunction } from './stored-function.ts'

function buildArguments(commit: EventCommit): unknown[] {
  const { events } = commit
  const unleasedDeliveries: (NewDelivery & { eventIndex: number })[] = []
  for (const [index, { deliveries }] of events.entries())
    for (const delivery of deliveries)
      if (!delivery.leased) unleasedDeliveries.push({ ...delivery, eventIndex: index + 1 })
  const leaseBatch = buildLeaseBatch(commit)
  return [
    commit.now,
    commit.leaseUntil,
    commit.revision,
    encodeTextArray(commit.newTenants),
    events.some(({ idempotency_key }) => idempotency_key !== null),

    encodeTextArray(events.map(({ id }) => id)),
    encodeTextArray(events.map(({ tenant }) => tenant)),
    encodeTextArray(events.map(({ type }) => type)),
    encodeTextArray(events.map(({ timestamp }) => timestamp)),
    encodeTextArray(events.map(({ idempotency_key }) => idempotency_key)),
    encodeScalarArray(events.map(({ delivery_count }) => delivery_count)),
    encodeScalarArray(events.map(({ size }) => size)),
    encodeTextArray(events.map(({ data }) => data)),

    encodeTextArray(unleasedDeliveries.map(({ id }) => id)),
    encodeTextArray(unleasedDeliveries.map(({ endpoint_id }) => endpoint_id)),
    encodeScalarArray(unleasedDeliveries.map(({ eventIndex }) => eventIndex)),
    encodeScalarArray(unleasedDeliveries.map(({ ordered }) => ordered)),

    leaseBatch?.id,
    leaseBatch?.last_id,
    leaseBatch?.oldest_event_id,
    leaseBatch?.remaining_count,
    leaseBatch?.deliveries,
  ]
}

export function callCommitEvents(pool: Queryable, commit: EventCommit): Promise<CommitResult> {
  return callStoredFunction(pool, 'commit_events', buildArguments(commit))
}
