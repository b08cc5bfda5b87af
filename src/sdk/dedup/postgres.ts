import type { ClaimResult, DedupStore } from './store.ts'

/** A `pg` Pool or Client. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>
}

export interface PostgresDedupStore extends DedupStore {
  /** Creates the table if it does not exist. Safe to call concurrently from every process at startup. */
  createTable(): Promise<void>
}

/**
 * A store in one table, with expiry by the database clock. A row with a null `token` is a completed event.
 */
export function postgresStore(
  client: PostgresClient,
  { table = 'webhook_dedup' }: { table?: string } = {},
): PostgresDedupStore {
  if (!/^(?:[a-z_][a-z0-9_]*\.)?[a-z_][a-z0-9_]{0,55}$/.test(table)) {
    throw new TypeError('table must be a name or schema.name, in lower-case letters, digits and "_".')
  }
  const quotedTable = `"${table.replace('.', '"."')}"`
  const expirySql = "clock_timestamp() + $2::float8 * interval '1 millisecond'"

  return {
    async createTable(): Promise<void> {
      // Without the lock, IF NOT EXISTS fails when two processes create the table concurrently.
      await client.query(`DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('${table}'));
        CREATE TABLE IF NOT EXISTS ${quotedTable} (id text PRIMARY KEY, token text, expires_at timestamptz NOT NULL);
        CREATE INDEX IF NOT EXISTS "${table.split('.').at(-1)}_expiry" ON ${quotedTable} (expires_at);
      END $$`)
    },
    async claim(id, token, ttlMs): Promise<ClaimResult> {
      const claimResult = await client.query(
        `INSERT INTO ${quotedTable} AS existing (id, expires_at, token) VALUES ($1, ${expirySql}, $3)
         ON CONFLICT (id) DO UPDATE SET token = excluded.token, expires_at = excluded.expires_at
         WHERE existing.expires_at <= clock_timestamp() RETURNING 1`,
        [id, ttlMs, token],
      )
      if (claimResult.rows.length > 0) return 'claimed'
      const doneResult = await client.query(`SELECT 1 FROM ${quotedTable} WHERE id = $1 AND token IS NULL`, [
        id,
      ])
      return doneResult.rows.length > 0 ? 'done' : 'busy'
    },
    async complete(id, ttlMs): Promise<void> {
      // Each completion deletes up to 10 expired rows, so the table needs no cleanup job.
      await client.query(
        `WITH pruned AS (
           DELETE FROM ${quotedTable} WHERE id IN (
             SELECT id FROM ${quotedTable} WHERE expires_at < now() AND id <> $1
             ORDER BY expires_at LIMIT 10 FOR UPDATE SKIP LOCKED))
         INSERT INTO ${quotedTable} (id, expires_at) VALUES ($1, ${expirySql})
         ON CONFLICT (id) DO UPDATE SET token = NULL, expires_at = excluded.expires_at`,
        [id, ttlMs],
      )
    },
    async release(id, token): Promise<void> {
      await client.query(`DELETE FROM ${quotedTable} WHERE id = $1 AND token = $2`, [id, token])
    },
  }
}
