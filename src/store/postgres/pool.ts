import pg from 'pg'
import { getErrorMessage } from '../../lib/errors.ts'
import { Connection } from './connection.ts'
import { isReadOnlyError } from './errors.ts'
import { getConnectTimeoutMs, normalizeSslMode } from './url-parameters.ts'

export interface Queryable {
  query(text: string, values: unknown[]): Promise<pg.QueryResult>
}

const IDLE_TIMEOUT_MS = 60_000
/** The system default is two hours, during which a dead LISTEN connection would go undetected. */
const KEEPALIVE_DELAY_MS = 10_000

function getTypeParser(typeId: number, format?: 'text' | 'binary'): (text: string) => unknown {
  // Every time and count fits in a double. It is set for each pool, since the host process may use `pg` too.
  return typeId === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(typeId, format as 'text')
}

export function getConnectionOptions(url: string): pg.ClientConfig {
  return {
    connectionString: normalizeSslMode(url),
    connectionTimeoutMillis: getConnectTimeoutMs(url),
    fallback_application_name: 'lacre',
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEPALIVE_DELAY_MS,
    types: { getTypeParser } as pg.CustomTypesConfig,
  }
}

export class ConnectionPool extends pg.Pool {
  readonly #idleClients = new Set<pg.ClientBase>()

  constructor(config: pg.PoolConfig) {
    super(config)
    this.on('acquire', (client) => this.#idleClients.delete(client))
    this.on('remove', (client) => this.#idleClients.delete(client))
    this.on('release', (error, client) => {
      if (!error) this.#idleClients.add(client)
      // After a failover, the idle connections lead to the same dead or read-only server, and each would fail a query.
      else if (getErrorMessage(error) === 'Query read timeout' || isReadOnlyError(error))
        this.closeIdleConnections()
    })
  }

  closeIdleConnections(): void {
    // On `error`, the pool removes an idle client synchronously, so no query can acquire it while it closes.
    for (const client of this.#idleClients) client.emit('error', new Error('The idle connection is stale.'))
    this.#idleClients.clear()
  }
}

/** `queryTimeoutMs` is enforced by the client, so it also applies when the server is unresponsive. */
export function createPool(url: string, maxConnections: number, queryTimeoutMs?: number): ConnectionPool {
  const pool = new ConnectionPool({
    ...getConnectionOptions(url),
    Client: Connection,
    max: maxConnections,
    query_timeout: queryTimeoutMs,
    idleTimeoutMillis: IDLE_TIMEOUT_MS,
  })
  // A lost connection rejects its query. Without these listeners it would also crash the process.
  pool.on('error', () => {})
  pool.on('connect', (client) => client.on('error', () => {}))
  return pool
}
