import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { ENGINES, runQuery } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { describeEachEngine } from '../../support/stores.ts'

async function runStatement({ dataDir, databaseUrl }, text: string) {
  if (databaseUrl) await runQuery(databaseUrl, `SET search_path = lacre; ${text}`)
  else new Sqlite(join(dataDir, 'lacre.db')).exec(text).close()
}

describe.each(ENGINES)('on %s', (engine) => {
  test.each([
    ['GET', '/v1/events', undefined],
    ['POST', '/v1/events', { type: 'a', data: 1 }],
  ])('an SQL error in %s %s is a 500 that is logged with its stack', async (method, path, body) => {
    const lacre = await startLacre(engine)
    await runStatement(lacre.data, 'ALTER TABLE events RENAME TO missing_events')
    const response = await lacre.sendRequest(method, path, body)
    expect(response).toMatchObject({
      status: 500,
      body: { code: 'internal_error', reason: 'internal_error' },
    })
    expect(response.text).not.toContain('events')
    expect(lacre.logs).toContainEqual(
      expect.objectContaining({
        level: 'error',
        request_id: response.body.request_id,
        stack: expect.stringMatching(/events.*\n +at /),
      }),
    )
  })
})

describeEachEngine((engine) => {
  test('a TypeError in a query keeps its name and its stack', async () => {
    const store = await engine.createStore()
    await expect(store.reader.listEvents(null)).rejects.toMatchObject({
      name: 'TypeError',
      stack: expect.stringContaining('listEvents'),
    })
  })
})

test('a read-only PostgreSQL database is a 503', async () => {
  const lacre = await startLacre('PostgreSQL')
  const name = new URL(lacre.data.databaseUrl).pathname.slice(1)
  await runQuery(lacre.data.databaseUrl, `ALTER DATABASE ${name} SET default_transaction_read_only = on`)
  await runQuery(
    lacre.data.databaseUrl,
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}' AND pid <> pg_backend_pid()`,
  )
  await expect.poll(async () => (await lacre.sendRequest('GET', '/v1/events')).status).toBe(200)
  const response = await lacre.sendRequest('POST', '/v1/events', { type: 'a', data: 1 })
  expect(response).toMatchObject({ status: 503, body: { reason: 'database_unavailable' } })
})
