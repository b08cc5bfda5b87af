import { sql } from 'kysely'
import { splitIntoChunks } from '../../lib/collections.ts'
import type { Database, Engine } from '../engine.ts'
import type { LeaseToken } from '../interfaces/leases.ts'
import { getIds, MAX_ROWS_PER_STATEMENT } from '../queries/shared/rows.ts'
import { type BatchCondition, matchEvents, matchExpiredBy, matchIdRange, matchValue } from './conditions.ts'
import { BATCHED_LEASE_VERSION } from './encoding.ts'
import { decodeMembers, filterBatched } from './members.ts'

// Where a function takes `db`, it must be a transaction.

async function expandBatches(engine: Engine, db: Database, condition: BatchCondition): Promise<void> {
  const query = db.selectFrom('lease_batches').selectAll().where(condition).orderBy('id')
  const batches = await engine.lock(query).execute()
  // Chunks span batches: there may be one batch per event, and other writes wait for these locks.
  for (const members of splitIntoChunks(batches.flatMap(decodeMembers), MAX_ROWS_PER_STATEMENT)) {
    const rows = (await filterBatched(db, members)).map(({ status, ...row }) => ({ ...row, position: 0 }))
    if (rows.length > 0) await db.insertInto('pending_deliveries').values(rows).execute()
  }
  for (const batchIds of splitIntoChunks(getIds(batches), MAX_ROWS_PER_STATEMENT))
    await db.deleteFrom('lease_batches').where('id', 'in', batchIds).execute()
}

export function expandAllBatches(engine: Engine, db: Database): Promise<void> {
  return expandBatches(engine, db, sql`1 = 1`)
}

export function expandBatchesForEndpoint(engine: Engine, db: Database, endpointId: string): Promise<void> {
  return expandBatches(engine, db, matchValue(endpointId))
}

export function expandBatchesForTenant(engine: Engine, db: Database, tenant: string): Promise<void> {
  return expandBatches(engine, db, matchValue(tenant))
}

export function expandBatchesForEvents(
  engine: Engine,
  db: Database,
  sortedEventIds: string[],
): Promise<void> {
  return expandBatches(engine, db, matchEvents(sortedEventIds))
}

/** Does not lock the batches whose id range lies between these ids: they may belong to other nodes. */
export async function expandBatchesForDeliveries(
  engine: Engine,
  db: Database,
  deliveryIds: string[],
): Promise<void> {
  const sortedIds = deliveryIds.toSorted()
  if (sortedIds.length === 0) return
  const candidates = await db
    .selectFrom('lease_batches')
    .select(['id', 'last_id'])
    .where(matchIdRange(sortedIds[0] as string, sortedIds.at(-1) as string))
    .orderBy('id')
    .execute()
  let index = 0
  const batches = candidates.filter(({ id, last_id }) => {
    while ((sortedIds[index] as string) < id) index++
    return (sortedIds[index] as string) <= last_id
  })
  if (batches.length > 0) await expandBatches(engine, db, sql`id IN (${sql.join(getIds(batches))})`)
}

export function expandBatchesForLeases(engine: Engine, db: Database, tokens: LeaseToken[]): Promise<void> {
  const candidates = tokens.filter(({ lease_version }) => lease_version === BATCHED_LEASE_VERSION)
  return expandBatchesForDeliveries(engine, db, getIds(candidates))
}

/** Opens its own transaction, and only if a batch has expired by `time`. */
export async function expandExpiredBatches(engine: Engine, time: number): Promise<void> {
  const isExpired = matchExpiredBy(time)
  if (await engine.db.selectFrom('lease_batches').select('id').where(isExpired).limit(1).executeTakeFirst())
    await engine.transaction((db) => expandBatches(engine, db, isExpired))
}
