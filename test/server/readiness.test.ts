import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createTestClock } from '../support/clock.ts'
import { startServerProcess } from '../support/command.ts'
import { ENCRYPTION_KEY, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startPostgres } from '../support/postgres-server.ts'

const pollReadiness = (lacre) =>
  expect.poll(async () => (await lacre.authenticateWith(null).sendRequest('GET', '/readyz')).body)

/** Acquires a lock that blocks Lacre's writes, and returns a function that releases it. */
async function blockWrites({ dataDir, databaseUrl }) {
  if (dataDir) {
    const sqlite = new Sqlite(join(dataDir, 'lacre.db')).exec('BEGIN IMMEDIATE')
    return () => sqlite.close()
  }
  const client = new pg.Client(databaseUrl)
  await client.connect()
  await client.query('BEGIN; LOCK lacre.events, lacre.node_locks IN EXCLUSIVE MODE')
  return () => client.end()
}

describe.each(ENGINES)('on %s', (engine) => {
  test('/readyz fails while the dispatcher is stalled but HTTP responds, and passes when it resumes', async () => {
    const baseClock = createTestClock()
    let deferredCallbacks: (() => void)[] | null = null
    const setTimer = (delayMs, callback) =>
      baseClock.setTimer(delayMs, () => (deferredCallbacks ? deferredCallbacks.push(callback) : callback()))
    const lacre = await startLacre(engine, { clock: { ...baseClock, setTimer } })
    await pollReadiness(lacre).toEqual({ status: 'ok' })

    deferredCallbacks = []
    await expect
      .poll(async () => {
        baseClock.advanceTime(16_000)
        return (await lacre.sendRequest('GET', '/readyz')).body
      })
      .toMatchObject({ status: 503, reason: 'dispatcher_stalled', detail: 'The dispatcher has stalled.' })
    await lacre.requestJson('GET', '/healthz')
    const callbacks = deferredCallbacks
    deferredCallbacks = null
    for (const callback of callbacks) callback()
    await pollReadiness(lacre).toEqual({ status: 'ok' })
  })

  test('/readyz fails while writes are blocked, and passes again without a further publish', async () => {
    const lacre = await startLacre(engine)
    const unblockWrites = await blockWrites(lacre.data)
    try {
      expect((await lacre.sendRequest('POST', '/v1/events', { type: 'a', data: 1 })).status).toBe(503)
      await pollReadiness(lacre).toMatchObject({ status: 503, reason: 'database_write_failed' })
    } finally {
      await unblockWrites()
    }
    await pollReadiness(lacre).toEqual({ status: 'ok' })
  })
})

test('with PostgreSQL down, a node is alive but not ready, still serves metrics, and can be stopped', async () => {
  const server = await startPostgres()
  onTestFinished(server.close)
  const lacre = await startServerProcess({ databaseUrl: server.url, encryptionKey: ENCRYPTION_KEY })
  server.stop('immediate')
  await pollReadiness(lacre).toMatchObject({ status: 503, reason: 'database_unavailable' })
  await lacre.requestJson('GET', '/healthz')
  expect((await lacre.sendRequest('GET', '/metrics')).text).toMatch(
    /^lacre_ready 0$.*^lacre_database_readable 0$/ms,
  )
  server.start()
  await pollReadiness(lacre).toEqual({ status: 'ok' })
  server.stop('immediate')
  expect(await lacre.kill('SIGTERM')).toMatchObject({ code: 0 })
})
