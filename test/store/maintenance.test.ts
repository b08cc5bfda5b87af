import { describe, expect, test } from 'vitest'
import { splitIntoChunks } from '../../src/lib/collections.ts'
import type { JobRow } from '../../src/store/schema/tables.ts'
import type { Store } from '../../src/store/store.ts'
import { describeEachEngine } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAuditRow,
  buildEndpointRow,
  buildEvent,
  buildFailure,
  buildJobRow,
  buildKeyRow,
  buildSuccess,
  claimDeliveries,
  commitEvents,
  enqueueDelivery,
  generateId,
  getIds,
  NOW,
  setDisabled,
} from './fixtures.ts'

const JOB_TIME = NOW + 5000

function runJobStep(store: Store, job: JobRow, size: number, waitForDeliveryId: string | null = null) {
  return store.advanceJob(job, {
    deliveryIds: Array.from({ length: size }, () => generateId('dlv', JOB_TIME)),
    size,
    waitForDeliveryId,
    now: JOB_TIME,
  })
}

async function runJobToEnd(store: Store, job: JobRow) {
  await store.createJob(job, 9)
  while (await runJobStep(store, job, 50));
  return store.getJob(job.id)
}

async function pruneAllEvents(store: Store, cutoffTime: number) {
  let batchCount = 0
  for (let afterId = await store.pruneEvents(cutoffTime, ''); afterId !== null; batchCount++)
    afterId = await store.pruneEvents(cutoffTime, afterId)
  return batchCount
}

