import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { DAY, MINUTE, SECOND } from '../../src/lib/clock.ts'
import { publish } from '../../src/outbox.ts'
import { constructEvent } from '../../src/sdk/index.ts'
import { connectClient } from '../publish/outbox/application.ts'
import { startReceiver } from '../support/receiver.ts'
import { getReceivedIds, startNodes } from './nodes.ts'

const createEvents = (index: number) => Array.from({ length: index }, (_, data) => ({ type: 'a', data }))
const waitUntilDrained = (node) => node.waitForResource('/v1/deliveries?status=pending', { data: [] })

test('while all nodes are healthy, each attempt is made once, retries included', async () => {
  const nodes = await startNodes(...['A', 'B', 'C'].map((brand) => ({ brand, retrySchedule: '50ms' })))
  const receiver = await startReceiver(({ headers }) => (headers['x-webhook-attempt'] === '1' ? 500 : 200))
  for (const path of ['/1', '/2']) await nodes[0].createEndpoint({ url: receiver.url + path })
  const receipts = (
    await Promise.all(nodes.map((node) => node.embedded.publishBatch(createEvents(100))))
  ).flat()
  await waitUntilDrained(nodes[0])

  const actualAttempts = receiver.requests.map(
    ({ path, headers }) => `${headers['x-webhook-id']}${path}#${headers['x-webhook-attempt']}`,
  )
  const expectedAttempts = receipts.flatMap(({ id }) =>
    ['/1#1', '/1#2', '/2#1', '/2#2'].map((suffix) => id + suffix),
  )
  expect(actualAttempts.sort()).toEqual(expectedAttempts.sort())
  expect(new Set(receiver.requests.map(({ headers }) => headers['user-agent'])).size).toBe(3)
})

test('one idempotency key, sent to all nodes concurrently, creates one event', async () => {
  const nodes = await startNodes({}, {}, {})
  for (let round = 0; round < 20; round++) {
    const receipts = await Promise.all(
      nodes.map((node) => node.publishEvent({ idempotency_key: `key-${round}` })),
    )
    expect(new Set(receipts.map(({ id }) => id)).size).toBe(1)
  }
  expect((await nodes[0].requestJson('GET', '/v1/events')).data).toHaveLength(20)
})

test.each([
  [{ ordered: true }, 1],
  [{ max_concurrency: 2 }, 2],
])('%j is enforced across all nodes', async (settings, limit) => {
  const nodes = await startNodes({}, {}, {})
  let concurrency = 0
  let maxConcurrency = 0
  const receiver = await startReceiver(async () => {
    maxConcurrency = Math.max(maxConcurrency, ++concurrency)
    await publishing
    await setImmediate()
    concurrency--
    return 200
  })
  await nodes[0].createEndpoint({ url: receiver.url, ...settings })
  const ids: string[] = []
  const publishing = (async () => {
    for (let index = 0; index < 45; index++) ids.push((await nodes[index % 3].publishEvent()).id)
  })()
  await receiver.waitForRequests(45)

  expect(maxConcurrency).toBe(limit)
  if (limit === 1) expect(getReceivedIds(receiver)).toEqual(ids)
  else expect(getReceivedIds(receiver).sort()).toEqual(ids.sort())
})

test('a tenant is notified once that an endpoint is failing, and once that it is disabled', async () => {
  const nodes = await startNodes(...Array(3).fill({ retrySchedule: 'none' }))
  const receiver = await startReceiver(() => 500)
  const { id } = await nodes[0].createEndpoint({ url: receiver.url })
  await Promise.all(nodes.map((node) => node.embedded.publishBatch(createEvents(10))))
  await waitUntilDrained(nodes[0])
  nodes[0].clock.advanceTime(5 * DAY + MINUTE)
  await nodes[1].waitForResource(`/v1/webhook_endpoints/${id}`, { status: 'disabled' })

  await Promise.all(nodes.slice(1).map((node) => node.close()))
  const { data } = await nodes[0].requestJson('GET', '/v1/notifications')
  expect(data).toMatchObject([{ type: 'endpoint.disabled' }, { type: 'endpoint.failing' }])
})

test('a replay runs once, on one node', async () => {
  const nodes = await startNodes({}, {}, {})
  const receiver = await startReceiver()
  const receipts = await nodes[0].embedded.publishBatch(createEvents(600))
  const { id } = await nodes[1].createEndpoint({ url: receiver.url })
  const job = await nodes[2].requestJson('POST', `/v1/webhook_endpoints/${id}/replay`, {
    since: '2020-01-01T00:00:00Z',
  })
  await nodes[0].waitForResource(`/v1/jobs/${job.id}`, { status: 'done' })
  await waitUntilDrained(nodes[0])
  expect(getReceivedIds(receiver).sort()).toEqual(receipts.map(({ id }) => id))
})

