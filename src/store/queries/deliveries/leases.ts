import { groupBy } from '../../../lib/collections.ts'
import type { Engine } from '../../engine.ts'
import type { Backlog, LeaseToken } from '../../interfaces/leases.ts'
import { expandAllBatches, expandBatchesForLeases, expandExpiredBatches } from '../../lease-batches/index.ts'
import type { PendingDeliveryRow } from '../../schema/tables.ts'
import { getIds } from '../shared/rows.ts'
import { selectBacklogs } from './backlogs.ts'

/** Updates the deliveries whose lease still matches its token, and returns their ids. Skips locked rows. */
function updateLeasedDeliveries(
  engine: Engine,
  tokens: LeaseToken[],
  changes: Partial<PendingDeliveryRow>,
): Promise<string[]> {
  const tokensByVersion = [...groupBy(tokens, ({ lease_version }) => lease_version)]
  return engine.transaction(async (db) => {
    await expandBatchesForLeases(engine, db, tokens)
    const leasedIds = db
      .selectFrom('pending_deliveries')
      .select('id')
      .where('leased', '=', 1)
      .where((builder) =>
        builder.or(
          tokensByVersion.map(([leaseVersion, versionTokens]) =>
            builder('id', 'in', getIds(versionTokens)).and('lease_version', '=', leaseVersion),
          ),
        ),
      )
    const updateQuery = db
      .updateTable('pending_deliveries')
      .set(changes)
      .where('id', 'in', engine.lock(leasedIds, 'skip'))
    return getIds(await updateQuery.returning('id').execute())
  })
}

export function renewLeases(engine: Engine, tokens: LeaseToken[], until: number): Promise<string[]> {
  return updateLeasedDeliveries(engine, tokens, { due_at: until })
}

export async function releaseLeases(engine: Engine, tokens: LeaseToken[], dueAt: number): Promise<void> {
  await updateLeasedDeliveries(engine, tokens, { leased: 0, due_at: dueAt, pulled_at: null })
}

export function releaseAllLeases(engine: Engine, now: number): Promise<void> {
  return engine.transaction(async (db) => {
    await db.deleteFrom('node_locks').execute()
    await expandAllBatches(engine, db)
    await db
      .updateTable('pending_deliveries')
      .set({ leased: 0, due_at: now })
      .where('leased', '=', 1)
      .where('pulled_at', 'is', null)
      .execute()
  })
}

export async function listBacklogsDueBy(engine: Engine, dueBy: number): Promise<Backlog[]> {
  await expandExpiredBatches(engine, dueBy)
  return selectBacklogs(engine, dueBy)
}
