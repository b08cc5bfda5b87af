import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import type { EndpointRow } from '../../src/store/schema/tables.ts'
import { openSqlite } from '../../src/store/sqlite/open.ts'
import type { Store } from '../../src/store/store.ts'
import { assertProperty } from '../support/property.ts'
import { describeEachEngine, type TestDatabase } from '../support/stores.ts'
import {
  addEndpoint,
  buildEvent,
  buildFailure,
  buildJobRow,
  buildSuccess,
  claimDeliveries,
  commitEvents,
  completeFailure,
  completeSuccesses,
  enqueueDeliveries,
  generateId,
  getIdentity,
  getIds,
  LEASE_MS,
  listAttemptsByPath,
  NOW,
  setDisabled,
} from './fixtures.ts'

function commitLeaseBatch(store: Store, endpoint: EndpointRow, deliveryCount: number) {
  return enqueueDeliveries(store, endpoint, deliveryCount, { leased: true })
}

async function listPendingIds(store: Store, { id }: EndpointRow) {
  return getIds((await store.reader.listDeliveries({ endpoint_id: id, status: 'pending', limit: 100 })).rows)
}

async function countRows(database: TestDatabase) {
  const countTableRows = async (table: string) => (await database.runSql(`SELECT id FROM ${table}`)).length
  return {
    batches: await countTableRows('lease_batches'),
    pending: await countTableRows('pending_deliveries'),
    completed: await countTableRows('completed_deliveries'),
  }
}

