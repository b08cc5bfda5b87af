import { StartError } from '../../lib/errors.ts'
import type { Database } from '../engine.ts'
import { MIGRATIONS, type Migration, SCHEMA_VERSION } from './migrations.ts'

const CREATE_META_TABLE: Migration = {
  sqlite: 'CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)',
  postgres: 'CREATE TABLE IF NOT EXISTS meta (name TEXT COLLATE "C" PRIMARY KEY, value TEXT NOT NULL)',
}

interface MigrationTarget {
  /** In a transaction that excludes other migrations. */
  db: Database
  dialect: keyof Migration
  runScript(script: string): Promise<unknown>
  /** Called before an existing schema is upgraded. It must exclude the nodes of the old version, or throw. */
  prepareUpgrade(fromVersion: number): Promise<unknown>
  /** Skips CREATE TABLE, so that a role without that privilege can open an up-to-date database. */
  hasMetaTable?: boolean
}

export interface MigrationOptions {
  keyCheckValue: string | null
  /** If false, an older schema is an error. An upgrade is irreversible, so only `serve` and `migrate` start one. */
  canUpgrade?: boolean
}

export interface SchemaVersions {
  fromVersion: number
  toVersion: number
}

/** Applies the pending migrations. A newer schema or a wrong `keyCheck` is a `StartError`, and changes nothing. */
export async function migrateSchema(
  target: MigrationTarget,
  { keyCheckValue, canUpgrade = true }: MigrationOptions,
): Promise<SchemaVersions> {
  const { db, dialect, runScript, prepareUpgrade, hasMetaTable } = target
  if (!hasMetaTable) await runScript(CREATE_META_TABLE[dialect])
  const rows = await db.selectFrom('meta').selectAll().execute()
  const meta = new Map(rows.map(({ name, value }) => [name, value]))
  const fromVersion = Number(meta.get('schema_version') ?? 0)

  if (fromVersion > SCHEMA_VERSION) {
    throw new StartError(
      `The database is from a newer Lacre (schema version ${fromVersion}; this one supports up to ${SCHEMA_VERSION}). Upgrade Lacre.`,
    )
  }
  if (keyCheckValue !== null && (meta.get('key_check') ?? keyCheckValue) !== keyCheckValue) {
    throw new StartError('The encryption key is not the one that this data was written with.')
  }

  if (fromVersion > 0 && fromVersion < SCHEMA_VERSION) {
    if (!canUpgrade)
      throw new StartError(
        `The database has the older schema version ${fromVersion}. Back it up, and upgrade it with lacre migrate or lacre serve.`,
      )
    await prepareUpgrade(fromVersion)
  }
  for (const migration of MIGRATIONS.slice(fromVersion)) await runScript(migration[dialect])
  for (const [name, value] of Object.entries({
    schema_version: String(SCHEMA_VERSION),
    key_check: keyCheckValue,
  })) {
    if (value === null || value === meta.get(name)) continue
    await db
      .insertInto('meta')
      .values({ name, value })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
      .execute()
  }
  return { fromVersion: fromVersion, toVersion: SCHEMA_VERSION }
}
