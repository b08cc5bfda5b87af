import { expect, onTestFinished, test, vi } from 'vitest'
import { expandAllBatches } from '../../src/store/lease-batches/index.ts'
import { callCommitEvents } from '../../src/store/postgres/commit-events.ts'
import { callCompleteAttempts } from '../../src/store/postgres/complete-attempts.ts'
import { createPostgresEngine, runInTransaction } from '../../src/store/postgres/engine.ts'
import { openPostgres } from '../../src/store/postgres/open.ts'
import { createPool } from '../../src/store/postgres/pool.ts'
import { listDeliveries } from '../../src/store/queries/deliveries/list.ts'
import { findFreePort } from '../support/free-port.ts'
import {
  connectToPostgres,
  KEY_CHECK_VALUE,
  startPostgresForSuite,
  type TestDatabase,
} from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAttempt,
  buildEndpointRow,
  buildEvent,
  buildSuccess,
  claimDeliveries,
  commitEvents,
  completeSuccesses,
  enqueueDeliveries,
  enqueueDelivery,
  getIds,
  NOW,
} from './fixtures.ts'

const postgres = startPostgresForSuite({ synchronous_commit: 'off' })
const WAIT_OPTIONS = { timeout: 30_000, interval: 20 }

/** Simulates another node: runs `statements` in a transaction, and leaves it open. */
async function beginTransaction(database: TestDatabase, statements: string) {
  const client = await connectToPostgres(database.location)
  onTestFinished(() => client.end())
  await client.query(`BEGIN; ${statements}`)
  return client
}

async function waitUntilBlocked(database: TestDatabase) {
  const listLockWaits = () => database.runSql('SELECT 1 FROM pg_locks WHERE NOT granted')
  await vi.waitFor(async () => expect(await listLockWaits()).not.toEqual([]), WAIT_OPTIONS)
}

test('nodes that start concurrently migrate once', async () => {
  const database = await postgres.createDatabase()
  const nodes = await Promise.all(Array.from({ length: 6 }, () => database.openStore()))
  expect(nodes.filter(({ schema }) => schema.fromVersion === 0)).toHaveLength(1)
  expect(await database.runSql(`SELECT 1 FROM pg_tables WHERE schemaname = 'public'`)).toEqual([])
})

test('a role that may only read and write rows can serve a migrated database', async () => {
  const database = await postgres.createDatabase()
  await database.openStore()
  await database.runSql(`
    CREATE ROLE restricted LOGIN; GRANT USAGE ON SCHEMA lacre TO restricted;
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA lacre TO restricted`)
  const store = await openPostgres(database.location.replace('postgres@', 'restricted@'), KEY_CHECK_VALUE)
  onTestFinished(() => store.close())
  const { id } = await addCompletedDelivery(store, await addEndpoint(store), 'succeeded')
  expect((await store.reader.getDelivery(id))?.status).toBe('succeeded')
})

test('an unusable database fails the start with a one-line error that has no password', async () => {
  const latin1Database = await postgres.createDatabase(`ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`)
  await expect(latin1Database.openStore()).rejects.toThrow('UTF8, not LATIN1')
  for (const address of [
    `127.0.0.1:${await findFreePort()}/x`,
    `127.0.0.1:${postgres.getServer().port}/x`,
    '127.0.0.1:port/x',
  ]) {
    const error = await openPostgres(`postgres://postgres:hunter2@${address}`, null).catch((error) => error)
    expect(error).toMatchObject({ name: 'StartError', message: expect.not.stringMatching(/hunter2|\n/) })
  }
})

test('acknowledged writes survive a crash, even with synchronous_commit off', async () => {
  const server = postgres.getServer()
  const store = await postgres.createStore()
  const event = buildEvent([])
  const crashServer = () => {
    server.stop('immediate')
    return expect(commitEvents(store, {}))
      .rejects.toMatchObject({ code: 'unavailable' })
      .finally(server.start)
  }
  await commitEvents(store, { events: [event] })
  await crashServer()
  expect(await vi.waitFor(() => store.reader.getEvent(event.id), WAIT_OPTIONS)).toBeDefined()
  const { id } = await addEndpoint(store)
  await crashServer()
  expect(await vi.waitFor(() => store.getEndpoint(id), WAIT_OPTIONS)).toBeDefined()
})

