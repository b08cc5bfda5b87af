import { type SelectQueryBuilder, sql } from 'kysely'
import type { DeliveryRecord, DeliveryStatus } from '../../../domain/delivery.ts'
import { splitIntoChunks } from '../../../lib/collections.ts'
import type { Database, Engine } from '../../engine.ts'
import { expandBatchesForDeliveries } from '../../lease-batches/index.ts'
import type { Tables } from '../../schema/tables.ts'
import { getIds, MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'

// A delivery's row is in `pending_deliveries` or in `completed_deliveries`, never in both.

const COMMON_COLUMNS = [
  'id',
  'tenant',
  'endpoint_id',
  'event_id',
  'event_type',
  'size',
  'attempt_count',
  'lease_version',
] as const

export function selectPending(
  db: Database,
): SelectQueryBuilder<Tables, 'pending_deliveries', DeliveryRecord> {
  return db
    .selectFrom('pending_deliveries')
    .select(COMMON_COLUMNS)
    .select([sql<DeliveryStatus>`'pending'`.as('status'), 'leased', 'due_at'])
    .$castTo<DeliveryRecord>()
}

export function selectCompleted(
  db: Database,
): SelectQueryBuilder<Tables, 'completed_deliveries', DeliveryRecord> {
  return db
    .selectFrom('completed_deliveries')
    .select(COMMON_COLUMNS)
    .select(['status', sql<0>`0`.as('leased'), sql<null>`CAST(NULL AS BIGINT)`.as('due_at')])
    .$castTo<DeliveryRecord>()
}

/** Locks the deliveries in either table, and returns those that exist. */
export async function lockDeliveries(engine: Engine, db: Database, ids: string[]): Promise<DeliveryRecord[]> {
  const missingIds = new Set(ids)
  const lockedDeliveries: DeliveryRecord[] = []
  async function lockMissingRows(): Promise<void> {
    // Pending rows are read twice: a retry may move a completed row back while this waits for its lock.
    for (const selectRows of [selectPending, selectCompleted, selectPending] as (typeof selectPending)[]) {
      if (missingIds.size === 0) return
      const query = selectRows(db).where('id', 'in', [...missingIds])
      for (const delivery of await engine.lock(query.orderBy('id')).execute()) {
        missingIds.delete(delivery.id)
        lockedDeliveries.push(delivery)
      }
    }
  }
  await lockMissingRows()
  if (missingIds.size > 0) await expandBatchesForDeliveries(engine, db, [...missingIds]).then(lockMissingRows)
  return lockedDeliveries
}

/** Returns the ids of the events that exist. The locks keep them from being pruned concurrently. */
export async function lockEvents(engine: Engine, db: Database, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set()
  const query = db.selectFrom('events').select('id').where('id', 'in', ids).orderBy('id')
  return new Set(getIds(await engine.lock(query).execute()))
}

export type DeliveryChange = [previousState: DeliveryRecord, nextState: DeliveryRecord]

export async function saveDeliveries(db: Database, changes: DeliveryChange[]): Promise<void> {
  for (const chunk of splitIntoChunks(changes, MAX_ROWS_PER_STATEMENT)) {
    const pendingChanges = chunk.filter(([, nextState]) => nextState.status === 'pending')
    const completedChanges = chunk.filter(([, nextState]) => nextState.status !== 'pending')
    await deleteRows(
      db,
      'completed_deliveries',
      pendingChanges.filter(([previousState]) => previousState.status !== 'pending'),
    )
    await deleteRows(
      db,
      'pending_deliveries',
      completedChanges.filter(([previousState]) => previousState.status === 'pending'),
    )
    if (pendingChanges.length > 0) await upsertPending(db, pendingChanges)
    if (completedChanges.length > 0) await upsertCompleted(db, completedChanges)
  }
}

async function deleteRows(
  db: Database,
  table: 'pending_deliveries' | 'completed_deliveries',
  changes: DeliveryChange[],
): Promise<void> {
  const ids = changes.map(([{ id }]) => id)
  if (ids.length > 0) await db.deleteFrom(table).where('id', 'in', ids).execute()
}

async function upsertPending(db: Database, changes: DeliveryChange[]): Promise<void> {
  const rows = changes.map(([, { status, due_at, ...row }]) => ({ ...row, due_at: due_at ?? 0, position: 0 }))
  await db
    .insertInto('pending_deliveries')
    .values(rows)
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet(({ ref }) => ({
        attempt_count: ref('excluded.attempt_count'),
        lease_version: ref('excluded.lease_version'),
        leased: ref('excluded.leased'),
        due_at: ref('excluded.due_at'),
        pulled_at: null,
        scheduled_at: null,
        retried_at: null,
      })),
    )
    .execute()
}

async function upsertCompleted(db: Database, changes: DeliveryChange[]): Promise<void> {
  const rows = changes.map(([, { leased, due_at, ...row }]) => ({
    ...row,
    status: row.status as 'succeeded' | 'failed',
  }))
  await db
    .insertInto('completed_deliveries')
    .values(rows)
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet(({ ref }) => ({
        attempt_count: ref('excluded.attempt_count'),
        lease_version: ref('excluded.lease_version'),
        status: ref('excluded.status'),
      })),
    )
    .execute()
}

/** Locks the endpoint until the transaction ends. Returns false if it is disabled or deleted. */
export async function lockEnabledEndpoint(
  engine: Engine,
  db: Database,
  endpointId: string,
): Promise<boolean> {
  const query = db.selectFrom('endpoints').select('disabled_reason').where('id', '=', endpointId)
  return (await engine.lock(query).executeTakeFirst())?.disabled_reason === null
}
