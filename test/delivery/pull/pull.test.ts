import { describe, expect, test } from 'vitest'
import { verifyRequest } from '../../../src/sdk/index.ts'
import { ADMIN_KEY } from '../../support/api.ts'
import {
  ALL_TIME_RANGE,
  createRange,
  ENDPOINTS_PATH,
  expectProblem,
  getEndpointPath,
  getReceivedData,
  publishEventBatch,
} from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'

describe.each(ENGINES)('on %s, a pull endpoint', (engine) => {
  async function startPullFixture(settings = {}) {
    const lacre = await startLacre(engine)
    const endpoint = await lacre.createEndpoint({ kind: 'pull', ...settings })
    const pullDeliveries = async (body?: object, node = lacre) =>
      (await node.requestJson('POST', getEndpointPath(endpoint, 'pull'), body)).data
    const acknowledgeDeliveries = async (pulledDeliveries, node = lacre) =>
      (
        await node.requestJson('POST', getEndpointPath(endpoint, 'ack'), {
          delivery_ids: pulledDeliveries.map((delivery) => delivery.delivery_id),
        })
      ).acknowledged
    const startOtherNode = async () => (engine === 'SQLite' ? lacre : startLacre(engine, lacre.data))
    return { lacre, endpoint, pullDeliveries, acknowledgeDeliveries, startOtherNode }
  }

  test('returns each delivery once, oldest first and signed at pull time, and ack marks it succeeded', async () => {
    const { lacre, endpoint, pullDeliveries, acknowledgeDeliveries } = await startPullFixture({
      schemes: ['timestamped', 'standard'],
    })
    const ids = await publishEventBatch(lacre, createRange(3))
    const { secret } = await lacre.requestJson('POST', getEndpointPath(endpoint, 'rotate_secret'), {
      overlap_seconds: 0,
    })
    const pulledDeliveries = await pullDeliveries({ limit: 2 })
    expect(getReceivedData(pulledDeliveries)).toEqual([0, 1])
    expect(await verifyRequest(pulledDeliveries[0].body, pulledDeliveries[0].headers, secret)).toMatchObject({
      id: ids[0],
    })
    expect([getReceivedData(await pullDeliveries()), await pullDeliveries()]).toEqual([[2], []])

    expect([
      await acknowledgeDeliveries(pulledDeliveries),
      await acknowledgeDeliveries(pulledDeliveries),
    ]).toEqual([2, 2])
    await lacre.waitForDelivery(ids[0], {
      status: 'succeeded',
      attempt_count: 1,
      attempts: [{ error: null }],
    })
    await lacre.waitForDelivery(ids[2], { status: 'pending' })
  })

  test('counts the ack of a manually retried delivery only if it was pulled', async () => {
    const { lacre, pullDeliveries, acknowledgeDeliveries } = await startPullFixture({ retry_schedule: [] })
    const [pulledEventId, otherEventId] = await publishEventBatch(lacre, createRange(2))
    const [pulled] = await pullDeliveries({ limit: 1 })
    lacre.clock.advanceTime(60_000)
    await lacre.waitForDelivery(pulledEventId, { status: 'failed' })
    const neverPulled = { delivery_id: (await lacre.waitForDelivery(otherEventId, { status: 'pending' })).id }
    for (const { delivery_id } of [pulled, neverPulled, neverPulled])
      await lacre.requestJson('POST', `/v1/deliveries/${delivery_id}/retry`)

    expect([await acknowledgeDeliveries([neverPulled]), await acknowledgeDeliveries([pulled])]).toEqual([
      0, 1,
    ])
    await lacre.waitForDelivery(pulledEventId, { status: 'succeeded' })
    expect(await pullDeliveries()).toMatchObject([neverPulled])
    expect(await acknowledgeDeliveries([neverPulled])).toBe(1)
  })

  test('counts the ack of a delivery that was pulled before its endpoint was disabled', async () => {
    const { lacre, endpoint, pullDeliveries, acknowledgeDeliveries } = await startPullFixture()
    const [pulledEventId, otherEventId] = await publishEventBatch(lacre, createRange(2))
    const [pulled] = await pullDeliveries({ limit: 1 })
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { status: 'disabled' })
    const { id } = await lacre.waitForDelivery(otherEventId, { status: 'failed' })
    expect(await acknowledgeDeliveries([pulled, { delivery_id: id }])).toBe(1)
    await lacre.waitForDelivery(pulledEventId, { status: 'succeeded' })
  })

  test('records a timeout for a delivery that is unacknowledged after 60 s, and still accepts a late ack', async () => {
    const { lacre, endpoint, pullDeliveries, acknowledgeDeliveries } = await startPullFixture({
      retry_schedule: [0],
    })
    const ids = await publishEventBatch(lacre, createRange(2))
    const firstPull = await pullDeliveries()
    lacre.clock.advanceTime(45_000)
    expect(await pullDeliveries()).toEqual([])
    lacre.clock.advanceTime(15_000)
    for (const id of ids)
      await lacre.waitForDelivery(id, {
        status: 'pending',
        attempts: [{ error: 'timeout', error_reason: 'ack_timeout' }],
      })
    await acknowledgeDeliveries([firstPull[0]])
    await lacre.waitForDelivery(ids[0], {
      status: 'succeeded',
      attempts: [{ error: 'timeout' }, { error: null }],
    })

    expect(await pullDeliveries()).toMatchObject([
      { body: firstPull[1].body, headers: { 'X-Webhook-Attempt': '2' } },
    ])
    lacre.clock.advanceTime(60_000)
    await lacre.waitForDelivery(ids[1], { status: 'failed', attempt_count: 2 })
    await acknowledgeDeliveries([firstPull[1]])
    await lacre.waitForDelivery(ids[1], { status: 'succeeded' })
    expect(await lacre.requestJson('GET', getEndpointPath(endpoint))).toMatchObject({
      status: 'enabled',
      failing_since: null,
    })
  })

  test('wakes a long poll on any node, and distributes deliveries among consumers', async () => {
    const { lacre, pullDeliveries, acknowledgeDeliveries, startOtherNode } = await startPullFixture()
    const otherNode = await startOtherNode()
    expect(await pullDeliveries({ wait_seconds: 0.05 })).toEqual([])
    const longPoll = pullDeliveries({ wait_seconds: 50 }, otherNode)
    await lacre.publishEvent({ data: 'first' })
    expect(await acknowledgeDeliveries(await longPoll)).toBe(1)

    await publishEventBatch(lacre, createRange(60))
    const pulledBatches = await Promise.all(
      createRange(6).map((index) => pullDeliveries({ wait_seconds: 50 }, index % 2 ? otherNode : lacre)),
    )
    expect(getReceivedData(pulledBatches.flat()).sort((left, right) => left - right)).toEqual(createRange(60))
  })

  test('loses no delivery to a client that disconnected, and keeps its leases across a restart', async () => {
    const { lacre, endpoint, pullDeliveries, acknowledgeDeliveries } = await startPullFixture()
    const abortedPoll = fetch(lacre.url + getEndpointPath(endpoint, 'pull'), {
      method: 'POST',
      headers: { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'application/json' },
      body: '{"wait_seconds":50}',
      signal: AbortSignal.timeout(300),
    })
    await expect(abortedPoll).rejects.toThrow(/timeout/)
    await lacre.requestJson('GET', getEndpointPath(endpoint))
    const { id } = await lacre.publishEvent()
    const pulledDeliveries = await pullDeliveries({ wait_seconds: 10 })
    expect(pulledDeliveries).toMatchObject([{ headers: { 'X-Webhook-Attempt': '1' } }])

    await lacre.close()
    const restartedNode = await startLacre(engine, lacre.data)
    expect([
      await pullDeliveries({}, restartedNode),
      await acknowledgeDeliveries(pulledDeliveries, restartedNode),
    ]).toEqual([[], 1])
    await restartedNode.waitForDelivery(id, { status: 'succeeded', attempt_count: 1 })
  })

  test('that is ordered leases one delivery at a time, even after a manual retry', async () => {
    const { lacre, pullDeliveries, acknowledgeDeliveries } = await startPullFixture({
      ordered: true,
      retry_schedule: [],
    })
    const ids = await publishEventBatch(lacre, createRange(3))
    expect([getReceivedData(await pullDeliveries()), await pullDeliveries()]).toEqual([[0], []])
    lacre.clock.advanceTime(60_000)
    const failedDelivery = await lacre.waitForDelivery(ids[0], { status: 'failed' })
    const leasedDeliveries = await pullDeliveries()
    await lacre.requestJson('POST', `/v1/deliveries/${failedDelivery.id}/retry`)
    expect([getReceivedData(leasedDeliveries), await pullDeliveries()]).toEqual([[1], []])
    await acknowledgeDeliveries(leasedDeliveries)
    expect(getReceivedData(await pullDeliveries())).toEqual([0])
  })

  test('is replayed to in large batches, and returns a bounded number of bytes per pull', async () => {
    const { lacre, endpoint, pullDeliveries, acknowledgeDeliveries } = await startPullFixture({
      envelope: false,
    })
    await publishEventBatch(
      lacre,
      createRange(6).map(() => 'x'.repeat(1_000_000)),
    )
    expect([
      await acknowledgeDeliveries(await pullDeliveries()),
      await acknowledgeDeliveries(await pullDeliveries()),
    ]).toEqual([4, 2])
    await publishEventBatch(lacre, createRange(50))
    await acknowledgeDeliveries(await pullDeliveries({ limit: 50 }))
    const job = await lacre.requestJson('POST', getEndpointPath(endpoint, 'replay'), ALL_TIME_RANGE)
    await lacre.waitForResource(`/v1/jobs/${job.id}`, { status: 'done', queued: 56 })
  })

  test('acknowledges only its own pulled deliveries, and denies access to other tenants and viewers', async () => {
    const { lacre, endpoint, acknowledgeDeliveries } = await startPullFixture()
    const otherEndpoint = await lacre.createEndpoint({ kind: 'pull' })
    await lacre.publishEvent()
    const otherDeliveries = (await lacre.requestJson('POST', getEndpointPath(otherEndpoint, 'pull'))).data
    const [unpulledDelivery] = (await lacre.requestJson('GET', `/v1/deliveries?endpoint_id=${endpoint.id}`))
      .data
    expect(
      await acknowledgeDeliveries([
        ...otherDeliveries,
        { delivery_id: unpulledDelivery.id },
        { delivery_id: 'nonsense' },
      ]),
    ).toBe(0)
    for (const [role, tenant, status] of [
      ['manager', 'other', 404],
      ['viewer', 'default', 403],
    ]) {
      const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role, tenant })
      expect(
        (await lacre.authenticateWith(key).sendRequest('POST', getEndpointPath(endpoint, 'pull'))).status,
      ).toBe(status)
    }
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { status: 'disabled' })
    expect((await lacre.sendRequest('POST', getEndpointPath(endpoint, 'pull'))).body.code).toBe(
      'endpoint_disabled',
    )
  })
})

test("push and pull endpoints reject each other's settings and operations", async () => {
  const lacre = await startLacre('SQLite')
  const url = 'http://127.0.0.1:1'
  await expectProblem(
    lacre.sendRequest('POST', ENDPOINTS_PATH, { kind: 'pull', url }),
    'url',
    /pull endpoint/,
  )
  await expectProblem(
    lacre.sendRequest('POST', ENDPOINTS_PATH, { kind: 'pull', rate_limit: 1 }),
    'rate_limit',
    /pull endpoint/,
  )
  await expectProblem(lacre.sendRequest('POST', ENDPOINTS_PATH, {}), 'url', /required/)
  for (const [settings, operation] of [
    [{ url }, 'pull'],
    [{ kind: 'pull' }, 'test'],
  ] as const)
    expect(
      (await lacre.sendRequest('POST', getEndpointPath(await lacre.createEndpoint(settings), operation))).body
        .code,
    ).toBe('wrong_endpoint_kind')
})
