import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest'
import { openPostgres } from '../../src/store/postgres/open.ts'
import { openSqlite } from '../../src/store/sqlite/open.ts'
import type { Store } from '../../src/store/store.ts'
import { startPostgres } from './postgres-server.ts'

/** An empty database that lasts until the test finishes. */
export interface TestDatabase {
  /** The SQLite file path, or the PostgreSQL URL. */
  location: string
  openStore(keyCheckValue?: string | null): Promise<Store>
  /** Runs one statement on a separate connection, bypassing the store. */
  runSql(statementText: string): Promise<Record<string, unknown>[]>
}

export interface TestEngine {
  name: 'SQLite' | 'PostgreSQL'
  createDatabase(): Promise<TestDatabase>
  createStore(): Promise<Store>
}

/** The prefix of an encrypted value, which identifies its key. */
export const KEY_CHECK_VALUE = 'check of key one'

function addCloseAfterTest(
  openStore: (keyCheckValue: string | null) => Promise<Store>,
): TestDatabase['openStore'] {
  return async (keyCheckValue = KEY_CHECK_VALUE) => {
    const store = await openStore(keyCheckValue)
    onTestFinished(() => store.close())
    return store
  }
}

function createTestEngine(
  name: TestEngine['name'],
  createDatabase: TestEngine['createDatabase'],
): TestEngine {
  return { name, createDatabase, createStore: async () => (await createDatabase()).openStore() }
}

export const sqliteEngine = createTestEngine('SQLite', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-store-'))
  const databasePath = join(directory, 'lacre.db')
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  return {
    location: databasePath,
    openStore: addCloseAfterTest((keyCheckValue) =>
      openSqlite({ databasePath, holdsServerLock: true, keyCheckValue }),
    ),
    async runSql(statementText) {
      const connection = new Sqlite(databasePath)
      try {
        const statement = connection.prepare<[], Record<string, unknown>>(statementText)
        if (statement.reader) return statement.all()
        statement.run()
        return []
      } finally {
        connection.close()
      }
    },
  }
})

export async function connectToPostgres(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, options: '-c search_path=lacre' })
  await client.on('error', () => {}).connect()
  return client
}

async function runStatement(url: string, statementText: string) {
  const client = await connectToPostgres(url)
  return (await client.query(statementText).finally(() => client.end())).rows
}

/** Starts one server for the enclosing suite. */
export function startPostgresForSuite(settings: Record<string, string> = {}) {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => {
    server = await startPostgres({ fsync: 'off', ...settings })
  })
  afterAll(() => server?.close())

  async function createDatabase(createOptions = ''): Promise<TestDatabase> {
    const name = `test_${randomUUID().replaceAll('-', '')}`
    await runStatement(server.url, `CREATE DATABASE ${name} ${createOptions}`)
    const url = new URL(name, server.url).href
    return {
      location: url,
      openStore: addCloseAfterTest((keyCheckValue) => openPostgres(url, keyCheckValue)),
      runSql: (statementText) => runStatement(url, statementText),
    }
  }
  return { ...createTestEngine('PostgreSQL', createDatabase), createDatabase, getServer: () => server }
}

/** Declares the same tests for every engine. */
export function describeEachEngine(declareTests: (engine: TestEngine) => void): void {
  describe('SQLite', () => declareTests(sqliteEngine))
  describe('PostgreSQL', () => declareTests(startPostgresForSuite()))
}
