import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'
import { inject, onTestFinished } from 'vitest'

export type Engine = 'SQLite' | 'PostgreSQL'
/** Both engines, or only PostgreSQL in the `pgbouncer` project. */
export const ENGINES: readonly Engine[] = inject('engines')

export const ENCRYPTION_KEY = '5e'.repeat(32)

/** Creates a directory that is removed when the test finishes. */
export function createTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-test-'))
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

export async function runQuery(url: string, sql: string, values?: unknown[]) {
  // A lost connection rejects the query. Its `error` event, if unhandled, would also end the process.
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  return client.query(sql, values).finally(() => client.end())
}

/** Creates an empty database, by default on the server that all tests share, and returns its URL. */
export async function createEmptyDatabase(serverUrl: string = inject('postgresUrl')): Promise<string> {
  const databaseName = `test_${randomBytes(6).toString('hex')}`
  await runQuery(serverUrl, `CREATE DATABASE ${databaseName}`)
  return Object.assign(new URL(serverUrl), { pathname: databaseName }).href
}

/** Returns the settings for new, empty storage. Nodes that use the same settings share it. */
export async function createEmptyStorage(engine: Engine) {
  return engine === 'SQLite'
    ? { dataDir: join(createTemporaryDirectory(), 'data') }
    : { databaseUrl: await createEmptyDatabase(), encryptionKey: ENCRYPTION_KEY }
}
