import type { Pool } from 'pg'
import { getErrorMessage, StartError } from '../../lib/errors.ts'
import { ActiveCallTracker } from '../active-call-tracker.ts'
import { bindQueries, createQueryRunner, type RunQuery } from '../bind-queries.ts'
import { withLeaseBatches } from '../lease-batches/with-lease-batches.ts'
import * as primaryQueries from '../queries/primary.ts'
import * as readerQueries from '../queries/reader.ts'
import type { SchemaVersions } from '../schema/migrate.ts'
import type { Store } from '../store.ts'
import { PostgresClusterChannel } from './cluster-channel.ts'
import { createPostgresEngine, runInTransaction } from './engine.ts'
import { isReadOnlyError, rethrowQueryError } from './errors.ts'
import { type MigrationOptions, migratePostgres } from './migrate.ts'
import { createPool } from './pool.ts'
import { serializeEndpointWrites } from './serialize-endpoint-writes.ts'

const PRIMARY_POOL = { maxConnections: 8, queryTimeoutMs: 4000 }
const READER_POOL = { maxConnections: 3, queryTimeoutMs: 30_000 }

async function prepareSchema(
  url: string,
  options: MigrationOptions,
): Promise<{ schema: SchemaVersions; defaultIsolation: string }> {
  const pool = createPool(url, 1)
  try {
    const schema = await migratePostgres(pool, options)
    const { rows } = await pool.query('SHOW default_transaction_isolation')
    return { schema, defaultIsolation: rows[0].default_transaction_isolation }
  } catch (error) {
    throw error instanceof StartError
      ? error
      : new StartError(`Cannot use the PostgreSQL database: ${getErrorMessage(error)}`)
  } finally {
    await pool.end()
  }
}

/** Each query gets a transaction, which sets the server's statement timeout to the client's. */
function createReaderRunner(pool: Pool): RunQuery {
  const engine = createPostgresEngine(pool)
  return (name, args) =>
    runInTransaction(pool, (db) => createQueryRunner({ ...engine, db }, readerQueries)(name, args))
}

function classifyErrors(runQuery: RunQuery): RunQuery {
  return (name, args) => runQuery(name, args).catch(rethrowQueryError)
}

export async function openPostgres(
  url: string,
  keyCheckValue: string | null,
  { canUpgrade = true } = {},
): Promise<Store> {
  const { schema, defaultIsolation } = await prepareSchema(url, { keyCheckValue, canUpgrade })
  const primaryPool = createPool(url, PRIMARY_POOL.maxConnections, PRIMARY_POOL.queryTimeoutMs)
  const readerPool = createPool(url, READER_POOL.maxConnections, READER_POOL.queryTimeoutMs)
  // A read never fails on a standby, so its connection would stay there after the host name has moved to the primary.
  primaryPool.on('release', (error) => {
    if (isReadOnlyError(error)) readerPool.closeIdleConnections()
  })
  const cluster = new PostgresClusterChannel(url, primaryPool)
  const tracker = new ActiveCallTracker()
  const runPrimaryQuery = serializeEndpointWrites(
    classifyErrors(createQueryRunner(createPostgresEngine(primaryPool, defaultIsolation), primaryQueries)),
  )
  const runReaderQuery = classifyErrors(createReaderRunner(readerPool))
  return withLeaseBatches({
    capabilities: { outbox: true },
    ...bindQueries<typeof primaryQueries>(Object.keys(primaryQueries), tracker.trackCalls(runPrimaryQuery)),
    reader: bindQueries<typeof readerQueries>(Object.keys(readerQueries), tracker.trackCalls(runReaderQuery)),
    cluster,
    schema,
    close: () => tracker.close(() => Promise.all([cluster.close(), primaryPool.end(), readerPool.end()])),
  })
}
