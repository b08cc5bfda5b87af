import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import type { Database } from 'better-sqlite3'
import { createBirpc } from 'birpc'
import { createQueryRunner, type RunQuery } from '../bind-queries.ts'
import type { Engine } from '../engine.ts'
import * as primaryQueries from '../queries/primary.ts'
import * as readerQueries from '../queries/reader.ts'
import { migrateSchema, type SchemaVersions } from '../schema/migrate.ts'
import { acquireServerLock, openConnection } from './connection.ts'
import { createSqliteEngine } from './engine.ts'
import { serializeError } from './errors.ts'
import type { OpenResult, ThreadOptions, WorkerFunctions } from './protocol.ts'

const port = parentPort as MessagePort
const { databasePath, access, holdsServerLock, ...migrationOptions } = workerData as ThreadOptions
/** Closed in order: the database first, and then the server lock. */
const connections: Database[] = []
let runQuery: RunQuery = () => Promise.reject(new Error('The database is not open.'))
let lastCall: Promise<unknown> = Promise.resolve()

/** An upgrade needs the server lock, so it never changes the schema under a running server of an older version. */
async function migrateDatabase(engine: Engine, sqlite: Database): Promise<SchemaVersions> {
  let upgradeLock: Database | undefined
  const runScript = async (script: string): Promise<unknown> => sqlite.exec(script)
  async function prepareUpgrade(fromVersion: number): Promise<void> {
    if (!holdsServerLock)
      upgradeLock = acquireServerLock(
        databasePath,
        `Stop it, so that its schema can be upgraded from version ${fromVersion}.`,
      )
  }
  try {
    return await engine.transaction((db) =>
      migrateSchema({ db, dialect: 'sqlite', runScript, prepareUpgrade }, migrationOptions),
    )
  } finally {
    upgradeLock?.close()
  }
}

async function openDatabase(): Promise<OpenResult> {
  if (holdsServerLock) connections.push(acquireServerLock(databasePath))
  const sqlite = openConnection(databasePath, access)
  connections.unshift(sqlite)
  const engine = createSqliteEngine(sqlite)
  runQuery = createQueryRunner(engine, access === 'read' ? readerQueries : primaryQueries)
  return {
    schema: access === 'read' ? null : await migrateDatabase(engine, sqlite),
    queryNames: { primary: Object.keys(primaryQueries), reader: Object.keys(readerQueries) },
  }
}

async function closeDatabase(): Promise<void> {
  for (const connection of connections.splice(0)) connection.close()
}

/** Runs calls one at a time, so that a transaction has the connection to itself. */
function enqueueCall<Result>(runCall: () => Promise<Result>): Promise<Result> {
  const result = lastCall.then(runCall).catch((error) => Promise.reject(serializeError(error)))
  // Yields to the event loop, so that the response is posted before the next call blocks the thread.
  lastCall = result.then(yieldToEventLoop, yieldToEventLoop)
  return result
}

function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve))
}

createBirpc<object, WorkerFunctions>(
  {
    openDatabase: () => enqueueCall(openDatabase),
    runQuery: (name, args) => enqueueCall(() => runQuery(name, args)),
    closeDatabase: () => enqueueCall(closeDatabase),
  },
  { post: (message) => port.postMessage(message), on: (listener) => void port.on('message', listener) },
)
