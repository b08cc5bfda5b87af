import { sql } from 'kysely'
import { LIMITS } from '../../../domain/limits.ts'
import type { Engine } from '../../engine.ts'
import type { RefusalDetails } from '../../interfaces/outbox.ts'
import type { AuditRow, OutboxRow, RefusalRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'

export async function saveMaxDataSize({ db }: Engine, maxBytes: number): Promise<void> {
  const value = String(maxBytes)
  await db
    .insertInto('meta')
    .values({ name: 'max_data_size', value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute()
}

/** Has no cursor, since a transaction may commit long after its `position` was assigned. */
export async function readOutbox({ db, qualifyTable }: Engine, limit: number): Promise<OutboxRow[]> {
  const { rows } = await sql<OutboxRow>`
    SELECT position, id, tenant, type, occurred_at, idempotency_key, data FROM (
      SELECT *, sum(octet_length(data)) OVER (ORDER BY position) - octet_length(data) AS preceding_bytes
      FROM (SELECT * FROM ${qualifyTable('outbox')} ORDER BY position LIMIT ${limit}) AS oldest_rows
    ) AS sized_rows WHERE preceding_bytes < ${LIMITS.pageBytes} ORDER BY position`.execute(db)
  return rows
}

export async function deleteOutboxRows({ db }: Engine, positions: number[]): Promise<void> {
  await db.deleteFrom('outbox').where('position', 'in', positions).execute()
}

export async function moveToRefusals(
  { db, qualifyTable }: Engine,
  position: number,
  { code, reason, params, detail, refused_at }: RefusalDetails,
): Promise<boolean> {
  const { numAffectedRows } = await sql`
    WITH deleted_row AS (DELETE FROM ${qualifyTable('outbox')} WHERE position = ${position} RETURNING *)
    INSERT INTO ${qualifyTable('refusals')} (id, tenant, type, occurred_at, idempotency_key, data, code, reason, params, detail, refused_at)
    SELECT id, tenant, type, occurred_at, idempotency_key, data, ${code}, ${reason}, ${params}, ${detail}, ${refused_at} FROM deleted_row
    WHERE NOT EXISTS (SELECT FROM ${qualifyTable('events')} AS stored_event WHERE stored_event.id = deleted_row.id)`.execute(
    db,
  )
  return Boolean(numAffectedRows)
}

export function getRefusal({ db }: Engine, id: string): Promise<RefusalRow | undefined> {
  return db.selectFrom('refusals').selectAll().where('id', '=', id).executeTakeFirst()
}

export function deleteRefusal(engine: Engine, id: string, audit: AuditRow): Promise<void> {
  return engine.transaction(async (db) => {
    const deletedRow = await db.deleteFrom('refusals').where('id', '=', id).returning('id').executeTakeFirst()
    if (deletedRow) await insertAuditEntry(db, audit)
  })
}
