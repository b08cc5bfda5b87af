import { type Expression, type SqlBool, sql } from 'kysely'
import { LIMITS, takeWithinBytes } from '../../../domain/limits.ts'
import { MINUTE } from '../../../lib/clock.ts'
import type { Database, Engine } from '../../engine.ts'
import { expandBatchesForTenant } from '../../lease-batches/index.ts'
import type { AuditRow, Tables } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { incrementRevision } from '../coordination/revision.ts'
import { deleteBatch } from '../shared/delete-batch.ts'
import { getIds } from '../shared/rows.ts'

const ROWS_PER_BATCH = 500
/** An erasure makes two passes over the tenant's rows. This `due_at` marks the first. */
const FIRST_PASS_DUE_AT = 0
/** Longer than any attempt, so that the second pass finds the rows that were in flight during the first. */
const SECOND_PASS_DELAY_MS = 3 * MINUTE

/** Returns false if nothing is stored for `tenant`. */
async function markTenantErasing(db: Database, tenant: string): Promise<boolean> {
  const changes = { erasing: 1, name: null, contacts: '[]' } as const
  const updateQuery = db.updateTable('tenants').set(changes).where('id', '=', tenant).returning('id')
  if (await updateQuery.executeTakeFirst()) return true
  // A rejected outbox event keeps its payload, but does not create its tenant.
  const refusalQuery = db.selectFrom('refusals').select('refused_at').where('tenant', '=', tenant).limit(1)
  const refusal = await refusalQuery.executeTakeFirst()
  if (!refusal) return false
  await db
    .insertInto('tenants')
    .values({ id: tenant, created_at: refusal.refused_at, ...changes })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(changes))
    .execute()
  return true
}

export function beginErasure(engine: Engine, tenant: string, audit?: AuditRow): Promise<boolean> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, 'api_keys')
    if (!(await markTenantErasing(db, tenant))) return false
    await incrementRevision(db, `tenant:${tenant}`)
    await insertAuditEntry(db, audit)
    await db
      .deleteFrom('api_keys')
      .where('kind', 'in', ['api_key', 'portal_link'])
      .where('tenant', '=', tenant)
      .execute()
    await db.deleteFrom('notification_messages').where('tenant', '=', tenant).execute()
    const endpointIds = db.selectFrom('endpoints').select('id').where('tenant', '=', tenant)
    for (const table of ['failing_endpoints', 'endpoint_pauses', 'endpoint_outages'] as const)
      await db.deleteFrom(table).where('endpoint_id', 'in', endpointIds).execute()
    await db.deleteFrom('endpoints').where('tenant', '=', tenant).execute()
    await db
      .insertInto('erasures')
      .values({ tenant, due_at: FIRST_PASS_DUE_AT })
      .onConflict((conflict) => conflict.column('tenant').doUpdateSet({ due_at: FIRST_PASS_DUE_AT }))
      .execute()
    return true
  })
}

export async function listDueErasures({ db }: Engine, now: number): Promise<string[]> {
  const rows = await db
    .selectFrom('erasures')
    .select('tenant')
    .where('due_at', '<=', now)
    .limit(ROWS_PER_BATCH)
    .execute()
  return rows.map(({ tenant }) => tenant)
}

export function eraseTenantBatch(
  engine: Engine,
  tenant: string,
  now: number,
  hasOutbox: boolean,
): Promise<boolean> {
  return engine.transaction(async (db) => {
    const erasureQuery = db
      .selectFrom('erasures')
      .select('due_at')
      .where('tenant', '=', tenant)
      .where('due_at', '<=', now)
    const erasure = await erasureQuery.executeTakeFirst()
    if (!erasure) return false
    await expandBatchesForTenant(engine, db, tenant)
    // Part of every statement, so that a new tenant with the same id loses no rows, whenever it is created.
    // BETWEEN, not =: then only the tenant index provides the sort order, and PostgreSQL does not rescan the table.
    const isErased = sql<SqlBool>`tenant BETWEEN ${tenant} AND ${tenant}
      AND NOT EXISTS (SELECT 1 FROM ${engine.qualifyTable('tenants')} t WHERE t.id = ${tenant} AND t.erasing = 0)`
    // After the first pass the id can be reused, so outbox rows with it belong to a new tenant.
    const isErasing = sql<SqlBool>`tenant = (SELECT id FROM ${engine.qualifyTable('tenants')} WHERE id = ${tenant} AND erasing = 1)`
    if (hasOutbox && (await deleteBatch({ ...engine, db }, 'outbox', isErasing))) return true
    if (await deleteHistoryBatch({ ...engine, db }, isErased)) return true
    await finishPass(db, tenant, erasure.due_at, now)
    return false
  })
}

async function deleteHistoryBatch(engine: Engine, isErased: Expression<SqlBool>): Promise<boolean> {
  const { db } = engine
  for (const table of ['pending_deliveries', 'completed_deliveries'] as const) {
    const idQuery = db.selectFrom(table).select('id').where(isErased).orderBy('tenant').limit(ROWS_PER_BATCH)
    const deliveryIds = getIds(
      await db.deleteFrom(table).where('id', 'in', idQuery).returning('id').execute(),
    )
    if (deliveryIds.length === 0) continue
    await db.deleteFrom('attempts').where('delivery_id', 'in', deliveryIds).execute()
    return true
  }

  const eventQuery = db
    .selectFrom('events')
    .select(['id', 'size'])
    .where(isErased)
    .orderBy('tenant')
    .limit(ROWS_PER_BATCH)
  const eventIds = getIds(takeWithinBytes(await eventQuery.execute(), LIMITS.pageBytes))
  if (eventIds.length > 0) {
    await db.deleteFrom('traces').where('id', 'in', eventIds).execute()
    await db.deleteFrom('events').where('id', 'in', eventIds).execute()
    return true
  }

  const otherTables: (keyof Tables)[] = ['notifications', 'jobs', 'attempt_counts', 'refusals']
  for (const table of otherTables) if (await deleteBatch(engine, table, isErased)) return true
  return false
}

async function finishPass(db: Database, tenant: string, dueAt: number, now: number): Promise<void> {
  await incrementRevision(db, `tenant:${tenant}`)
  // Matches nothing if another node has finished this pass.
  const isCurrentPass = sql<SqlBool>`tenant = ${tenant} AND due_at = ${dueAt}`
  if (dueAt === FIRST_PASS_DUE_AT) {
    await db.deleteFrom('tenants').where('id', '=', tenant).where('erasing', '=', 1).execute()
    await db
      .updateTable('erasures')
      .set({ due_at: now + SECOND_PASS_DELAY_MS })
      .where(isCurrentPass)
      .execute()
  } else await db.deleteFrom('erasures').where(isCurrentPass).execute()
}
