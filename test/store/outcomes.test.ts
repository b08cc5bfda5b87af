import { describe, expect, test } from 'vitest'
import { describeEachEngine } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAuditRow,
  buildFailure,
  buildJobRow,
  buildSuccess,
  claimDeliveries,
  enqueueDeliveries,
  enqueueDelivery,
  generateId,
  getIds,
  LEASE_MS,
  NOW,
  setDisabled,
} from './fixtures.ts'

describeEachEngine((engine) => {
  async function setUpEndpoint() {
    const store = await engine.createStore()
    const endpoint = await addEndpoint(store)
    const getFailingSince = async () => (await store.getEndpoint(endpoint.id))?.failing_since
    const listNotifications = async () => (await store.reader.listNotifications({ limit: 10 })).rows
    return { store, endpoint, getFailingSince, listNotifications }
  }

  describe('completeAttempts', () => {
    test('a failure schedules a retry, the last failure fails the delivery, and both are idempotent', async () => {
      const { store, endpoint, listNotifications } = await setUpEndpoint()
      const { id } = await enqueueDelivery(store, endpoint, { leased: true })
      const firstFailure = buildFailure({ id, lease_version: 1 }, NOW + 60, {
        status_code: null,
        error: 'dns',
        error_reason: 'dns_not_found',
        response_body: null,
      })
      expect(await store.completeAttempts([firstFailure])).toEqual([
        { endpoint_id: endpoint.id, since: NOW, notified: 0 },
      ])
      expect(await store.reader.getDelivery(id)).toMatchObject({
        status: 'pending',
        attempt_count: 1,
        leased: 0,
        due_at: NOW + 60,
      })

      const [secondLease] = (await claimDeliveries(store, endpoint, { now: NOW + 60 })).deliveries
      const lastFailure = buildFailure(secondLease, null, { number: 2, started_at: NOW + 60 })
      expect(await store.completeAttempts([firstFailure, lastFailure])).toEqual([
        { endpoint_id: endpoint.id, since: NOW, notified: 1 },
      ])
      expect(await store.completeAttempts([firstFailure, lastFailure])).toEqual([])
      expect(await store.reader.getDelivery(id)).toMatchObject({
        status: 'failed',
        attempt_count: 2,
        due_at: null,
        attempts: [firstFailure.attempt, lastFailure.attempt],
      })
      expect(await listNotifications()).toEqual([
        {
          id: lastFailure.notificationId,
          tenant: 'acme',
          type: 'endpoint.failing',
          endpoint_id: endpoint.id,
          endpoint_url: 'https://example.com/hook',
          disabled_reason: null,
          read_at: null,
        },
      ])
    })

    test('a late failure is stored and changes nothing else; a late 2xx completes the delivery', async () => {
      const { store, endpoint, getFailingSince } = await setUpEndpoint()
      const [failedId, succeededId] = getIds(await enqueueDeliveries(store, endpoint, 2, { leased: true }))
      await claimDeliveries(store, endpoint, { now: NOW + LEASE_MS })
      await store.completeAttempts([buildFailure({ id: failedId, lease_version: 1 }, null)])
      expect(await store.reader.getDelivery(failedId)).toMatchObject({
        status: 'pending',
        leased: 1,
        attempt_count: 0,
        attempts: { length: 1 },
      })
      expect(await getFailingSince()).toBeNull()

      await store.completeAttempts([
        buildSuccess({ id: succeededId, lease_version: 1 }),
        buildFailure({ id: succeededId, lease_version: 2 }, NOW),
      ])
      expect(await store.reader.getDelivery(succeededId)).toMatchObject({
        status: 'succeeded',
        attempts: { length: 2 },
      })
    })

    test('notifies once per failing period, even if several deliveries fail concurrently', async () => {
      const { store, endpoint, getFailingSince, listNotifications } = await setUpEndpoint()
      const deliveries = await enqueueDeliveries(store, endpoint, 6, { leased: true })
      await Promise.all(deliveries.map((delivery) => store.completeAttempts([buildFailure(delivery, null)])))
      expect(await listNotifications()).toHaveLength(1)
      await addCompletedDelivery(store, endpoint, 'succeeded')
      expect(await getFailingSince()).toBeNull()
      await addCompletedDelivery(store, endpoint, 'failed')
      expect(await listNotifications()).toHaveLength(2)
    })

    test('respects affectsHealth, and ignores an unknown delivery', async () => {
      const { store, endpoint, getFailingSince } = await setUpEndpoint()
      const delivery = await enqueueDelivery(store, endpoint, { leased: true })
      await store.completeAttempts([
        { ...buildFailure(delivery, null), affectsHealth: false },
        buildFailure({ id: generateId('dlv'), lease_version: 1 }, null),
      ])
      expect((await store.reader.getDelivery(delivery.id))?.status).toBe('failed')
      expect(await getFailingSince()).toBeNull()
    })

    test('stores 500 outcomes in one call', async () => {
      const { store, endpoint } = await setUpEndpoint()
      const deliveries = await enqueueDeliveries(store, endpoint, 500, { leased: true })
      await store.completeAttempts(
        deliveries.map((delivery, index) => buildFailure(delivery, index % 2 ? null : NOW)),
      )
      expect(await store.reader.countFailed(endpoint.id, {})).toBe(250)
    })

    test('returns a failing endpoint once when its outcomes need several transactions', async () => {
      const { store, endpoint } = await setUpEndpoint()
      const deliveries = await enqueueDeliveries(store, endpoint, 501, { leased: true })
      const outcomes = deliveries.map((delivery, index) => buildFailure(delivery, index < 500 ? NOW : null))
      expect(await store.completeAttempts(outcomes)).toEqual([
        { endpoint_id: endpoint.id, since: NOW, notified: 1 },
      ])
    })
  })

  describe('retryNow', () => {
    test('moves a delivery to the front, resets its attempt count and keeps its history', async () => {
      const { store, endpoint } = await setUpEndpoint()
      const failedDelivery = await addCompletedDelivery(store, endpoint, 'failed')
      const olderDelivery = await enqueueDelivery(store, endpoint, { createdAt: NOW - 500 })
      expect(await store.retryNow(failedDelivery, NOW, buildAuditRow())).toBeNull()
      expect((await claimDeliveries(store, endpoint)).deliveries).toMatchObject([
        { id: failedDelivery.id, attemptCount: 0, lease_version: 3 },
        { id: olderDelivery.id },
      ])
      expect((await store.reader.getDelivery(failedDelivery.id))?.attempts).toHaveLength(1)
      expect(await store.reader.countFailed(endpoint.id, {})).toBe(0)
      expect((await store.reader.listAudit({ limit: 9 })).rows).toHaveLength(1)
    })

    test('returns the reason for rejecting a retry', async () => {
      const { store, endpoint } = await setUpEndpoint()
      const retryDelivery = (delivery, now = NOW) => store.retryNow(delivery, now, buildAuditRow())
      const inFlightDelivery = await enqueueDelivery(store, endpoint, { leased: true })
      expect(await retryDelivery(inFlightDelivery)).toBe('attempt_in_progress')
      expect(await retryDelivery(await addCompletedDelivery(store, endpoint, 'succeeded'))).toBe(
        'already_succeeded',
      )
      expect(await retryDelivery({ ...inFlightDelivery, event_id: generateId('evt') })).toBe('not_found')
      expect(await retryDelivery({ ...inFlightDelivery, id: generateId('dlv') })).toBe('not_found')
      await setDisabled(store, endpoint, true)
      expect(await retryDelivery(inFlightDelivery, NOW + LEASE_MS)).toBe('endpoint_disabled')
      expect((await store.reader.listAudit({ limit: 9 })).rows).toEqual([])
    })
  })

  describe('failPendingBatch', () => {
    test('fails pending deliveries in batches, only if the endpoint is disabled or deleted', async () => {
      const { store, endpoint } = await setUpEndpoint()
      const otherEndpoint = await addEndpoint(store)
      const [inFlightDelivery] = await enqueueDeliveries(store, endpoint, 501, { leased: true })
      await enqueueDelivery(store, otherEndpoint)
      expect(await store.failPendingBatch(endpoint.id)).toBe(0)
      await setDisabled(store, endpoint, true)
      for (const expectedCount of [500, 1, 0])
        expect(await store.failPendingBatch(endpoint.id)).toBe(expectedCount)
      await store.completeAttempts([buildSuccess(inFlightDelivery)])
      expect(await store.reader.countFailed(endpoint.id, {})).toBe(500)
      await store.deleteEndpoint(otherEndpoint, NOW)
      expect(await store.failPendingBatch(otherEndpoint.id)).toBe(1)
    })
  })

  describe('disabling', () => {
    test('disableEndpoint acts once, only on an endpoint failing since failingBy, and cancels its jobs', async () => {
      const { store, endpoint, listNotifications } = await setUpEndpoint()
      const disableEndpoint = (failingBy: number) =>
        store.disableEndpoint({
          endpoint,
          reason: 'failing',
          failingBy,
          notificationId: generateId('ntf'),
          now: NOW + 7,
        })
      const job = buildJobRow(endpoint, 'replay')
      await store.createJob(job, 1)
      expect(await disableEndpoint(Number.MAX_SAFE_INTEGER)).toBe(false)
      await store.completeAttempts([
        buildFailure(await enqueueDelivery(store, endpoint, { leased: true }), NOW),
      ])
      expect(await disableEndpoint(NOW - 1)).toBe(false)

      expect((await Promise.all([NOW, NOW, NOW].map(disableEndpoint))).filter(Boolean)).toHaveLength(1)
      expect(await store.getEndpoint(endpoint.id)).toMatchObject({
        disabled_reason: 'failing',
        version: 2,
        updated_at: NOW + 7,
      })
      expect(await listNotifications()).toMatchObject([
        { type: 'endpoint.disabled', disabled_reason: 'failing' },
      ])
      expect(await store.getJob(job.id)).toMatchObject({ status: 'cancelled', finished_at: NOW + 7 })
    })

    test('listIdleFailingEndpoints returns only enabled, failing endpoints with no pending delivery', async () => {
      const { store, endpoint: idleEndpoint } = await setUpEndpoint()
      const [busyEndpoint, disabledEndpoint] = [
        await addEndpoint(store),
        await addEndpoint(store),
        await addEndpoint(store),
      ]
      for (const endpoint of [idleEndpoint, busyEndpoint, disabledEndpoint])
        await addCompletedDelivery(store, endpoint, 'failed')
      await enqueueDelivery(store, busyEndpoint)
      await setDisabled(store, disabledEndpoint, true)
      expect(await store.listIdleFailingEndpoints(NOW - 1)).toEqual([])
      expect(await store.listIdleFailingEndpoints(NOW)).toEqual([idleEndpoint])
      await store.clearFailing(idleEndpoint.id)
      expect(await store.listIdleFailingEndpoints(NOW)).toEqual([])
    })

    test('markNotificationRead keeps the first read_at, and checks the tenant', async () => {
      const { store, endpoint, listNotifications } = await setUpEndpoint()
      await addCompletedDelivery(store, endpoint, 'failed')
      const [{ id }] = await listNotifications()
      expect(await store.markNotificationRead(id, 'other', NOW)).toBeUndefined()
      expect((await store.markNotificationRead(id, 'acme', NOW + 1))?.read_at).toBe(NOW + 1)
      expect((await store.markNotificationRead(id, undefined, NOW + 2))?.read_at).toBe(NOW + 1)
    })
  })
})