describeEachEngine((engine) => {
  async function setUpLeaseBatch(deliveryCount: number) {
    const database = await engine.createDatabase()
    const store = await database.openStore()
    const endpoint = await addEndpoint(store, 'a "b" \\ 100%_', { rate_limit: null, max_concurrency: null })
    return { database, store, endpoint, deliveries: await commitLeaseBatch(store, endpoint, deliveryCount) }
  }

  /** A second store has no batch ids, like a store that repeats a write. Its writes can overtake the first's. */
  async function openSecondStore(database: TestDatabase) {
    if (engine.name === 'PostgreSQL') return database.openStore()
    const store = await openSqlite({
      databasePath: database.location,
      holdsServerLock: false,
      keyCheckValue: null,
    })
    onTestFinished(() => store.close())
    return store
  }

  test('deliveries that succeed on the first attempt never get a pending row, and their batch is deleted', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(3)
    await completeSuccesses(store, [deliveries[1]])
    expect(await countRows(database)).toEqual({ batches: 1, pending: 0, completed: 1 })
    await completeSuccesses(store, [deliveries[0], deliveries[2]])
    expect(await countRows(database)).toEqual({ batches: 0, pending: 0, completed: 3 })
    expect(await listAttemptsByPath(database)).toEqual({ fastPath: getIds(deliveries), slowPath: [] })
  })

  test('reads show batched deliveries as pending, with every filter and across pages, and expand nothing', async () => {
    const { database, store, endpoint, deliveries } = await setUpLeaseBatch(3)
    const [firstDelivery, secondDelivery, thirdDelivery] = deliveries
    await commitLeaseBatch(store, await addEndpoint(store, 'other'), 1)
    await completeSuccesses(store, [secondDelivery])
    const listIds = async (query) => getIds((await store.reader.listDeliveries({ limit: 9, ...query })).rows)
    const { tenant } = endpoint

    expect(await listIds({ tenant })).toEqual(getIds([thirdDelivery, secondDelivery, firstDelivery]))
    expect(await listPendingIds(store, endpoint)).toEqual(getIds([thirdDelivery, firstDelivery]))
    expect(await listIds({ event_id: firstDelivery.event_id })).toEqual([firstDelivery.id])
    expect(await listIds({ tenant, type: 'deal.won', cursor: secondDelivery.id })).toEqual([firstDelivery.id])
    for (const query of [{ type: 'deal' }, { since: NOW + 1 }, { until: NOW }, { status: 'failed' }])
      expect(await listIds(query)).toEqual([])
    expect(await listIds({ tenant: 'other', event_id: firstDelivery.event_id })).toEqual([])
    expect((await store.reader.listDeliveries({ tenant, limit: 1 })).nextCursor).toBe(thirdDelivery.id)
    expect(await store.reader.getDelivery(thirdDelivery.id)).toMatchObject({
      status: 'pending',
      tenant,
      leased: 1,
    })
    expect(await store.reader.getOverview(NOW)).toMatchObject({
      pending: 3,
      oldest_pending: firstDelivery.id,
    })
    expect((await countRows(database)).pending).toBe(0)
  })

  test('a failure gets a pending row, and the other deliveries stay batched', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(2)
    await completeFailure(store, deliveries[0], NOW + 5)
    expect(await store.reader.getDelivery(deliveries[0].id)).toMatchObject({
      attempt_count: 1,
      due_at: NOW + 5,
    })
    expect(await countRows(database)).toEqual({ batches: 1, pending: 1, completed: 0 })
  })

  test('a failure without leaseUntil expands its batch instead', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(2)
    await store.completeAttempts([
      { ...buildFailure(deliveries[0], NOW + 5), delivery: getIdentity(deliveries[0]) },
    ])
    expect(await store.reader.getDelivery(deliveries[0].id)).toMatchObject({
      attempt_count: 1,
      due_at: NOW + 5,
    })
    expect(await countRows(database)).toEqual({ batches: 0, pending: 2, completed: 0 })
  })

  test('when a batch expires, only the deliveries that have not succeeded are claimed again', async () => {
    const { database, store, endpoint, deliveries } = await setUpLeaseBatch(3)
    const [firstDelivery, secondDelivery, thirdDelivery] = deliveries
    await completeSuccesses(store, [secondDelivery])
    expect((await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS - 1 })).deliveries).toEqual([])
    const claim = await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS })
    expect(getIds(claim.deliveries)).toEqual(getIds([firstDelivery, thirdDelivery]))

    await completeSuccesses(store, [firstDelivery])
    expect(await listAttemptsByPath(database)).toEqual({
      fastPath: [secondDelivery.id],
      slowPath: [firstDelivery.id],
    })
    expect(await store.reader.getDelivery(firstDelivery.id)).toMatchObject({
      status: 'succeeded',
      lease_version: 2,
    })
  })

  test("a crashed node's expired batch is reported as due, even if no node expands it", async () => {
    const { store, deliveries } = await setUpLeaseBatch(2)
    await completeSuccesses(store, [deliveries[0]])
    expect((await store.reader.getOverview(NOW + LEASE_MS - 1)).oldest_due_at).toBeNull()
    expect((await store.reader.getOverview(NOW + LEASE_MS + 9)).oldest_due_at).toBe(NOW + LEASE_MS)
    expect((await store.reader.getOldestDueAges(NOW + LEASE_MS + 9)).healthy).toBe(9)
  })

  test('a batch with more rows than fit in a statement is fully expanded, together with a small one', async () => {
    const { database, store, endpoint, deliveries } = await setUpLeaseBatch(2100)
    await commitLeaseBatch(store, endpoint, 2)
    await completeSuccesses(store, deliveries.slice(900))
    expect((await listPendingIds(store, endpoint)).slice(2)).toEqual(
      getIds(deliveries.slice(802, 900).reverse()),
    )
    await store.listBacklogsDueBy(NOW + LEASE_MS)
    expect(await countRows(database)).toEqual({ batches: 0, pending: 902, completed: 1200 })
  })

  test('a success that is repeated after a lost response is subtracted from its batch once, and shown once', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(2)
    const [delivery] = deliveries
    await completeSuccesses(store, [delivery])
    await completeSuccesses(store, [delivery])
    expect(await listAttemptsByPath(database)).toEqual({ fastPath: [delivery.id], slowPath: [delivery.id] })
    expect((await store.reader.getDelivery(delivery.id))?.attempts).toEqual([buildSuccess(delivery).attempt])
    expect((await store.reader.getOverview(NOW)).pending).toBe(1)
    expect(await countRows(database)).toEqual({ batches: 1, pending: 0, completed: 1 })
  })

  test('a failure that is repeated after a lost response is subtracted from its batch once, and shown once', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(2)
    const [delivery] = deliveries
    await completeFailure(store, delivery, NOW + 5)
    await completeFailure(store, delivery, NOW + 5)
    expect(await store.reader.getDelivery(delivery.id)).toMatchObject({
      leased: 0,
      due_at: NOW + 5,
      attempts: { length: 1 },
    })
    expect((await store.reader.getOverview(NOW)).pending).toBe(2)
    expect(await countRows(database)).toEqual({ batches: 1, pending: 1, completed: 0 })
  })

  test('a delayed write changes nothing if its repetition was stored first', async () => {
    const { database, store, deliveries } = await setUpLeaseBatch(3)
    const [succeeded, failed] = deliveries
    for (const writer of [await openSecondStore(database), store]) {
      await completeSuccesses(writer, [succeeded])
      await completeFailure(writer, failed, null)
      expect(await countRows(database)).toEqual({ batches: 0, pending: 1, completed: 2 })
      expect(await listAttemptsByPath(database)).toEqual({
        fastPath: [],
        slowPath: getIds([succeeded, failed]),
      })
    }
  })

  test('pruning keeps the event of a batched delivery, and does not restore a delivery that it deleted', async () => {
    const { store, endpoint, deliveries } = await setUpLeaseBatch(2)
    const [succeeded, batched] = deliveries
    await completeSuccesses(store, [succeeded])
    await store.pruneEvents(NOW + 1, '')
    expect(await store.reader.getEvent(succeeded.event_id)).toBeUndefined()
    expect(getIds((await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS })).deliveries)).toEqual([
      batched.id,
    ])
    expect(await listPendingIds(store, endpoint)).toEqual([batched.id])
  })

  test('a replay with only_missing skips the events of batched deliveries', async () => {
    const { store, endpoint } = await setUpLeaseBatch(1)
    const job = buildJobRow(endpoint, 'replay', { only_missing: 1 })
    await store.createJob(job, 1)
    const step = {
      deliveryIds: [generateId('dlv'), generateId('dlv')],
      size: 2,
      waitForDeliveryId: null,
      now: NOW,
    }
    expect(await store.advanceJob(job, step)).toEqual([])
  })

  test('a failing endpoint with a batched delivery is not idle', async () => {
    const { store, endpoint, deliveries } = await setUpLeaseBatch(1)
    await store.completeAttempts([buildFailure(deliveries[0], null)])
    await commitLeaseBatch(store, endpoint, 1)
    expect(await store.listIdleFailingEndpoints(NOW)).toEqual([])
  })

  test("erasing a tenant deletes its batched deliveries, and keeps another tenant's from the same batch", async () => {
    const { database, store, endpoint, deliveries } = await setUpLeaseBatch(1)
    const otherEndpoint = await addEndpoint(store, 'other')
    const events = [buildEvent([endpoint], { leased: true }), buildEvent([otherEndpoint], { leased: true })]
    await commitEvents(store, { events })
    await store.beginErasure(endpoint.tenant)
    while (await store.eraseTenantBatch(endpoint.tenant, NOW, false));
    await completeSuccesses(store, deliveries)
    expect(await countRows(database)).toEqual({ batches: 0, pending: 1, completed: 0 })
    expect(await listPendingIds(store, otherEndpoint)).toHaveLength(1)
  })

  test('in any race between outcomes and expansions, each delivery ends in one table with one attempt', async () => {
    const database = await engine.createDatabase()
    const store = await database.openStore()
    const secondStore = await openSecondStore(database)
    const expectedStatuses = {
      succeed: 'succeeded',
      succeedTwice: 'succeeded',
      fail: 'failed',
      failTwice: 'failed',
      skip: 'pending',
    }
    const outcomeAction = fc.constantFrom(...Object.keys(expectedStatuses))
    const concurrentAction = fc.constantFrom(
      'renewLease',
      'updateEndpoint',
      'expireLeases',
      'pruneEvents',
      'skip',
    )
    await assertProperty(
      fc.asyncProperty(
        fc.array(fc.tuple(outcomeAction, concurrentAction), { minLength: 1, maxLength: 6 }),
        async (steps) => {
          const endpoint = await addEndpoint(store, generateId('node'))
          const deliveries = await commitLeaseBatch(store, endpoint, steps.length)
          // A write whose response was lost may still run, before or after its repetition.
          const actions = {
            succeed: (delivery) => completeSuccesses(store, [delivery]),
            succeedTwice: (delivery) =>
              Promise.all([completeSuccesses(store, [delivery]), completeSuccesses(store, [delivery])]),
            fail: (delivery) => completeFailure(store, delivery, null),
            failTwice: (delivery) =>
              Promise.all([
                completeFailure(secondStore, delivery, null),
                completeFailure(store, delivery, null),
              ]),
            renewLease: (delivery) => store.renewLeases([delivery], NOW + LEASE_MS),
            updateEndpoint: () => setDisabled(store, endpoint, false),
            expireLeases: () => store.listBacklogsDueBy(NOW + LEASE_MS),
            pruneEvents: () => store.pruneEvents(NOW, ''),
            skip() {},
          }
          await Promise.all(
            steps.flatMap((actionNames, index) =>
              actionNames.map((name) => actions[name](deliveries[index])),
            ),
          )

          const getIdsByOutcome = (name: string) =>
            getIds(deliveries.filter((_, index) => steps[index][0] === name))
          const { fastPath, slowPath } = await listAttemptsByPath(database)
          for (const id of getIdsByOutcome('succeed')) {
            expect(fastPath).toContain(id)
            expect(slowPath).not.toContain(id)
          }
          const { rows } = await store.reader.listDeliveries({ endpoint_id: endpoint.id, limit: 99 })
          expect(rows.reverse().map(({ status, last_attempt }) => [status, last_attempt !== null])).toEqual(
            steps.map(([name]) => [expectedStatuses[name], name !== 'skip']),
          )
          for (const [index, { id }] of deliveries.entries())
            expect((await store.reader.getDelivery(id))?.attempts).toHaveLength(
              steps[index][0] === 'skip' ? 0 : 1,
            )
          const claim = await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS })
          expect(getIds(claim.deliveries)).toEqual(getIdsByOutcome('skip'))
        },
      ),
      40,
    )
  })
})
