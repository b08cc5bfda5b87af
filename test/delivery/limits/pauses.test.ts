import { describe, expect, test } from 'vitest'
import { startNodes } from '../../cluster/nodes.ts'
import {
  getEventIds,
  HOUR,
  MINUTE,
  neverRespond,
  SECOND,
  startDeliveryFixture,
} from '../../support/delivery-fixture.ts'
import { createRange, publishEventBatch, waitUntilDrained } from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

const createThrottlingHandler =
  (status: number, retryAfter = '1800') =>
  ({ response }) =>
    void response.writeHead(status, { 'retry-after': retryAfter }).end()

/** Starts a fixture whose endpoint is paused, and whose receiver accepts every further request. */
async function startPausedFixture(engine, handler = createThrottlingHandler(429), endpoint = {}) {
  const fixture = await startDeliveryFixture(engine, handler, { endpoint })
  const rejectedDelivery = await fixture.publishAndWaitForAttempt()
  fixture.receiver.handler = () => 200
  return { ...fixture, rejectedDelivery }
}

describe.each(ENGINES)('on %s', (engine) => {
  test.for([429, 503])(
    'a %i with Retry-After pauses the endpoint for an hour at most, using no attempt',
    async (status) => {
      const { lacre, receiver, endpoint, advanceAndDispatch } = await startPausedFixture(
        engine,
        createThrottlingHandler(status, '86400'),
      )
      await publishEventBatch(lacre, createRange(10))
      await advanceAndDispatch(55 * MINUTE)
      expect(receiver.requests).toHaveLength(1)

      lacre.clock.advanceTime(5 * MINUTE + SECOND)
      await waitUntilDrained(lacre, endpoint)
      const { data } = await lacre.requestJson('GET', '/v1/deliveries?tenant=default')
      expect(data.map(({ attempt_count }) => attempt_count)).toEqual([...Array(10).fill(1), 2])
    },
  )

  test('a 503 without Retry-After does not pause the endpoint', async () => {
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(engine, () => 503)
    // Backoffs after this many rejections would exceed the test's timeout.
    for (let index = 0; index < 12; index++) await publishAndWaitForAttempt()
    expect((await lacre.requestJson('GET', '/v1/deliveries')).data).toHaveLength(12)
  })

  test('Retry now overrides the pause for that delivery alone', async () => {
    const { lacre, receiver, rejectedDelivery, advanceAndDispatch } = await startPausedFixture(engine)
    const eventIds = await publishEventBatch(lacre, createRange(5))
    for (const { id } of [await lacre.waitForDelivery(eventIds[3]), rejectedDelivery]) {
      await lacre.requestJson('POST', `/v1/deliveries/${id}/retry`)
      await lacre.waitForResource(`/v1/deliveries/${id}`, { status: 'succeeded' })
    }
    await advanceAndDispatch(MINUTE)
    expect(getEventIds(receiver.requests).slice(1)).toEqual([eventIds[3], rejectedDelivery.event_id])
  })

  test('Retry now sends the head of a paused ordered endpoint, and the rest waits', async () => {
    const fixture = await startPausedFixture(engine, undefined, { ordered: true })
    const { lacre, receiver, rejectedDelivery } = fixture
    await lacre.publishEvent()
    await lacre.requestJson('POST', `/v1/deliveries/${rejectedDelivery.id}/retry`)
    await lacre.waitForDelivery(rejectedDelivery.event_id, { status: 'succeeded' })
    await fixture.advanceAndDispatch(MINUTE)
    expect(receiver.requests).toHaveLength(2)
    lacre.clock.advanceTime(HOUR)
    await waitUntilDrained(lacre, fixture.endpoint)
  })

  test('a pause survives a restart, and ends when the URL changes', async () => {
    const { lacre, receiver, path } = await startPausedFixture(engine)
    const { id } = await lacre.publishEvent()
    await lacre.close()
    const restartedNode = await startLacre(engine, { ...lacre.data, clock: lacre.clock })
    await restartedNode.createEndpoint({ tenant: 'control', url: (await startReceiver()).url, ordered: true })
    const controlEvent = await restartedNode.publishEvent({ tenant: 'control' })
    await restartedNode.waitForDelivery(controlEvent.id, { status: 'succeeded' })
    expect(receiver.requests).toHaveLength(1)

    await restartedNode.requestJson('PATCH', path, { url: `${receiver.url}/new` })
    lacre.clock.advanceTime(10 * SECOND)
    await restartedNode.waitForDelivery(id, { status: 'succeeded' })
  })

  test('after requests time out together, only one is sent at a time', async () => {
    const { lacre, receiver, advanceAndDispatch } = await startDeliveryFixture(engine, neverRespond, {
      timeout: '120s',
      retrySchedule: '1h',
    })
    await publishEventBatch(lacre, createRange(16))
    await receiver.waitForRequests(16)
    for (let index = 0; index < 12; index++) await advanceAndDispatch(10 * SECOND)
    await lacre.waitForResource('/v1/deliveries?tenant=default', {
      data: Array(16).fill({ attempt_count: 1 }),
    })

    await publishEventBatch(lacre, createRange(10))
    await receiver.waitForRequests(17)
    await advanceAndDispatch(0)
    expect(receiver.requests).toHaveLength(17)
  })
})

test('a pause applies on every node, and Retry now overrides it from a node that does not deliver', async () => {
  const [firstNode, apiNode] = await startNodes({}, { role: 'api' })
  const receiver = await startReceiver(createThrottlingHandler(429))
  const endpoint = await apiNode.createEndpoint({ url: receiver.url })
  await apiNode.waitForDelivery((await firstNode.publishEvent()).id, { attempt_count: 1 })
  receiver.handler = () => 200
  await startLacre('PostgreSQL', { ...firstNode.data, clock: firstNode.clock })
  await firstNode.close()

  await apiNode.createEndpoint({ tenant: 'control', url: (await startReceiver()).url })
  const waitForControlDelivery = async () =>
    apiNode.waitForDelivery((await apiNode.publishEvent({ tenant: 'control' })).id, { status: 'succeeded' })
  await waitForControlDelivery()
  const [eventId] = await publishEventBatch(apiNode, createRange(5))
  await waitForControlDelivery()
  await apiNode.requestJson('POST', `/v1/deliveries/${(await apiNode.waitForDelivery(eventId)).id}/retry`)
  await apiNode.waitForDelivery(eventId, { status: 'succeeded' })
  expect(receiver.requests).toHaveLength(2)
  apiNode.clock.advanceTime(HOUR)
  await waitUntilDrained(apiNode, endpoint)
})