test('the next publish on another node sees an endpoint created, changed, disabled or deleted', async () => {
  const [firstNode, secondNode] = await startNodes({}, {})
  const receiver = await startReceiver()
  const publishAndCountDeliveries = async () => (await secondNode.publishEvent()).deliveries
  for (let round = 0; round < 5; round++) {
    expect(await publishAndCountDeliveries()).toBe(0)
    const path = `/v1/webhook_endpoints/${(await firstNode.createEndpoint({ url: receiver.url })).id}`
    expect(await publishAndCountDeliveries()).toBe(1)
    for (const [change, expectedCount] of [
      [{ event_types: ['other'] }, 0],
      [{ event_types: null }, 1],
      [{ status: 'disabled' }, 0],
      [{ status: 'enabled' }, 1],
    ] as const) {
      await firstNode.requestJson('PATCH', path, change)
      expect(await publishAndCountDeliveries()).toBe(expectedCount)
    }
    await firstNode.requestJson('DELETE', path)
  }
})

test('a retry on another node uses the new URL, and only the new secret, a second after the change', async () => {
  const [apiNode, deliveryNode] = await startNodes({ role: 'api' }, { role: 'delivery' })
  const receiver = await startReceiver(() => 500)
  const endpoint = await apiNode.createEndpoint({ url: receiver.url })
  const path = `/v1/webhook_endpoints/${endpoint.id}`
  const delivery = await apiNode.waitForDelivery((await apiNode.publishEvent()).id, { attempt_count: 1 })

  const { secret } = await apiNode.requestJson('POST', `${path}/rotate_secret`, { overlap_seconds: 0 })
  await apiNode.requestJson('PATCH', path, { url: `${receiver.url}/moved` })
  deliveryNode.clock.advanceTime(SECOND)
  await apiNode.requestJson('POST', `/v1/deliveries/${delivery.id}/retry`)
  const [, retryRequest] = await receiver.waitForRequests(2)
  const verifySignature = (key: string) =>
    constructEvent(retryRequest.bytes, retryRequest.headers['lacre-signature'], key)
  expect(retryRequest.path).toBe('/moved')
  await verifySignature(secret)
  await expect(verifySignature(endpoint.secret)).rejects.toMatchObject({ reason: 'no_matching_signature' })
})

test('a key revoked on one node is rejected on another a second later, even if that node was suspended', async () => {
  let suspendedMs = 0
  const [firstNode] = await startNodes({})
  // Monotonic time advances but no timer fires, as in a process that has just been resumed.
  const clock = { ...firstNode.clock, monotonic: () => firstNode.clock.monotonic() + suspendedMs }
  const [secondNode] = await startNodes({ ...firstNode.data, clock })
  for (let round = 0; round < 5; round++) {
    const { id, key } = await firstNode.requestJson('POST', '/v1/api_keys', { role: 'admin' })
    await secondNode.authenticateWith(key).requestJson('GET', '/v1/events')
    await firstNode.requestJson('DELETE', `/v1/api_keys/${id}`)
    suspendedMs += SECOND
    expect((await secondNode.authenticateWith(key).sendRequest('GET', '/v1/events')).status).toBe(401)
  }
})

test('an API-only node sends nothing, and a delivery-only node serves no API', async () => {
  const [apiNode] = await startNodes({ role: 'api', brand: 'Api' })
  const receiver = await startReceiver()
  await apiNode.createEndpoint({ url: receiver.url })
  const firstEvent = await apiNode.publishEvent()
  const secondEvent = await publish(
    { type: 'a', data: 1 },
    { transaction: await connectClient(apiNode.data.databaseUrl) },
  )
  apiNode.clock.advanceTime(MINUTE)
  expect((await apiNode.sendRequest('GET', '/readyz')).status).toBe(200)

  const [deliveryNode] = await startNodes({
    ...apiNode.data,
    clock: apiNode.clock,
    role: 'delivery',
    brand: 'Worker',
  })
  const thirdEvent = await apiNode.publishEvent()
  const requests = await receiver.waitForRequests(3)
  expect(getReceivedIds(receiver).sort()).toEqual([firstEvent.id, secondEvent.id, thirdEvent.id].sort())
  for (const { headers } of requests) expect(headers['user-agent']).toMatch(/^Worker-/)
  expect((await deliveryNode.sendRequest('POST', '/v1/events', { type: 'a', data: 1 })).status).toBe(404)
  expect((await deliveryNode.sendRequest('GET', '/readyz')).status).toBe(200)
})

test('a long poll on one node receives an event that is published on another', async () => {
  const [firstNode, secondNode] = await startNodes({ role: 'api' }, { role: 'api' })
  const endpoint = await firstNode.createEndpoint({ kind: 'pull' })
  const longPoll = firstNode.requestJson('POST', `/v1/webhook_endpoints/${endpoint.id}/pull`, {
    wait_seconds: 20,
  })
  const { id } = await secondNode.publishEvent()
  expect((await longPoll).data).toMatchObject([{ body: expect.stringContaining(id) }])
})
