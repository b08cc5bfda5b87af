import { setTimeout as delay } from 'node:timers/promises'
import type { ClientBase, Pool } from 'pg'
import { getErrorCode, StartError } from '../../lib/errors.ts'
import type { Database } from '../engine.ts'
import { type MigrationOptions, migrateSchema, type SchemaVersions } from '../schema/migrate.ts'
import { runInTransaction, SCHEMA } from './engine.ts'
import { DEADLOCK } from './errors.ts'

const MIN_SERVER_VERSION = 14
const MAX_MIGRATION_RUNS = 10
const UPGRADE_LOCK_TIMEOUT_MS = 1000
const RETRY_DELAY_MS = 2000
const LOCK_NOT_AVAILABLE = '55P03'

export type { MigrationOptions }

/** Call first in a transaction. Other migrations wait until that transaction ends. */
export async function migrateInTransaction(
  db: Database,
  client: ClientBase,
  options: MigrationOptions,
): Promise<SchemaVersions> {
  // Another node's migration may take any time.
  await client.query('SET LOCAL lock_timeout = 0')
  await client.query(`SELECT pg_advisory_xact_lock(hashtext('lacre migrations'))`)
  const { rows } = await client.query(
    `SELECT current_setting('server_version_num')::int / 10000 AS version,
          current_setting('server_encoding') AS encoding, to_regnamespace($1) IS NOT NULL AS has_schema,
          to_regclass($2) IS NOT NULL AS has_meta`,
    [SCHEMA, `${SCHEMA}.meta`],
  )
  const { version, encoding, has_schema, has_meta } = rows[0]
  if (version < MIN_SERVER_VERSION)
    throw new StartError(`Lacre needs PostgreSQL ${MIN_SERVER_VERSION} or later, not ${version}.`)
  if (encoding !== 'UTF8') throw new StartError(`Lacre needs a database encoded in UTF8, not ${encoding}.`)
  // IF NOT EXISTS would need the CREATE privilege even if the schema exists.
  if (!has_schema) await client.query(`CREATE SCHEMA ${SCHEMA}`)
  await client.query(`SET LOCAL search_path = ${SCHEMA}, pg_temp`)

  async function prepareUpgrade(): Promise<void> {
    // While the upgrade waits for one lock it holds others, which block the running nodes.
    await client.query(`SET LOCAL lock_timeout = ${UPGRADE_LOCK_TIMEOUT_MS}`)
    // Every write holds this lock in shared mode: see `lacre.assert_schema_version`.
    await client.query(`SELECT pg_advisory_xact_lock(hashtext('lacre schema'))`)
  }
  const runScript = (script: string): Promise<unknown> => client.query(script)
  return migrateSchema(
    { db, dialect: 'postgres', runScript, prepareUpgrade, hasMetaTable: has_meta },
    options,
  )
}

/** Retries after a lock conflict, with a delay in which the running nodes continue. */
export async function migratePostgres(pool: Pool, options: MigrationOptions): Promise<SchemaVersions> {
  for (let runCount = 1; ; runCount++) {
    try {
      return await runInTransaction(pool, (db, client) => migrateInTransaction(db, client, options))
    } catch (error) {
      if (![DEADLOCK, LOCK_NOT_AVAILABLE].includes(getErrorCode(error))) throw error
      if (runCount === MAX_MIGRATION_RUNS)
        throw new StartError(
          "Cannot upgrade the schema: another session, such as pg_dump, holds a lock on Lacre's tables. Nothing was changed. Try again when it has finished.",
        )
      await delay(RETRY_DELAY_MS)
    }
  }
}
