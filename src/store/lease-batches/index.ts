/*
 * Lease batches: an optimization of the hot path, which gains 48% throughput for single events on PostgreSQL.
 *
 * Most deliveries succeed within moments of their commit, so a row in `pending_deliveries` would be inserted and
 * indexed only to be deleted. Instead, all deliveries that a commit leases share one row in `lease_batches`, which
 * lists them as JSON. Such a delivery is *batched*. It is pending and leased, with lease version 1, no attempts and
 * the `due_at` of its batch. It gets a row of its own in one of two ways:
 *
 * - Fast path (with-lease-batches.ts). The node that committed it inserts its row and decrements the batch's
 *   `remaining_count`, in one transaction. The batch is deleted when the count reaches 0.
 * - Expansion (expand.ts). Any node inserts a pending row for each delivery that is still batched and deletes the
 *   batch, in one transaction. The fast path then finds no batch, and uses the pending row.
 *
 * Invariants:
 *
 * 1. The JSON list never changes. A listed delivery is batched if and only if it has no row in `pending_deliveries`
 *    or `completed_deliveries`.
 * 2. Hence a transaction must expand a batch before it changes a batched delivery, which has no row to update, and
 *    before it deletes a listed delivery, which would count as batched again.
 * 3. A delivery is subtracted from `remaining_count` at most once, even if the result of that write is unknown.
 *    A repeated write takes the slow path, which expands the batch if necessary.
 * 4. A delivery never returns to a batch. A reader (read.ts) that reads the batches first and the tables second
 *    therefore misses none, without locking or expanding anything.
 * 5. The fast path and each expansion lock their batches in order of id.
 *
 * Queries import this file only. The engines import encoding.ts and with-lease-batches.ts.
 */

export {
  expandAllBatches,
  expandBatchesForDeliveries,
  expandBatchesForEndpoint,
  expandBatchesForEvents,
  expandBatchesForLeases,
  expandBatchesForTenant,
  expandExpiredBatches,
} from './expand.ts'
export {
  findBatchedDelivery,
  hasNoBatchedDeliveries,
  listBatchedDeliveries,
  listExpiredBatchedDeliveries,
  selectBatchedDeliveryCount,
  selectOldestBatchedDeliveryId,
} from './read.ts'
