import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect } from 'vitest'
import { MINUTE } from '../../src/lib/clock.ts'
import { runQuery } from './engines.ts'

/** Runs `sql` on a node's database, through a separate connection. */
export async function selectRows({ dataDir, databaseUrl }, sql: string) {
  if (databaseUrl) return (await runQuery(databaseUrl, `SET search_path = lacre; ${sql}`))[1].rows
  const sqlite = new Sqlite(join(dataDir, 'lacre.db'), { readonly: true })
  try {
    return sqlite.prepare(sql).all()
  } finally {
    sqlite.close()
  }
}

/** A subquery for all attempts, including the successes that are stored only in `completed_deliveries`. */
export const ALL_ATTEMPTS_SQL = `(
  SELECT number, error FROM attempts UNION ALL SELECT attempt_count, NULL FROM completed_deliveries WHERE started_at IS NOT NULL
) AS all_attempts`

export async function countRows(storage, table: string) {
  return Number((await selectRows(storage, `SELECT count(*) AS count FROM ${table}`))[0].count)
}

/** Returns the sorted names of the tables that contain any of `searchTerms`. */
export async function findTablesContaining(storage, searchTerms: string[]) {
  const tables = await selectRows(
    storage,
    storage.databaseUrl
      ? `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'lacre'`
      : `SELECT name FROM sqlite_schema WHERE type = 'table'`,
  )
  const matchingTables = []
  for (const { name } of tables) {
    const content = JSON.stringify(await selectRows(storage, `SELECT * FROM ${name}`))
    if (searchTerms.some((term) => content.includes(term))) matchingTables.push(name)
  }
  return matchingTables.sort()
}

/** Publishes `count` identical events, and returns their ids. */
export async function publishIdenticalEvents(lacre, count: number, event: object = {}): Promise<string[]> {
  const ids = []
  while (ids.length < count) {
    const events = Array(Math.min(count - ids.length, 1000)).fill({ type: 'deal.won', data: {}, ...event })
    ids.push(...(await lacre.requestJson('POST', '/v1/events/batch', { events })).data.map(({ id }) => id))
  }
  return ids
}

export function getSortedReceivedIds({ requests }): string[] {
  return requests.map(({ headers }) => headers['x-webhook-id']).sort()
}

/** Advances the clock a minute on each poll: a task that was running during an advance next runs a minute later. */
export function pollWithMaintenance<Value>({ clock }, readValue: () => Promise<Value>) {
  return expect.poll(
    () => {
      clock.advanceTime(MINUTE)
      return readValue()
    },
    { interval: 100 },
  )
}
