import { type Expression, type SqlBool, sql } from 'kysely'
import type { Engine } from '../../engine.ts'
import type { Tables } from '../../schema/tables.ts'

const ROWS_PER_BATCH = 250
/** The primary keys that are not `id`. */
const PRIMARY_KEYS: Partial<Record<keyof Tables, string>> = {
  node_locks: 'name',
  outbox: 'position',
  failing_endpoints: 'endpoint_id',
  attempt_counts: 'width, start, tenant, endpoint_id',
}

/** Deletes one batch of the rows that match `condition`. Returns false if there were none. */
export async function deleteBatch(
  { db, qualifyTable }: Engine,
  tableName: keyof Tables,
  condition: Expression<SqlBool>,
): Promise<boolean> {
  const primaryKey = sql.raw(PRIMARY_KEYS[tableName] ?? 'id')
  const { numAffectedRows } = await sql`
    DELETE FROM ${qualifyTable(tableName)} WHERE ${condition}
    AND (${primaryKey}) IN (SELECT ${primaryKey} FROM ${qualifyTable(tableName)} WHERE ${condition} LIMIT ${ROWS_PER_BATCH})
  `.execute(db)
  return Boolean(numAffectedRows)
}
