import pg from 'pg'
import { describe, expect, onTestFinished, test } from 'vitest'
import {
  ALL_TIME_RANGE,
  createLatch,
  createRange,
  getEndpointPath,
  getReceivedData,
  publishEventBatch,
  waitUntilDrained,
} from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

const retryDelivery = async (lacre, eventId) =>
  lacre.requestJson('POST', `/v1/deliveries/${(await lacre.waitForDelivery(eventId)).id}/retry`)

describe.each(ENGINES)('on %s, an ordered endpoint', (engine) => {
  async function startOrderedFixture(settings = {}) {
    const lacre = await startLacre(engine)
    const rejectedValues = new Set()
    const receiver = await startReceiver(({ body }) =>
      rejectedValues.has(JSON.parse(body).data) ? 500 : 200,
    )
    const endpoint = await lacre.createEndpoint({ url: receiver.url, ordered: true, ...settings })
    const waitForSentValues = async () => {
      await waitUntilDrained(lacre, endpoint)
      return getReceivedData(receiver.requests)
    }
    return { lacre, receiver, endpoint, rejectedValues, waitForSentValues }
  }

  test('orders by acceptance time, not by timestamp, and continues after a delivery fails', async () => {
    const { lacre, rejectedValues, waitForSentValues } = await startOrderedFixture({
      retry_schedule: [0.05, 0.05],
    })
    rejectedValues.add(1)
    for (const data of createRange(4))
      await lacre.publishEvent({ data, timestamp: `202${5 - data}-01-01T00:00:00Z` })
    expect(await waitForSentValues()).toEqual([0, 1, 1, 1, 2, 3])
  })

  test('blocks on its head until a manual retry; a manual retry of a later delivery does not reorder it', async () => {
    const { lacre, rejectedValues, waitForSentValues } = await startOrderedFixture()
    rejectedValues.add(0)
    const ids = await publishEventBatch(lacre, createRange(3))
    await lacre.waitForDelivery(ids[0], { attempt_count: 1 })
    await retryDelivery(lacre, ids[2])
    await lacre.waitForDelivery(ids[1], { status: 'pending', attempt_count: 0 })
    rejectedValues.clear()
    await retryDelivery(lacre, ids[0])
    expect(await waitForSentValues()).toEqual([0, 0, 1, 2])
  })

  test('sends a manually retried failed delivery next, after the in-flight attempt has ended', async () => {
    const { lacre, receiver, rejectedValues, waitForSentValues } = await startOrderedFixture({
      retry_schedule: [],
    })
    rejectedValues.add(0)
    const { id } = await lacre.publishEvent({ data: 0 })
    await lacre.waitForDelivery(id, { status: 'failed' })
    const latch = createLatch()
    receiver.handler = () => latch.status
    await publishEventBatch(lacre, [1, 2])
    await receiver.waitForRequests(2)
    await retryDelivery(lacre, id)
    await lacre.waitForDelivery(id, { status: 'pending' })
    expect(receiver.requests).toHaveLength(2)
    latch.open()
    expect(await waitForSentValues()).toEqual([0, 1, 0, 2])
  })

  test.each(['recover', 'replay'])(
    'receives a %s job in order, interleaved with live events',
    async (kind) => {
      const { lacre, receiver, endpoint, waitForSentValues } = await startOrderedFixture({
        retry_schedule: [],
      })
      receiver.handler = () => 500
      await publishEventBatch(lacre, createRange(30))
      await waitForSentValues()
      receiver.requests.length = 0
      const latch = createLatch()
      receiver.handler = () => latch.status
      const job = await lacre.requestJson('POST', getEndpointPath(endpoint, kind), ALL_TIME_RANGE)
      await receiver.waitForRequests()
      await publishEventBatch(lacre, [100, 101])
      latch.open()

      await lacre.waitForResource(`/v1/jobs/${job.id}`, { status: 'done' })
      const sentValues = await waitForSentValues()
      expect(sentValues.filter((value) => value < 100)).toEqual(createRange(30))
      expect(sentValues.slice(0, 10).filter((value) => value >= 100)).toEqual([100, 101])
    },
  )

  test('sends its backlog first when ordering is enabled, and unblocks the queue when it is disabled', async () => {
    const { lacre, receiver, endpoint, rejectedValues, waitForSentValues } = await startOrderedFixture({
      ordered: false,
    })
    for (const value of createRange(5)) rejectedValues.add(value)
    for (const id of await publishEventBatch(lacre, createRange(5)))
      await lacre.waitForDelivery(id, { attempt_count: 1 })
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { ordered: true })
    await publishEventBatch(lacre, createRange(5, 5))
    rejectedValues.clear()
    lacre.clock.advanceTime(66_000)
    expect((await waitForSentValues()).slice(5)).toEqual(createRange(10))

    rejectedValues.add(10)
    const [headId, ...queuedIds] = await publishEventBatch(lacre, [10, 11, 12])
    await lacre.waitForDelivery(headId, { attempt_count: 1 })
    expect(receiver.requests).toHaveLength(16)
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { ordered: false })
    for (const id of queuedIds) await lacre.waitForDelivery(id, { status: 'succeeded' })
    await lacre.waitForDelivery(headId, { status: 'pending', attempt_count: 1 })
  })
})

test('a started delivery stays at the head of the queue when an earlier one from another node commits late', async () => {
  const lacre = await startLacre('PostgreSQL')
  const otherNode = await startLacre('PostgreSQL', { ...lacre.data, role: 'api' })
  const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200))
  const endpoint = await lacre.createEndpoint({ url: receiver.url, ordered: true })
  const database = new pg.Client(lacre.data.databaseUrl)
  await database.connect()
  onTestFinished(() => database.end())
  // Blocks a commit after its delivery has been assigned a queue position.
  await database.query(`
    CREATE FUNCTION block_commit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(6); RETURN NULL; END';
    CREATE TRIGGER block_commit AFTER INSERT ON lacre.pending_deliveries FOR EACH ROW WHEN (NEW.event_type = 'late') EXECUTE FUNCTION block_commit();
    SELECT pg_advisory_lock(6)`)
  const latePublish = otherNode.publishEvent({ type: 'late', data: 'late' })
  const lockWaitersSql = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 6 AND NOT granted"
  await expect.poll(async () => (await database.query(lockWaitersSql)).rowCount).toBe(1)

  const { id } = await lacre.publishEvent({ data: 'started' })
  await lacre.waitForDelivery(id, { attempt_count: 1 })
  await database.query('SELECT pg_advisory_unlock(6)')
  await latePublish
  await retryDelivery(lacre, id)
  await waitUntilDrained(lacre, endpoint)
  expect(getReceivedData(receiver.requests)).toEqual(['started', 'started', 'late'])
})
