import { Kysely, PostgresDialect, type PostgresPool, sql } from 'kysely'
import type { Pool, PoolClient } from 'pg'
import { getErrorCode } from '../../lib/errors.ts'
import type { Database, DueRow, Engine } from '../engine.ts'
import { SCHEMA_VERSION } from '../schema/migrations.ts'
import type { Tables } from '../schema/tables.ts'
import { callCommitEvents } from './commit-events.ts'
import { callCompleteAttempts } from './complete-attempts.ts'
import { DEADLOCK } from './errors.ts'
import type { Queryable } from './pool.ts'

export const SCHEMA = 'lacre'
export const ASSERT_SCHEMA_VERSION = `SELECT ${SCHEMA}.assert_schema_version(${SCHEMA_VERSION})`

const BEGIN_TRANSACTION = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  -- Releases the locks of a node that is paused in a transaction.
  SET LOCAL idle_in_transaction_session_timeout = '5s';
  -- The same while a large result is being sent, when the session is not idle.
  SET LOCAL tcp_user_timeout = '5s';
  -- Below the client's query timeout: a statement that kept waiting would still run after its caller had failed.
  SET LOCAL lock_timeout = '3s';
  SET LOCAL jit = off;
  -- A secret that was returned, or the deletion of a key, must survive a crash.
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

type TransactionBody<Result> = (db: Database, client: PoolClient) => Promise<Result>

function createQueryBuilder(queryable: Queryable): Database {
  // Every statement uses `query`, in which a pool discards a connection that fails or times out.
  const client = { query: (text: string, values: unknown[]) => queryable.query(text, values), release() {} }
  const pool = { connect: async () => client, end: async () => {} } as unknown as PostgresPool
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) }).withSchema(SCHEMA)
}

/** `firstStatement` is sent in the same round trip as BEGIN. */
export async function runInTransaction<Result>(
  pool: Pool,
  runBody: TransactionBody<Result>,
  firstStatement = '',
): Promise<Result> {
  const client = await pool.connect()
  try {
    // The client's timeout does not cancel a statement on the server.
    await client.query(
      `${BEGIN_TRANSACTION}; SET LOCAL statement_timeout = ${pool.options.query_timeout ?? 0}; ${firstStatement}`,
    )
    const result = await runBody(createQueryBuilder(client), client)
    await client.query('COMMIT')
    client.release()
    return result
  } catch (error) {
    // Closing the connection rolls back, and needs no response from a server that may be unreachable.
    client.release(error as Error)
    throw error
  }
}

/** Fails if another node has migrated the schema, and delays a migration until it ends. */
function runWriteTransaction<Result>(pool: Pool, runBody: TransactionBody<Result>): Promise<Result> {
  return runInTransaction(pool, runBody, ASSERT_SCHEMA_VERSION)
}

/** Runs single statements. The stored functions, which are called by SELECT, check the schema version themselves. */
function createStatementRunner(pool: Pool, defaultIsolation: string): Queryable {
  return {
    query(text, values) {
      const runStatement: TransactionBody<Awaited<ReturnType<Queryable['query']>>> = (_, client) =>
        client.query(text, values)
      if (!/^\s*select\b/i.test(text)) return runWriteTransaction(pool, runStatement)
      // A database shared with an application may default to a stricter level, under which nodes would conflict.
      return defaultIsolation === 'read committed'
        ? pool.query(text, values)
        : runInTransaction(pool, runStatement)
    },
  }
}

export function createPostgresEngine(pool: Pool, defaultIsolation = 'read committed'): Engine {
  const statementRunner = createStatementRunner(pool, defaultIsolation)
  const qualifyTable: Engine['qualifyTable'] = (name) => sql.table(`${SCHEMA}.${name}`)
  return {
    db: createQueryBuilder(statementRunner),
    qualifyTable,
    toLowerCase: (column) => sql`lower(${sql.ref(column)} COLLATE "default")`,
    commitEvents: (commit) => callCommitEvents(statementRunner, commit),
    completeOnFastPath: (outcomes) => callCompleteAttempts(statementRunner, outcomes),
    lock: (query, onLocked) =>
      (onLocked === 'skip' ? query.forUpdate().skipLocked() : query.forUpdate()) as typeof query,
    transaction: (runBody) =>
      runWriteTransaction(pool, runBody).catch((error) =>
        getErrorCode(error) === DEADLOCK ? runWriteTransaction(pool, runBody) : Promise.reject(error),
      ),
    async listEarliestPending(db, queries) {
      if (queries.length === 0) return []
      const endpointIds = queries.map(({ endpointId }) => endpointId)
      const limits = queries.map(({ limit }) => limit)
      const { rows } = await sql<DueRow>`
        SELECT due.* FROM unnest(${endpointIds}::text[], ${limits}::int[]) AS requests (endpoint, row_limit),
        LATERAL (
          SELECT id, endpoint_id, size, due_at FROM ${qualifyTable('pending_deliveries')}
          WHERE endpoint_id = endpoint AND pulled_at IS NULL ORDER BY due_at, id LIMIT row_limit
        ) AS due ORDER BY due_at, id`.execute(db)
      return rows
    },
  }
}