test('an idempotency key that another node is committing is rejected after that commit', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const otherNode = await beginTransaction(
    database,
    `INSERT INTO events VALUES ('evt_1', 'acme', 't', '', 'k', 0, 1, '1')`,
  )
  const resultPromise = commitEvents(store, { events: [buildEvent([], { idempotency_key: 'k' })] })
  await waitUntilBlocked(database)
  await otherNode.query('COMMIT')
  expect((await resultPromise).accepted).toBe(false)
})

test("a database's default isolation level and statement timeout do not affect the store", async () => {
  const database = await postgres.createDatabase()
  await database.openStore()
  const databaseName = new URL(database.location).pathname.slice(1)
  const migratingNode = await beginTransaction(
    database,
    `SELECT pg_advisory_xact_lock(hashtext('lacre migrations'))`,
  )
  await database.runSql(`ALTER DATABASE ${databaseName} SET default_transaction_isolation = 'serializable'`)
  await database.runSql(`ALTER DATABASE ${databaseName} SET statement_timeout = '500ms'`)
  const storePromise = database.openStore()
  const longLockWaitSql = `SELECT FROM pg_locks WHERE waitstart < now() - interval '600ms'`
  await vi.waitFor(async () => expect(await database.runSql(longLockWaitSql)).not.toEqual([]), WAIT_OPTIONS)
  await migratingNode.query('COMMIT')
  const store = await storePromise

  const otherNode = await beginTransaction(
    database,
    `INSERT INTO events VALUES ('evt_1', 'acme', 't', '', 'k', 0, 1, '1')`,
  )
  await otherNode.query(
    'UPDATE cache_revisions SET revision = 1; INSERT INTO tenants (id, created_at) VALUES (1, 1)',
  )
  const resultPromise = commitEvents(store, { events: [buildEvent([])], newTenants: ['1'] })
  await waitUntilBlocked(database)
  await otherNode.query('COMMIT')
  expect((await resultPromise).accepted).toBe(true)
})

test('a statement that times out on the client is cancelled on the server too', async () => {
  const database = await postgres.createDatabase()
  const pool = createPool(database.location, 1, 200)
  onTestFinished(() => pool.end())
  await expect(runInTransaction(pool, (_, client) => client.query('SELECT pg_sleep(600)'))).rejects.toThrow()
  const listSleepingSessions = () =>
    database.runSql(`SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'`)
  await vi.waitFor(async () => expect(await listSleepingSessions()).toEqual([]), WAIT_OPTIONS)
})

test('the fast path reads no other delivery, even if the table was empty when it was analyzed', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  await database.runSql('ALTER TABLE pending_deliveries SET (autovacuum_enabled = off)')
  await enqueueDeliveries(store, endpoint, 500)
  await database.runSql('DELETE FROM pending_deliveries')
  await database.runSql('VACUUM ANALYZE pending_deliveries')
  const delivery = await enqueueDelivery(store, endpoint)
  await enqueueDeliveries(store, endpoint, 500)

  const client = await beginTransaction(database, '')
  const successes = [{ ...delivery, ...buildAttempt(delivery), batchId: null }]
  const outcomes = { successes, batchedFailures: [], succeededEndpoints: [] }
  await callCompleteAttempts(client, { leaseUntil: NOW, ...outcomes })
  const { rows } = await client.query(`
    SELECT (seq_tup_read + idx_tup_fetch)::int AS rows_read FROM pg_stat_xact_user_tables WHERE relname = 'pending_deliveries'`)
  expect(rows).toEqual([{ rows_read: 1 }])
})

