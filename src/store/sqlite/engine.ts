import type { Database as Connection, Statement } from 'better-sqlite3'
import { Kysely, SqliteDialect, sql } from 'kysely'
import { LRUCache } from 'lru-cache'
import type { DueRow, Engine } from '../engine.ts'
import type { Tables } from '../schema/tables.ts'
import { prepareCommitEvents } from './commit-events.ts'
import { prepareCompleteAttempts } from './complete-attempts.ts'

const MAX_CACHED_SQL_LENGTH = 100_000

function createLazy<Value>(createValue: () => Value): () => Value {
  let value: Value | undefined
  return () => {
    value ??= createValue()
    return value
  }
}

/** The caller must run one query at a time, since all transactions share the connection. */
export function createSqliteEngine(sqlite: Connection): Engine {
  // SQLite recompiles a statement on each run if its LIMIT is a bare parameter.
  const prepareStatement = (text: string): Statement =>
    sqlite.prepare(text.replace(/\blimit \?/gi, 'limit +?'))
  // Kysely would prepare a statement on every run, which costs more than running a small one.
  const statements = new LRUCache<string, Statement>({
    maxSize: MAX_CACHED_SQL_LENGTH,
    sizeCalculation: (_, text) => text.length,
    memoMethod: (text) => prepareStatement(text),
  })
  const database = { prepare: (text: string) => statements.memo(text), close: () => sqlite.close() }
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) })
  // Prepared on first use, when the tables exist.
  const getCommitEvents = createLazy(() => prepareCommitEvents(sqlite))
  const getCompleteAttempts = createLazy(() => prepareCompleteAttempts(sqlite))
  const getEarliestStatement = createLazy(() =>
    prepareStatement(`
      SELECT id, endpoint_id, size, due_at FROM pending_deliveries INDEXED BY pending_by_due
      WHERE endpoint_id = ? AND pulled_at IS NULL ORDER BY due_at, id LIMIT ?`),
  )
  return {
    db,
    qualifyTable: (name) => sql.table(name),
    toLowerCase: (column) => sql`lower(${sql.ref(column)})`,
    commitEvents: async (commit) => getCommitEvents()(commit),
    completeOnFastPath: async (outcomes) => getCompleteAttempts()(outcomes),
    lock: (query) => query,
    listEarliestPending: async (_, queries) =>
      queries.flatMap(({ endpointId, limit }) => getEarliestStatement().all(endpointId, limit) as DueRow[]),
    async transaction(runBody) {
      sqlite.exec('BEGIN IMMEDIATE')
      try {
        const result = await runBody(db)
        sqlite.exec('COMMIT')
        return result
      } finally {
        // SQLite rolls back automatically after some errors, such as a full disk.
        if (sqlite.inTransaction) sqlite.exec('ROLLBACK')
      }
    },
  }
}
