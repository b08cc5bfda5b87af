import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { startPostgres } from '../../test/support/postgres-server.ts'
import { registerCleanup } from '../harness/cleanup.ts'

export interface Database {
  url: string
  pid: number
  client: pg.Client
  /** Counts the statements that clients have run so far, including `BEGIN` and `COMMIT`. */
  countStatements(): Promise<number>
}

export async function connectClient(url: string): Promise<pg.Client> {
  const client = new pg.Client(url)
  await client.connect()
  registerCleanup(() => client.end())
  return client
}

/** Each sender gets its own identically configured server, so that the server's CPU time is that sender's. */
export async function startDatabase(): Promise<Database> {
  const server = await startPostgres({
    fsync: 'on',
    synchronous_commit: 'on',
    shared_buffers: '512MB',
    max_wal_size: '4GB',
    shared_preload_libraries: 'pg_stat_statements',
  })
  registerCleanup(server.close)
  const client = await connectClient(server.url)
  await client.query('create extension pg_stat_statements')
  return {
    url: server.url,
    pid: Number.parseInt(readFileSync(join(server.data, 'postmaster.pid'), 'utf8'), 10),
    client,
    async countStatements() {
      const { rows } = await client.query('select sum(calls) as calls from pg_stat_statements(false)')
      return Number(rows[0].calls)
    },
  }
}