test('both hot-path writes turn synchronous_commit on', async () => {
  const database = await postgres.createDatabase()
  await database.openStore()
  const outcomes = { leaseUntil: NOW, successes: [], batchedFailures: [], succeededEndpoints: [] }
  const commit = { now: NOW, leaseUntil: NOW, revision: null, newTenants: [], events: [buildEvent([])] }
  for (const runWrite of [
    (client) => callCommitEvents(client, commit),
    (client) => callCompleteAttempts(client, outcomes),
  ]) {
    const client = await beginTransaction(database, '')
    const getSynchronousCommit = async () =>
      (await client.query('SHOW synchronous_commit')).rows[0].synchronous_commit
    expect(await getSynchronousCommit()).toBe('off')
    await runWrite(client)
    expect(await getSynchronousCommit()).toBe('on')
  }
})

test("the planner's statistics contain no payload and no response body", async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  for (let index = 0; index < 3; index++) {
    const delivery = await enqueueDelivery(store, endpoint, { leased: true, data: '"private"' })
    await completeSuccesses(store, [delivery], { response_body: 'private' })
  }
  await database.runSql('ANALYZE')
  const listColumnsContaining = (pattern: string) =>
    database.runSql(
      `SELECT attname FROM pg_stats WHERE schemaname = 'lacre' AND most_common_vals::text ~ '${pattern}'`,
    )
  expect(await listColumnsContaining('acme')).not.toEqual([])
  expect(await listColumnsContaining('private')).toEqual([])
})

test('a claim skips the rows that another node has locked', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = buildEndpointRow()
  const [lockedId, unlockedId] = getIds(await enqueueDeliveries(store, endpoint, 2))
  await beginTransaction(database, `SELECT FROM pending_deliveries WHERE id = '${lockedId}' FOR UPDATE`)
  expect(getIds((await claimDeliveries(store, endpoint)).deliveries)).toEqual([unlockedId])
})

test("renewals and outcomes do not wait for another node's lease batch between their own", async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  const commitLeaseBatch = () => enqueueDelivery(store, endpoint, { leased: true })
  const [firstDelivery, secondDelivery, otherDelivery] = [
    await commitLeaseBatch(),
    await commitLeaseBatch(),
    await commitLeaseBatch(),
  ]
  const [thirdDelivery, fourthDelivery] = [await commitLeaseBatch(), await commitLeaseBatch()]
  await beginTransaction(database, `SELECT FROM lease_batches WHERE id = '${otherDelivery.id}' FOR UPDATE`)

  expect((await store.renewLeases([firstDelivery, fourthDelivery], NOW + 1)).sort()).toEqual(
    getIds([firstDelivery, fourthDelivery]),
  )
  await store.completeAttempts([buildSuccess(secondDelivery), buildSuccess(thirdDelivery)])
  expect(await database.runSql('SELECT id FROM lease_batches')).toEqual([{ id: otherDelivery.id }])
})

test('expanding many small lease batches takes as many round trips as expanding one', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  const pool = createPool(database.location, 1)
  onTestFinished(() => pool.end())
  async function countExpansionRoundTrips(batchCount: number) {
    for (let index = 0; index < batchCount; index++) await enqueueDelivery(store, endpoint, { leased: true })
    return runInTransaction(pool, async (db, client) => {
      const querySpy = vi.spyOn(client, 'query')
      await expandAllBatches(createPostgresEngine(pool), db)
      const roundTripCount = querySpy.mock.calls.length
      querySpy.mockRestore()
      return roundTripCount
    })
  }
  expect(await countExpansionRoundTrips(200)).toBe(await countExpansionRoundTrips(1))
  expect(await database.runSql('SELECT id FROM pending_deliveries')).toHaveLength(201)
})

test('listing deliveries takes no more round trips when most of a large lease batch is completed', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  const deliveries = await enqueueDeliveries(store, endpoint, 1000, { leased: true })
  const pool = createPool(database.location, 1)
  onTestFinished(() => pool.end())
  const querySpy = vi.spyOn(pool, 'query')
  async function countListRoundTrips() {
    querySpy.mockClear()
    const { rows } = await listDeliveries(createPostgresEngine(pool), { limit: 5 })
    expect(getIds(rows)).toEqual(getIds(deliveries.slice(-5)).reverse())
    return querySpy.mock.calls.length
  }
  const initialRoundTripCount = await countListRoundTrips()
  await completeSuccesses(store, deliveries.slice(1))
  expect(await countListRoundTrips()).toBe(initialRoundTripCount)
})

