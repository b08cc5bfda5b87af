import type { DeliveryRecord } from '../../domain/delivery.ts'
import type { Database } from '../engine.ts'
import { getIds } from '../queries/shared/rows.ts'
import type { LeaseBatchRow } from '../schema/tables.ts'
import { BATCHED_LEASE_VERSION, decodeDeliveries } from './encoding.ts'

/** A delivery that a batch lists, in the state that it has for as long as it is batched. */
export type BatchMember = DeliveryRecord & { due_at: number }

export function decodeMembers(batch: Pick<LeaseBatchRow, 'deliveries' | 'due_at'>): BatchMember[] {
  const state = {
    status: 'pending',
    attempt_count: 0,
    lease_version: BATCHED_LEASE_VERSION,
    leased: 1,
    due_at: batch.due_at,
  } as const
  return decodeDeliveries(batch).map((delivery) => Object.assign(delivery, state))
}

/** Returns the members that have no row of their own yet. Runs one statement, so `members` must fit in one. */
export async function filterBatched(db: Database, members: BatchMember[]): Promise<BatchMember[]> {
  const selectIds = (table: 'pending_deliveries' | 'completed_deliveries') =>
    db.selectFrom(table).select('id').where('id', 'in', getIds(members))
  const rows = await selectIds('pending_deliveries').unionAll(selectIds('completed_deliveries')).execute()
  const storedIds = new Set(getIds(rows))
  return members.filter(({ id }) => !storedIds.has(id))
}
