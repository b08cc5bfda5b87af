import type { DeliveryIdentity } from '../../domain/delivery.ts'
import type { EventCommit, FastPathOutcomes, NewEvent } from '../engine.ts'
import type { LeaseBatchRow } from '../schema/tables.ts'

/** The version of a lease that is acquired at insert. Only such a lease can be in a batch. */
export const BATCHED_LEASE_VERSION = 1

/** An element of the JSON array in `lease_batches.deliveries`. */
type EncodedDelivery = [
  id: string,
  tenant: string,
  endpointId: string,
  eventId: string,
  eventType: string,
  size: number,
]

/** Returns the id of the first leased delivery, which is also the id of the batch; null if none is leased. */
export function getLeaseBatchId(events: NewEvent[]): string | null {
  for (const { deliveries } of events) for (const { id, leased } of deliveries) if (leased) return id
  return null
}

/** Returns null if the commit leases no delivery. */
export function buildLeaseBatch({ events, leaseUntil }: EventCommit): LeaseBatchRow | null {
  const batchId = getLeaseBatchId(events)
  if (batchId === null) return null
  const encodedDeliveries: EncodedDelivery[] = []
  let lastId = batchId
  let oldestEventId: string | undefined
  for (const event of events) {
    for (const { id, endpoint_id, leased } of event.deliveries) {
      if (!leased) continue
      encodedDeliveries.push([id, event.tenant, endpoint_id, event.id, event.type, event.size])
      lastId = id
      // Event ids are not sorted: an outbox event gets its id in the application's transaction.
      if (oldestEventId === undefined || event.id < oldestEventId) oldestEventId = event.id
    }
  }
  return {
    id: batchId,
    last_id: lastId,
    oldest_event_id: oldestEventId as string,
    due_at: leaseUntil,
    remaining_count: encodedDeliveries.length,
    deliveries: JSON.stringify(encodedDeliveries),
  }
}

/** Ordered by id, including the deliveries that are no longer batched. */
export function decodeDeliveries({ deliveries }: Pick<LeaseBatchRow, 'deliveries'>): DeliveryIdentity[] {
  const encodedDeliveries: EncodedDelivery[] = JSON.parse(deliveries)
  return encodedDeliveries.map(([id, tenant, endpoint_id, event_id, event_type, size]) => ({
    id,
    tenant,
    endpoint_id,
    event_id,
    event_type,
    size,
  }))
}

/** Maps each batch id to the number to subtract from its `remaining_count`. */
export function countCompletionsByBatch({
  successes,
  batchedFailures,
}: FastPathOutcomes): Map<string, number> {
  const countsByBatch = new Map<string, number>()
  for (const { batchId } of [...successes, ...batchedFailures])
    if (batchId !== null) countsByBatch.set(batchId, (countsByBatch.get(batchId) ?? 0) + 1)
  return countsByBatch
}
