import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { bindQueries, createQueryRunner } from '../../src/store/bind-queries.ts'
import type { Engine } from '../../src/store/engine.ts'
import { createPostgresEngine } from '../../src/store/postgres/engine.ts'
import { createPool } from '../../src/store/postgres/pool.ts'
import * as primaryQueries from '../../src/store/queries/primary.ts'
import * as readerQueries from '../../src/store/queries/reader.ts'
import type { EndpointRow } from '../../src/store/schema/tables.ts'
import { createSqliteEngine } from '../../src/store/sqlite/engine.ts'
import type { Store } from '../../src/store/store.ts'
import { sqliteEngine, startPostgresForSuite } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildJobRow,
  claimDeliveries,
  enqueueDeliveries,
  generateId,
  NOW,
  setDisabled,
} from './fixtures.ts'

const postgres = startPostgresForSuite()
const ROWS_PER_ENDPOINT = 10_000

interface Plan {
  'Actual Rows': number
  'Actual Loops': number
  'Rows Removed by Filter'?: number
  Plans?: Plan[]
}

function getMaxRowsRead({ Plans = [], ...planNode }: Plan): number {
  const rowsRead =
    (planNode['Actual Rows'] + (planNode['Rows Removed by Filter'] ?? 0)) * planNode['Actual Loops']
  return Math.max(rowsRead, ...Plans.map(getMaxRowsRead))
}

/** `newerEndpoint` must have a delivery due at NOW + 1. */
async function runQueries(engine: Engine, olderEndpoint: EndpointRow, newerEndpoint: EndpointRow) {
  const bindModule = (queries: object) =>
    bindQueries(Object.keys(queries), createQueryRunner(engine, queries))
  const store = { ...bindModule(primaryQueries), reader: bindModule(readerQueries) } as Store
  await store.listBacklogsDueBy(NOW)
  await store.reader.listDeliveries({ endpoint_id: olderEndpoint.id, limit: 20 })
  await store.reader.listDeliveries({ tenant: 'older', limit: 20 })
  await store.reader.listEvents({ tenant: 'older', limit: 20 })
  await store.reader.listEvents({ type: 't', limit: 20 })
  await store.reader.listEvents({ tenant: 'older', type: 't', limit: 20 })
  for (const kind of ['recover', 'replay'] as const) {
    const job = buildJobRow(newerEndpoint, kind, { only_missing: 1 })
    await store.createJob(job, 9)
    const deliveryIds = Array.from({ length: 8 }, () => generateId('dlv'))
    expect(
      await store.advanceJob(job, { deliveryIds, size: 8, waitForDeliveryId: null, now: NOW }),
    ).not.toBeNull()
  }
  for (const ordered of [true, false])
    expect((await claimDeliveries(store, newerEndpoint, { ordered, now: NOW + 1 })).deliveries).not.toEqual(
      [],
    )
  await setDisabled(store, newerEndpoint, true)
  expect(await store.failPendingBatch(newerEndpoint.id)).toBeGreaterThan(0)
}

test('SQLite reads each large table through an index, and sorts no more than a page', async () => {
  const database = await sqliteEngine.createDatabase()
  const setupStore = await database.openStore()
  const [olderEndpoint, newerEndpoint] = [
    await addEndpoint(setupStore, 'older'),
    await addEndpoint(setupStore, 'newer'),
  ]
  await enqueueDeliveries(setupStore, newerEndpoint, 2, { ordered: true })
  await addCompletedDelivery(setupStore, newerEndpoint, 'failed')
  const statements: string[] = []
  const connection = new Sqlite(database.location, {
    verbose: (statement) => statements.push(String(statement)),
  })
  onTestFinished(() => void connection.close())
  await runQueries(createSqliteEngine(connection), olderEndpoint, newerEndpoint)

  const plans = statements.splice(0).map((statement) =>
    connection
      .prepare(`EXPLAIN QUERY PLAN ${statement}`)
      .all()
      .map(({ detail }) => detail)
      .join('\n'),
  )
  expect(plans.join()).toContain('pending_by_due')
  for (const plan of plans.filter((plan) => !plan.includes(' lease_batches'))) {
    expect(plan).not.toMatch(/SCAN (pending_deliveries|completed_deliveries|events|attempts)|\(id[<>]/)
    expect(plan).not.toMatch(/(?<!SCAN candidates\n)USE TEMP B-TREE/)
  }
})

test("PostgreSQL reads an endpoint's rows without scanning another endpoint's", async () => {
  const database = await postgres.createDatabase()
  const setupStore = await database.openStore()
  const [olderEndpoint, newerEndpoint] = [
    await addEndpoint(setupStore, 'older'),
    await addEndpoint(setupStore, 'newer'),
  ]
  for (const [index, { id, tenant }] of [olderEndpoint, newerEndpoint].entries()) {
    const buildIdSql = (prefix: string) => `'${prefix}_01${index}' || lpad(n::text, 23, '0')`
    const commonColumnsSql = `${buildIdSql('dlv')}, '${tenant}', '${id}', ${buildIdSql('evt')}, 't', 1, 0, 0`
    const fromSeriesSql = `FROM generate_series(1, ${ROWS_PER_ENDPOINT}) AS n`
    await database.runSql(`
      INSERT INTO events SELECT ${buildIdSql('evt')}, '${tenant}', 't', '', NULL, 1, 1, '1' ${fromSeriesSql};
      INSERT INTO pending_deliveries SELECT ${commonColumnsSql}, 0, ${NOW + 1}, n ${fromSeriesSql};
      INSERT INTO completed_deliveries SELECT ${commonColumnsSql.replace('||', "|| '_' ||")}, 'failed' ${fromSeriesSql}`)
  }
  await database.runSql('ANALYZE')

  const pool = createPool(database.location, 2)
  onTestFinished(() => pool.end())
  const scanningStatements: string[] = []
  pool.on('connect', (client) => {
    const runQuery = client.query.bind(client)
    client.query = async (statement: string, values: unknown[], callback) => {
      if (/^\s*(select|with)/i.test(statement)) {
        const { rows } = await runQuery(`EXPLAIN (ANALYZE, FORMAT JSON) ${statement}`, values)
        if (getMaxRowsRead(rows[0]['QUERY PLAN'][0].Plan) >= ROWS_PER_ENDPOINT / 2)
          scanningStatements.push(statement)
      }
      return runQuery(statement, values, callback)
    }
  })
  await runQueries(createPostgresEngine(pool), olderEndpoint, newerEndpoint)
  expect(scanningStatements).toEqual([])
})