test('outcomes are stored after a deadlock with a node that locked their lease batch first', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  const [unleased, batched] = [
    await enqueueDelivery(store, endpoint),
    await enqueueDelivery(store, endpoint, { leased: true }),
  ]
  const otherNode = await beginTransaction(
    database,
    `SET LOCAL deadlock_timeout = '1min'; SELECT FROM lease_batches FOR UPDATE`,
  )
  const completion = store.completeAttempts([buildSuccess(unleased), buildSuccess(batched)])
  await waitUntilBlocked(database)
  await otherNode.query('SELECT FROM pending_deliveries FOR UPDATE; COMMIT')
  await completion
  expect(
    await database.runSql(`SELECT id FROM completed_deliveries WHERE status = 'succeeded'`),
  ).toHaveLength(2)
})

test('a late 2xx completes a delivery that another node is retrying concurrently', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const endpoint = await addEndpoint(store)
  const failedDelivery = await addCompletedDelivery(store, endpoint, 'failed')
  const otherNode = await beginTransaction(
    database,
    `
    WITH deleted_rows AS (DELETE FROM completed_deliveries RETURNING *)
    INSERT INTO pending_deliveries SELECT id, tenant, endpoint_id, event_id, event_type, size, 0, lease_version + 1, 0, ${NOW}, 0 FROM deleted_rows`,
  )
  const completion = store.completeAttempts([buildSuccess(failedDelivery)])
  await waitUntilBlocked(database)
  await otherNode.query('COMMIT')
  await completion
  expect((await store.reader.getDelivery(failedDelivery.id))?.status).toBe('succeeded')
})

test('pruning skips an event that another node is replaying', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  await commitEvents(store, { events: [buildEvent([])] })
  await beginTransaction(database, 'SELECT FROM events FOR UPDATE')
  expect(await store.pruneEvents(NOW + 1, '')).toBeNull()
  expect(await store.reader.countEvents('acme', {})).toBe(1)
})

test('a commit that timed out is not stored later', async () => {
  const database = await postgres.createDatabase()
  const store = await database.openStore()
  const otherNode = await beginTransaction(database, 'LOCK events')
  await expect(enqueueDelivery(store, buildEndpointRow())).rejects.toMatchObject({ code: 'unavailable' })
  const listActiveSessions = () =>
    database.runSql(`SELECT 1 FROM pg_stat_activity WHERE application_name = 'lacre' AND state = 'active'`)
  await otherNode.query('COMMIT')
  await vi.waitFor(async () => expect(await listActiveSessions()).toEqual([]), WAIT_OPTIONS)
  expect(await store.reader.countEvents('acme', {})).toBe(0)
})

test('nodes receive work notifications of any size, also after their connection is terminated', async () => {
  const database = await postgres.createDatabase()
  const [sender, listener] = [await database.openStore(), await database.openStore()]
  const receivedEndpoints: unknown[] = []
  listener.cluster?.listen((endpoints) => receivedEndpoints.push(...endpoints))
  const fromListenersSql = `FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%' AND state = 'idle'`
  const endpoints = Array.from({ length: 40 }, (_, index) => ({
    id: buildEndpointRow().id,
    tenant: `${'😀'.repeat(250)} ${index}`,
  }))
  for (let iteration = 0; iteration < 2; iteration++) {
    await vi.waitFor(
      async () => expect(await database.runSql(`SELECT pid ${fromListenersSql}`)).toHaveLength(1),
      WAIT_OPTIONS,
    )
    await sender.cluster?.broadcast(endpoints)
    await vi.waitFor(() => expect(receivedEndpoints).toEqual(endpoints), WAIT_OPTIONS)
    receivedEndpoints.length = 0
    await database.runSql(`SELECT pg_terminate_backend(pid, 5000) ${fromListenersSql}`)
  }
  expect(await sender.cluster?.getClockOffset()).toBe(0)
  sender.cluster?.listen(() => {})
  await sender.close()
})
