import type { Database } from 'better-sqlite3'
import type { ClientBase } from 'pg'
import { StartError } from '../../lib/errors.ts'
import { runInTransaction } from '../postgres/engine.ts'
import { migrateInTransaction } from '../postgres/migrate.ts'
import { createPool } from '../postgres/pool.ts'
import { acquireServerLock, openConnection } from '../sqlite/connection.ts'
import { buildChecksumSql, computeChecksum } from './checksum.ts'
import { listTables, readRowBatches, type SourceTable } from './source.ts'

/** These tables have rows in a database that has only been migrated or started. The copy replaces them. */
const SYSTEM_TABLES = ['meta', 'cache_revisions', 'node_locks']

/** A node's timeouts are too short for a slow disk or a large table. */
const SET_COPY_TIMEOUTS = `
  SET LOCAL idle_in_transaction_session_timeout = '5min';
  SET LOCAL tcp_user_timeout = '5min'`

interface CopyProgress {
  start(totalRows: number): void
  advance(rowCount: number, stepLabel: string): void
}

/** Holds the server lock until `close()` is called. Events accepted during the copy would not be copied. */
export function lockSourceDatabase(databasePath: string): { close(): unknown } {
  try {
    return acquireServerLock(databasePath)
  } catch (error) {
    throw error instanceof StartError
      ? new Error(`${databasePath} is being served. Stop that Lacre first.`)
      : error
  }
}

async function lockEmptyTables(client: ClientBase, tables: SourceTable[]): Promise<void> {
  // Blocks other writers until the commit, so that the copy is not mixed with other data.
  await client.query(`LOCK TABLE ${tables.map(({ name }) => `"${name}"`).join(', ')} IN EXCLUSIVE MODE`)
  for (const { name } of tables) {
    if (SYSTEM_TABLES.includes(name)) await client.query(`DELETE FROM "${name}"`)
    else if ((await client.query(`SELECT FROM "${name}" LIMIT 1`)).rowCount)
      throw new Error(`The PostgreSQL database is not empty: lacre.${name} has rows.`)
  }
}

async function copyTable(
  sqlite: Database,
  client: ClientBase,
  table: SourceTable,
  progress: CopyProgress,
): Promise<void> {
  const { name, columns } = table
  const insert = `INSERT INTO "${name}" SELECT * FROM json_populate_recordset(NULL::"${name}", $1)`
  let checksum = 0n
  for (const batch of readRowBatches(sqlite, table)) {
    const insertPromise = client.query(insert, [JSON.stringify(batch)])
    checksum += computeChecksum(batch, columns)
    await insertPromise
    progress.advance(batch.length, `copying ${name}`)
  }

  progress.advance(0, `checking ${name}`)
  const { rows } = await client.query(
    `SELECT count(*), ${buildChecksumSql(columns)} AS checksum FROM "${name}"`,
  )
  if (rows[0].count !== table.rowCount || rows[0].checksum !== String(checksum))
    throw new Error(
      `The copy of the table ${name} differs from the original: ${rows[0].count} of ${table.rowCount} rows, checksum ${rows[0].checksum} instead of ${checksum}.`,
    )
  // Without statistics, the first queries would be planned for empty tables.
  if (table.rowCount > 0) await client.query(`ANALYZE "${name}"`)
}

/**
 * Copies every table of a SQLite file that is up to date and that nothing writes to, and returns them.
 * It is one transaction, schema and checks included, so an interrupted copy changes nothing.
 */
export async function copyToPostgres(
  { databasePath, url, keyCheckValue }: { databasePath: string; url: string; keyCheckValue: string },
  progress: CopyProgress,
): Promise<SourceTable[]> {
  const sqlite = openConnection(databasePath, 'read')
  const pool = createPool(url, 1)
  try {
    const tables = listTables(sqlite)
    return await runInTransaction(pool, async (db, client) => {
      await client.query(SET_COPY_TIMEOUTS)
      await migrateInTransaction(db, client, { keyCheckValue })
      await lockEmptyTables(client, tables)
      progress.start(tables.reduce((sum, { rowCount }) => sum + rowCount, 0))
      for (const table of tables) await copyTable(sqlite, client, table, progress)
      return tables
    })
  } finally {
    sqlite.close()
    await pool.end()
  }
}
