import { expect, onTestFinished, test } from 'vitest'
import { runInTransaction } from '../../src/store/postgres/engine.ts'
import { createPool } from '../../src/store/postgres/pool.ts'
import { connectClient } from '../publish/outbox/application.ts'
import { createEmptyDatabase } from '../support/engines.ts'
import { startRelay } from './relay.ts'

test.each([
  ['between two statements', 1],
  ['in the middle of a large result', 50_000_000],
])('a node that stops reading %s does not keep its locks', async (_, resultBytes) => {
  const url = await createEmptyDatabase()
  const [relay, otherClient] = [await startRelay(url), await connectClient(url)]
  const pool = createPool(relay.url, 1)
  await otherClient.query('SELECT pg_advisory_lock(1)')
  const stuckTransaction = runInTransaction(pool, async (_, client) => {
    await client.query('SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(2)')
    await client.query(`SELECT pg_advisory_xact_lock(1), repeat('x', $1)`, [resultBytes])
  }).catch(() => pool.end())
  onTestFinished(() => {
    relay.refuseConnections()
    return stuckTransaction
  })
  const blockedBackendsSql =
    'SELECT FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))'
  await expect.poll(async () => (await otherClient.query(blockedBackendsSql)).rowCount).toBe(1)

  relay.dropTraffic()
  await otherClient.query('SELECT pg_advisory_unlock(1)')
  const tryAcquireLock = async () =>
    (await otherClient.query('SELECT pg_try_advisory_lock(2) AS acquired')).rows[0].acquired
  expect(await tryAcquireLock()).toBe(false)
  await expect.poll(tryAcquireLock, { timeout: 20_000, interval: 200 }).toBe(true)
})
