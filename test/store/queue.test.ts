import { describe, expect, test } from 'vitest'
import { MIB } from '../../src/lib/bytes.ts'
import { describeEachEngine } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAttempt,
  buildClaimRequest,
  buildEndpointRow,
  buildEvent,
  buildFailure,
  buildSuccess,
  claimDeliveries,
  commitEvents,
  completeSuccesses,
  DUPLICATE_KEY_CODES,
  enqueueDeliveries,
  enqueueDelivery,
  generateId,
  getIds,
  LEASE_MS,
  listAttemptsByPath,
  NOW,
} from './fixtures.ts'

describeEachEngine((engine) => {
  describe('commitEvents', () => {
    test('stores an event with its tenant and deliveries, and leases those marked as leased', async () => {
      const store = await engine.createStore()
      const event = buildEvent([buildEndpointRow(), buildEndpointRow()])
      const [unleasedDelivery, leasedDelivery] = event.deliveries
      leasedDelivery.leased = true
      const result = await commitEvents(store, { events: [event], newTenants: ['acme'] })

      expect(result).toEqual({ revision: 0, accepted: true })
      const { deliveries, ...expectedEvent } = event
      expect(await store.reader.getEvent(event.id)).toEqual({ ...expectedEvent, data: '{"n":1}' })
      expect(await store.getTenant('acme')).toMatchObject({
        id: 'acme',
        name: null,
        contacts: '[]',
        created_at: NOW,
      })
      expect(await store.reader.getDelivery(unleasedDelivery.id)).toEqual({
        id: unleasedDelivery.id,
        tenant: 'acme',
        endpoint_id: unleasedDelivery.endpoint_id,
        event_id: event.id,
        event_type: 'deal.won',
        size: 7,
        status: 'pending',
        attempt_count: 0,
        lease_version: 0,
        leased: 0,
        due_at: NOW,
        attempts: [],
      })
      expect(await store.reader.getDelivery(leasedDelivery.id)).toMatchObject({
        lease_version: 1,
        leased: 1,
        due_at: NOW + LEASE_MS,
      })
    })

    test('keeps the exact text of each payload and name', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow(`ação "x", {y} \\ 'z' 😀`)
      const payloads = [
        '{"id":9007199254740993,"b":1.10,"2":1e3}',
        '{"a":"\\u0000","b":"\\ud800","c":"\\u001e"}',
        '{ "a" :\r\n\t[ ] }',
        '"ação 😀 \u2028 \ufeff \uffff \x7f \\\\"',
        'null',
        '1.0',
        `"${'é'.repeat(MIB / 2 - 1)}"`,
      ]
      const events = payloads.map((data, index) =>
        buildEvent([endpoint], { data, idempotency_key: `"\\${index}😀` }),
      )
      await commitEvents(store, { events, newTenants: [endpoint.tenant, 'NULL'] })

      expect((await claimDeliveries(store, endpoint)).deliveries.map(({ message }) => message.data)).toEqual(
        payloads,
      )
      for (const { deliveries, ...event } of events)
        expect(await store.reader.getEvent(event.id)).toEqual({ ...event, data: String(event.data) })
      expect((await store.loadTenantEndpoints([endpoint.tenant, 'NULL'])).existing).toHaveLength(2)
    })

    test('stores 1,000 events in one commit, and an event without deliveries', async () => {
      const store = await engine.createStore()
      await enqueueDeliveries(store, buildEndpointRow(), 1000)
      await commitEvents(store, { events: [buildEvent([])] })
      expect(await store.reader.countEvents('acme', {})).toBe(1001)
      expect((await store.reader.getOverview(NOW)).pending).toBe(1000)
    })

    test('stores no event that was matched at an old revision', async () => {
      const store = await engine.createStore()
      await addEndpoint(store)
      const events = [buildEvent([], { tenant: 'new' })]
      const staleResult = await commitEvents(store, { events, newTenants: ['new'], revision: 0 })

      expect(staleResult).toEqual({ revision: 1, accepted: false })
      expect(await store.reader.getEvent(events[0].id)).toBeUndefined()
      expect(await store.getTenant('new')).toBeUndefined()
      expect((await commitEvents(store, { events, revision: 1 })).accepted).toBe(true)
    })

    test('rejects the whole commit if an idempotency key exists in the same tenant', async () => {
      const store = await engine.createStore()
      const firstEvent = buildEvent([], { idempotency_key: 'k' })
      await commitEvents(store, { events: [firstEvent] })
      const isAccepted = async (...events) => (await commitEvents(store, { events })).accepted

      expect(await isAccepted(buildEvent([]), buildEvent([], { idempotency_key: 'k' }))).toBe(false)
      expect(await store.reader.countEvents('acme', {})).toBe(1)
      expect(await isAccepted(buildEvent([], { idempotency_key: 'k', tenant: 'other' }))).toBe(true)
      expect(await isAccepted(buildEvent([], { idempotency_key: 'K' }), buildEvent([]), buildEvent([]))).toBe(
        true,
      )
      const keys = [...Array.from({ length: 1500 }, (_, index) => `free ${index}`), 'k']
      expect(
        getIds(
          await store.findEventsByKeys(
            'acme',
            keys.map((key) => ({ key, size: firstEvent.size })),
          ),
        ),
      ).toEqual([firstEvent.id])
    })

    test('accepts one of several concurrent commits with the same idempotency key', async () => {
      const store = await engine.createStore()
      const commits = Array.from({ length: 6 }, () =>
        commitEvents(store, { events: [buildEvent([], { idempotency_key: 'k' })] }),
      )
      expect((await Promise.all(commits)).filter(({ accepted }) => accepted)).toHaveLength(1)
    })

    test('stores nothing from a failed transaction, and remains usable', async () => {
      const store = await engine.createStore()
      const delivery = await enqueueDelivery(store, buildEndpointRow(), { leased: true })
      const events = [buildEvent([]), buildEvent([], { id: delivery.event_id })]
      await expect(commitEvents(store, { events })).rejects.toMatchObject({
        code: DUPLICATE_KEY_CODES[engine.name],
      })
      expect(await store.reader.countEvents('acme', {})).toBe(1)
      expect((await commitEvents(store, { events: [events[0]] })).accepted).toBe(true)
    })
  })

  describe('the fast path of completeAttempts', () => {
    test('stores nothing from a failed transaction, and remains usable', async () => {
      const database = await engine.createDatabase()
      const store = await database.openStore()
      const [firstDelivery, conflicting, thirdDelivery] = await enqueueDeliveries(
        store,
        buildEndpointRow(),
        3,
        {
          leased: true,
        },
      )
      await database.runSql(`
        INSERT INTO completed_deliveries
          (id, tenant, endpoint_id, event_id, event_type, size, attempt_count, lease_version, status)
        VALUES ('${conflicting.id}', 'acme', 'whe_1', 'evt_1', 't', 1, 1, 1, 'failed')`)
      await expect(completeSuccesses(store, [firstDelivery, conflicting])).rejects.toMatchObject({
        code: DUPLICATE_KEY_CODES[engine.name],
      })
      await database.runSql('DELETE FROM completed_deliveries WHERE started_at IS NULL')
      expect((await store.reader.getDelivery(firstDelivery.id))?.status).toBe('pending')
      expect((await store.reader.getOverview(NOW)).pending).toBe(3)

      await completeSuccesses(store, [thirdDelivery])
      await completeSuccesses(store, [firstDelivery, conflicting])
      // A repeated write cannot tell whether its deliveries are still batched, so it takes the slow path.
      expect(await listAttemptsByPath(database)).toEqual({
        fastPath: [thirdDelivery.id],
        slowPath: getIds([firstDelivery, conflicting]),
      })
      expect((await store.reader.getOverview(NOW)).pending).toBe(0)
    })

    test("stores a success with its attempt, and clears the endpoint's failing state", async () => {
      const database = await engine.createDatabase()
      const store = await database.openStore()
      const endpoint = await addEndpoint(store)
      await addCompletedDelivery(store, endpoint, 'failed')
      const delivery = await enqueueDelivery(store, endpoint, { leased: true })
      const attempt = buildAttempt(delivery, { number: 3, response_body: '\ufffd"\\u0000\n\x1e😀' })
      await completeSuccesses(store, [delivery], attempt)

      expect((await listAttemptsByPath(database)).fastPath).toEqual([delivery.id])
      expect(await store.reader.getDelivery(delivery.id)).toMatchObject({
        status: 'succeeded',
        attempt_count: 3,
        leased: 0,
        due_at: null,
        attempts: [attempt],
      })
      expect((await store.getEndpoint(endpoint.id))?.failing_since).toBeNull()
    })

    test('leaves to the slow path a success with a stale lease, an unknown id or a completed delivery', async () => {
      const database = await engine.createDatabase()
      const store = await database.openStore()
      const endpoint = buildEndpointRow()
      const reclaimed = await enqueueDelivery(store, endpoint, { leased: true })
      await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS })
      const unknown = { ...reclaimed, id: generateId('dlv') }
      const completed = await addCompletedDelivery(store, endpoint, 'succeeded')
      await completeSuccesses(store, [reclaimed, unknown, completed])

      expect(await listAttemptsByPath(database)).toEqual({
        fastPath: [],
        slowPath: getIds([reclaimed, completed]),
      })
      expect(await store.reader.getDelivery(reclaimed.id)).toMatchObject({
        status: 'succeeded',
        lease_version: 2,
        attempts: [buildAttempt(reclaimed)],
      })
      expect(await store.reader.getDelivery(unknown.id)).toBeUndefined()
    })
  })

  describe('claimDeliveries', () => {
    test('claims due deliveries, earliest first, separately for each endpoint', async () => {
      const store = await engine.createStore()
      const [busyEndpoint, quietEndpoint, emptyEndpoint] = [
        buildEndpointRow(),
        buildEndpointRow(),
        buildEndpointRow(),
      ]
      const backlogIds = getIds(await enqueueDeliveries(store, busyEndpoint, 5))
      const earliestDelivery = await enqueueDelivery(store, busyEndpoint, { createdAt: NOW - 5 })
      const quietDelivery = await enqueueDelivery(store, quietEndpoint)
      await enqueueDelivery(store, quietEndpoint, { createdAt: NOW + 1 })
      const requests = [quietEndpoint, emptyEndpoint, busyEndpoint].map((endpoint) =>
        buildClaimRequest(endpoint, { limit: 3 }),
      )
      const claims = await store.claimDeliveries(requests, { owner: 'one', now: NOW, until: NOW + LEASE_MS })

      expect(
        claims.map(({ endpointId, deliveries, nextDueAt }) => [endpointId, getIds(deliveries), nextDueAt]),
      ).toEqual([
        [quietEndpoint.id, [quietDelivery.id], NOW + 1],
        [emptyEndpoint.id, [], null],
        [busyEndpoint.id, [earliestDelivery.id, ...backlogIds.slice(0, 2)], NOW],
      ])
      expect(claims[0].deliveries[0]).toMatchObject({
        lease_version: 1,
        attemptCount: 0,
        size: 7,
        message: { id: quietDelivery.event_id },
      })
    })

    test('respects the byte limit, but always claims at least one delivery', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      await enqueueDeliveries(store, endpoint, 4)
      expect((await claimDeliveries(store, endpoint, { bytes: 1 })).deliveries).toHaveLength(1)
      expect(await claimDeliveries(store, endpoint, { bytes: 14 })).toMatchObject({
        deliveries: { length: 2 },
        nextDueAt: NOW,
      })
    })

    test('never leases a delivery to two concurrent callers', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const queuedIds = getIds(await enqueueDeliveries(store, endpoint, 120))
      const claimedIds: string[] = []
      async function drainQueue(owner: string) {
        for (let hasMore = true; hasMore; ) {
          const { deliveries, nextDueAt } = await claimDeliveries(store, endpoint, { owner, limit: 7 })
          claimedIds.push(...getIds(deliveries))
          hasMore = nextDueAt === NOW
        }
      }
      await Promise.all(['a', 'b', 'c', 'd'].map(drainQueue))
      expect(claimedIds.toSorted()).toEqual(queuedIds)
    })

    test('follows commit order and not id order in an ordered queue, and waits for its head', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const firstDelivery = await enqueueDelivery(store, endpoint, { ordered: true })
      const laterDeliveries = await enqueueDeliveries(store, endpoint, 2, {
        ordered: true,
        createdAt: NOW - 50,
      })
      const claimHead = (now: number) => claimDeliveries(store, endpoint, { ordered: true, now })

      expect(getIds((await claimHead(NOW)).deliveries)).toEqual([firstDelivery.id])
      expect(await claimHead(NOW)).toMatchObject({ deliveries: [], nextDueAt: NOW + LEASE_MS })
      await store.completeAttempts([buildFailure({ id: firstDelivery.id, lease_version: 1 }, NOW + 60)])
      expect(await claimHead(NOW + 59)).toMatchObject({ deliveries: [], nextDueAt: NOW + 60 })
      for (const id of getIds([firstDelivery, ...laterDeliveries])) {
        const { deliveries } = await claimHead(NOW + 60)
        expect(getIds(deliveries)).toEqual([id])
        await store.completeAttempts([
          id === firstDelivery.id ? buildFailure(deliveries[0], null) : buildSuccess(deliveries[0]),
        ])
      }
      expect(await claimHead(NOW + 60)).toMatchObject({ deliveries: [], nextDueAt: null })
    })

    test('claims first the deliveries that were queued before the endpoint became ordered', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const unorderedDelivery = await enqueueDelivery(store, endpoint)
      await enqueueDelivery(store, endpoint, { ordered: true })
      expect(getIds((await claimDeliveries(store, endpoint, { ordered: true })).deliveries)).toEqual([
        unorderedDelivery.id,
      ])
    })

    test('serves an exclusive endpoint to one node, until its lock expires or is released', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      await enqueueDeliveries(store, endpoint, 9)
      const countClaimed = async (owner: string, now: number) =>
        (await claimDeliveries(store, endpoint, { requiresOwnership: true, limit: 1, owner, now })).deliveries
          .length

      expect(await countClaimed('one', NOW)).toBe(1)
      expect(await claimDeliveries(store, endpoint, { requiresOwnership: true, owner: 'two' })).toMatchObject(
        {
          deliveries: [],
          nextDueAt: null,
        },
      )
      expect(await countClaimed('one', NOW + 1)).toBe(1)
      expect(await countClaimed('two', NOW + LEASE_MS)).toBe(0)
      expect(await countClaimed('two', NOW + 1 + LEASE_MS)).toBe(1)
      await store.releaseLocks('one')
      expect(
        await store.acquireLocks([endpoint.id, 'free'], { owner: 'one', now: NOW, until: NOW + 1 }),
      ).toEqual(['free'])
      await store.releaseLocks('two')
      expect(await countClaimed('one', NOW)).toBe(1)
    })

    test('keeps a pulled delivery leased until its attempt is completed, even after due_at', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const { id } = await enqueueDelivery(store, endpoint)
      const otherDelivery = await enqueueDelivery(store, buildEndpointRow())
      const succeededDelivery = await addCompletedDelivery(store, endpoint, 'succeeded')
      await claimDeliveries(store, endpoint, { pull: true })
      await store.releaseAllLeases(NOW)

      for (const ordered of [false, true])
        expect(
          (await claimDeliveries(store, endpoint, { pull: true, ordered, now: NOW + 9 * LEASE_MS }))
            .deliveries,
        ).toEqual([])
      expect(await store.listExpiredPulls(NOW - 1)).toEqual([])
      expect(await store.listExpiredPulls(NOW)).toMatchObject([{ id, lease_version: 1, pulled_at: NOW }])
      expect(
        await store.listDeliveriesToAcknowledge(endpoint.id, [
          id,
          otherDelivery.id,
          succeededDelivery.id,
          'unknown',
        ]),
      ).toMatchObject([
        { id, status: 'pending', pulled_at: NOW },
        { id: succeededDelivery.id, status: 'succeeded', pulled_at: null },
      ])
      await store.completeAttempts([buildFailure({ id, lease_version: 1 }, NOW + 5)])
      expect(await store.listExpiredPulls(NOW + 5)).toEqual([])
      expect((await claimDeliveries(store, endpoint, { pull: true, now: NOW + 5 })).deliveries).toMatchObject(
        [{ id, lease_version: 2, attemptCount: 1 }],
      )
    })
  })

  describe('leases', () => {
    test('an expired lease can be claimed again, and its previous token can neither renew nor release it', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const firstDelivery = await enqueueDelivery(store, endpoint, { leased: true })
      expect(await store.renewLeases([firstDelivery], NOW + 2 * LEASE_MS)).toEqual([firstDelivery.id])
      expect((await claimDeliveries(store, endpoint, { now: NOW + 2 * LEASE_MS - 1 })).deliveries).toEqual([])
      expect((await claimDeliveries(store, endpoint, { now: NOW + 2 * LEASE_MS })).deliveries).toMatchObject([
        { lease_version: 2 },
      ])

      const otherDelivery = await enqueueDelivery(store, endpoint, { leased: true })
      expect(await store.renewLeases([firstDelivery, otherDelivery], NOW + 9 * LEASE_MS)).toEqual([
        otherDelivery.id,
      ])
      await store.releaseLeases([firstDelivery, otherDelivery], NOW - 1)
      expect(await store.reader.getDelivery(firstDelivery.id)).toMatchObject({
        leased: 1,
        due_at: NOW + 3 * LEASE_MS,
      })
      expect(await store.reader.getDelivery(otherDelivery.id)).toMatchObject({
        leased: 0,
        due_at: NOW - 1,
        attempt_count: 0,
      })
      expect(
        await store.renewLeases([otherDelivery, { id: firstDelivery.id, lease_version: 2 }], NOW),
      ).toEqual([firstDelivery.id])
    })

    test('releaseAllLeases releases leases and locks, and keeps future due times', async () => {
      const store = await engine.createStore()
      const endpoint = buildEndpointRow()
      const leasedDelivery = await enqueueDelivery(store, endpoint, { leased: true })
      await enqueueDelivery(store, endpoint, { createdAt: NOW + 500 })
      await store.acquireLocks([endpoint.id], { owner: 'crashed', now: NOW, until: NOW + LEASE_MS })
      await store.releaseAllLeases(NOW + 1)
      expect(await claimDeliveries(store, endpoint, { now: NOW + 1, requiresOwnership: true })).toMatchObject(
        {
          deliveries: [{ id: leasedDelivery.id }],
          nextDueAt: NOW + 500,
        },
      )
    })

    test('listBacklogsDueBy finds endpoints by their earliest delivery', async () => {
      const store = await engine.createStore()
      expect(await store.listBacklogsDueBy(NOW)).toEqual([])
      const [dueEndpoint, futureEndpoint, secondDueEndpoint] = [
        buildEndpointRow('a'),
        buildEndpointRow('b'),
        buildEndpointRow('c'),
      ]
      for (const [endpoint, createdAt] of [
        [dueEndpoint, NOW],
        [dueEndpoint, NOW - 9],
        [futureEndpoint, NOW + 1],
        [secondDueEndpoint, NOW],
      ] as const)
        await enqueueDelivery(store, endpoint, { createdAt })
      expect(await store.listBacklogsDueBy(NOW)).toEqual([
        { id: dueEndpoint.id, tenant: 'a', due_at: NOW - 9 },
        { id: secondDueEndpoint.id, tenant: 'c', due_at: NOW },
      ])
    })
  })

  test('queries accept an empty list', async () => {
    const store = await engine.createStore()
    const term = { owner: 'one', now: NOW, until: NOW }
    const results = {
      claimDeliveries: store.claimDeliveries([], term),
      completeAttempts: store.completeAttempts([]),
      renewLeases: store.renewLeases([], NOW),
      acquireLocks: store.acquireLocks([], term),
      findEventsByKeys: store.findEventsByKeys('acme', []),
      listDeliveriesToAcknowledge: store.listDeliveriesToAcknowledge('whe', []),
      sumAttemptCounts: store.reader.sumAttemptCounts({ width: 1, starts: [] }),
    }
    expect((await Promise.all(Object.values(results))).flat()).toEqual([])
    expect(await store.loadTenantEndpoints([])).toEqual({ existing: [], erasing: [], endpoints: [] })
    await store.releaseLeases([], NOW)
    await store.addAttemptCounts([])
  })
})