describeEachEngine((engine) => {
  describe('jobs', () => {
    test('concurrent calls of createJob respect maxRunningJobs', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      await Promise.all(Array.from({ length: 8 }, () => store.listRunningJobs()))
      await Promise.all(Array.from({ length: 8 }, () => store.createJob(buildJobRow(endpoint, 'replay'), 2)))
      const runningJobs = await store.listRunningJobs()
      expect(runningJobs).toHaveLength(2)
      await store.cancelJob(runningJobs[0].id, NOW)
      expect(await runJobStep(store, runningJobs[0], 5)).toBeNull()
      expect(await store.createJob(buildJobRow(endpoint, 'replay'), 2)).toBe(true)
    })

    test('recover retries the failed deliveries of its endpoint in its half-open range', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      const failedDeliveries = []
      for (const createdAt of [NOW - 1, NOW, NOW + 9, NOW + 10])
        failedDeliveries.push(await addCompletedDelivery(store, endpoint, 'failed', { createdAt }))
      await addCompletedDelivery(store, endpoint, 'succeeded')
      await addCompletedDelivery(store, await addEndpoint(store), 'failed')
      const range = { since: NOW, until: NOW + 10 }

      expect(await store.reader.countFailed(endpoint.id, range)).toBe(2)
      expect(await runJobToEnd(store, buildJobRow(endpoint, 'recover', range))).toMatchObject({
        status: 'done',
        total: 2,
        processed: 2,
        queued: 2,
        finished_at: JOB_TIME,
      })
      expect(getIds((await claimDeliveries(store, endpoint, { now: JOB_TIME })).deliveries)).toEqual(
        getIds(failedDeliveries.slice(1, 3)),
      )
    })

    test('replay queues the matching events of its tenant, under their own ids', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store, 'acme', { event_types: ['deal.*'], filter: { 'data.n': 1 } })
      const matchingEvent = buildEvent([])
      const nonMatchingOptions = [
        { type: 'task.done' },
        { data: '{"n":2}' },
        { tenant: 'other' },
        { createdAt: NOW - 1 },
        { createdAt: NOW + 1000 },
      ]
      await commitEvents(store, {
        events: [matchingEvent, ...nonMatchingOptions.map((options) => buildEvent([], options))],
      })

      expect(await runJobToEnd(store, buildJobRow(endpoint, 'replay', { since: NOW }))).toMatchObject({
        status: 'done',
        processed: 3,
        queued: 1,
      })
      expect((await claimDeliveries(store, endpoint, { now: JOB_TIME })).deliveries).toMatchObject([
        { message: { id: matchingEvent.id } },
      ])
    })

    test('only_missing skips events with a succeeded or pending delivery to the endpoint', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      await addCompletedDelivery(store, endpoint, 'succeeded')
      await enqueueDelivery(store, endpoint, { leased: true })
      const missingDeliveries = [
        await addCompletedDelivery(store, endpoint, 'failed'),
        await addCompletedDelivery(store, await addEndpoint(store), 'succeeded'),
      ]
      await runJobToEnd(store, buildJobRow(endpoint, 'replay', { only_missing: 1 }))
      const { deliveries } = await claimDeliveries(store, endpoint, { now: JOB_TIME })
      expect(deliveries.map(({ message }) => message.id)).toEqual(
        missingDeliveries.map(({ event_id }) => event_id),
      )
    })

    test('a job waits for its endpoint, preserves order, and queues nothing twice in concurrent steps', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store, 'acme', { ordered: true })
      const events = Array.from({ length: 9 }, () => buildEvent([]))
      await commitEvents(store, { events })
      const job = buildJobRow(endpoint, 'replay')
      await store.createJob(job, 1)
      const [firstId] = await runJobStep(store, job, 2)
      expect(await runJobStep(store, job, 2, firstId)).toBeNull()

      const sentEventIds: string[] = []
      for (let iteration = 0; iteration < 12; iteration++) {
        await Promise.all([runJobStep(store, job, 2), runJobStep(store, job, 2)])
        const { deliveries } = await claimDeliveries(store, endpoint, { ordered: true, now: JOB_TIME })
        sentEventIds.push(...deliveries.map(({ message }) => message.id))
        await store.completeAttempts(deliveries.map((delivery) => buildSuccess(delivery)))
      }
      expect(sentEventIds).toEqual(getIds(events))
      expect((await store.getJob(job.id))?.status).toBe('done')
    })

    test('a job for a disabled endpoint queues nothing', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      await addCompletedDelivery(store, endpoint, 'failed')
      await setDisabled(store, endpoint, true)
      expect(await runJobToEnd(store, buildJobRow(endpoint, 'recover'))).toMatchObject({
        status: 'cancelled',
        queued: 0,
      })
    })
  })

  describe('pruning', () => {
    test('deletes old events with their history, unless a delivery is pending or recent', async () => {
      const database = await engine.createDatabase()
      const store = await database.openStore()
      const endpoint = await addEndpoint(store)
      const replayedDelivery = await addCompletedDelivery(store, endpoint, 'failed', { createdAt: NOW - 9 })
      await runJobToEnd(store, buildJobRow(endpoint, 'replay'))
      await store.completeAttempts(
        (await claimDeliveries(store, endpoint, { now: JOB_TIME })).deliveries.map((delivery) =>
          buildSuccess(delivery),
        ),
      )
      const pendingDelivery = await enqueueDelivery(store, endpoint, { createdAt: NOW - 8 })
      await addCompletedDelivery(store, endpoint, 'succeeded', { createdAt: NOW - 1, idempotency_key: 'k' })
      await addCompletedDelivery(store, endpoint, 'failed', { createdAt: NOW - 1 })
      await commitEvents(store, {
        events: Array.from({ length: 300 }, () => buildEvent([], { createdAt: NOW - 5 })),
      })
      const recentDelivery = await addCompletedDelivery(store, endpoint, 'succeeded')

      expect(await pruneAllEvents(store, NOW)).toBe(2)
      const expectedEventIds = [recentDelivery, pendingDelivery, replayedDelivery].map(
        ({ event_id }) => event_id,
      )
      expect(getIds((await store.reader.listEvents({ limit: 9 })).rows)).toEqual(expectedEventIds)
      expect((await store.reader.listDeliveries({ limit: 9 })).rows).toHaveLength(4)
      expect(await database.runSql('SELECT delivery_id FROM attempts')).toHaveLength(3)
      expect(await store.findEventsByKeys('acme', [{ key: 'k', size: 7 }])).toEqual([])
    })

    test('limits the batch size when events have a large fan-out', async () => {
      const store = await engine.createStore()
      const endpoints = Array.from({ length: 100 }, () => buildEndpointRow())
      const events = Array.from({ length: 50 }, () => buildEvent(endpoints, { leased: true }))
      await commitEvents(store, { events })
      const deliveryIds = getIds(events.flatMap((event) => event.deliveries))
      for (const ids of splitIntoChunks(deliveryIds, 500))
        await store.completeAttempts(ids.map((id) => buildSuccess({ id, lease_version: 1 })))
      expect(await pruneAllEvents(store, NOW + 1)).toBeGreaterThan(2)
      expect(await store.reader.countEvents('acme', {})).toBe(0)
    })

    test('deletes old records and keeps those in use', async () => {
      const database = await engine.createDatabase()
      const store = await database.openStore()
      const [endpoint, deletedEndpoint] = [await addEndpoint(store), await addEndpoint(store)]
      await addCompletedDelivery(store, endpoint, 'failed')
      const inFlightDelivery = await enqueueDelivery(store, deletedEndpoint, { leased: true })
      await store.deleteEndpoint(deletedEndpoint, NOW)
      await store.completeAttempts([buildFailure(inFlightDelivery, null)])
      await store.createJob(
        buildJobRow(endpoint, 'replay', { status: 'done', finished_at: NOW }),
        9,
        buildAuditRow({ id: generateId('aud', NOW - 1) }),
      )
      await store.createJob(buildJobRow(endpoint, 'replay'), 9, buildAuditRow())
      for (const expires_at of [NOW, null]) await store.createKey(buildKeyRow({ expires_at }), NOW)
      for (const until of [NOW, JOB_TIME])
        await store.acquireLocks([`${until}`], { owner: 'one', now: NOW, until })
      const countFields = { tenant: '', endpoint_id: '', succeeded: 1, failed: 0, duration_ms: 0 }
      await store.addAttemptCounts([
        { ...countFields, width: 60, start: NOW - 1 },
        { ...countFields, width: 3600, start: NOW - 1 },
      ])

      const pruneRecords = () =>
        store.pruneRecords({ cutoffTime: NOW + 1, auditCutoffTime: NOW, attemptCountCutoffs: [[60, NOW]] })
      expect([await pruneRecords(), await pruneRecords()]).toEqual([true, false])
      expect(await database.runSql('SELECT id FROM notifications')).toEqual([])
      for (const table of ['audit', 'jobs', 'api_keys', 'node_locks', 'attempt_counts', 'failing_endpoints'])
        expect(await database.runSql(`SELECT * FROM ${table}`), table).toHaveLength(1)
      expect(await store.listRunningJobs()).toHaveLength(1)
      expect((await store.getEndpoint(endpoint.id))?.failing_since).toBe(NOW)
    })
  })
})
