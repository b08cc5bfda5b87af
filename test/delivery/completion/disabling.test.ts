import { describe, expect, test } from 'vitest'
import {
  DAY,
  getEventIds,
  HOUR,
  MINUTE,
  neverRespond,
  startDeliveryFixture,
} from '../../support/delivery-fixture.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'

const NO_RETRIES = { retrySchedule: 'none' }
const ENABLED = { status: 'enabled', disabled_reason: null }
const DISABLED = { status: 'disabled', disabled_reason: 'failing' }

async function listNotificationTypes(lacre) {
  const { data } = await lacre.requestJson('GET', '/v1/notifications?tenant=default')
  return data.map(({ type }) => type).reverse()
}

describe.each(ENGINES)('on %s', (engine) => {
  test('maintenance disables an idle endpoint five days after its first failure, and not before', async () => {
    const { lacre, endpoint, path, publishAndWaitForAttempt, advanceAndDispatch } =
      await startDeliveryFixture(engine, () => 500, NO_RETRIES)
    const firstDelivery = await publishAndWaitForAttempt()
    await advanceAndDispatch(2 * DAY)
    await publishAndWaitForAttempt()
    await advanceAndDispatch(3 * DAY - HOUR)
    const failing_since = firstDelivery.attempts[0].started_at
    expect(await lacre.requestJson('GET', path)).toMatchObject({ ...ENABLED, failing_since })

    lacre.clock.advanceTime(HOUR + MINUTE)
    await lacre.waitForResource(path, DISABLED)
    await advanceAndDispatch(DAY)
    expect((await lacre.requestJson('GET', '/v1/notifications?tenant=default')).data).toMatchObject([
      { type: 'endpoint.disabled', endpoint_id: endpoint.id, read_at: null },
      { type: 'endpoint.failing', endpoint_id: endpoint.id, read_at: null },
    ])
  })

  test('an endpoint with pending deliveries is disabled at its next failed attempt, and they fail', async () => {
    const fixture = await startDeliveryFixture(engine, () => 500, { retrySchedule: '7d,7d' })
    const { lacre, path, publishAndWaitForAttempt, advanceToNextAttempt, advanceAndDispatch } = fixture
    const firstDelivery = await publishAndWaitForAttempt()
    await advanceAndDispatch(6 * DAY)
    expect(await lacre.requestJson('GET', path)).toMatchObject(ENABLED)

    await advanceToNextAttempt(firstDelivery)
    await lacre.waitForResource(path, DISABLED)
    await lacre.waitForDelivery(firstDelivery.event_id, {
      status: 'failed',
      next_attempt_at: null,
      attempt_count: 2,
    })
  })

  test('downtime of the server disables no endpoint', async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(engine, () => 500)
    const { event_id } = await publishAndWaitForAttempt()
    await lacre.close()
    receiver.handler = () => 200
    lacre.clock.advanceTime(6 * DAY)

    const restartedNode = await startLacre(engine, { ...lacre.data, clock: lacre.clock })
    await restartedNode.waitForDelivery(event_id, { status: 'succeeded' })
    expect(await restartedNode.requestJson('GET', path)).toMatchObject({ ...ENABLED, failing_since: null })
  })

  test.for([
    ['a successful delivery', ({ publishAndWaitForAttempt }) => publishAndWaitForAttempt()],
    ['a successful test request', ({ lacre, path }) => lacre.requestJson('POST', `${path}/test`)],
    [
      'a change of URL',
      ({ lacre, path, receiver }) => lacre.requestJson('PATCH', path, { url: `${receiver.url}/new` }),
    ],
  ])('%s clears failing_since', async ([, clearFailingState]) => {
    const fixture = await startDeliveryFixture(engine, () => 500, NO_RETRIES)
    await fixture.publishAndWaitForAttempt()
    fixture.receiver.handler = () => 200
    await clearFailingState(fixture)
    await fixture.advanceAndDispatch(6 * DAY)
    expect(await fixture.lacre.requestJson('GET', fixture.path)).toMatchObject({
      ...ENABLED,
      failing_since: null,
    })
  })

  test('other updates, a rotation and a failed test request do not clear failing_since', async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      () => 500,
      NO_RETRIES,
    )
    await publishAndWaitForAttempt()
    await lacre.requestJson('PATCH', path, { description: 'new', url: receiver.url })
    await lacre.requestJson('POST', `${path}/rotate_secret`)
    await lacre.requestJson('POST', `${path}/test`)
    lacre.clock.advanceTime(5 * DAY + MINUTE)
    await lacre.waitForResource(path, DISABLED)
  })

  test('a re-enabled endpoint stays enabled when maintenance runs', async () => {
    const { lacre, path, publishAndWaitForAttempt, advanceAndDispatch } = await startDeliveryFixture(
      engine,
      () => 500,
      NO_RETRIES,
    )
    await publishAndWaitForAttempt()
    lacre.clock.advanceTime(5 * DAY + MINUTE)
    await lacre.waitForResource(path, DISABLED)
    await lacre.requestJson('PATCH', path, { status: 'enabled' })
    await advanceAndDispatch(6 * DAY)
    await publishAndWaitForAttempt()
    expect(await lacre.requestJson('GET', path)).toMatchObject(ENABLED)
  })

  test('an idle endpoint that never failed stays enabled', async () => {
    const { lacre, path, advanceAndDispatch } = await startDeliveryFixture(engine)
    await advanceAndDispatch(20 * DAY)
    expect(await lacre.requestJson('GET', path)).toMatchObject(ENABLED)
  })

  test('a 410 is an ordinary failure under the timestamped scheme', async () => {
    const { lacre, path, publishAndWaitForAttempt, advanceToNextAttempt } = await startDeliveryFixture(
      engine,
      () => 410,
    )
    expect(await advanceToNextAttempt(await publishAndWaitForAttempt())).toMatchObject({ status: 'pending' })
    expect(await lacre.requestJson('GET', path)).toMatchObject(ENABLED)
  })

  test('a disabled endpoint queues nothing, enabling it sends nothing, and a replay sends the missed events', async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt, advanceAndDispatch } =
      await startDeliveryFixture(engine, () => 500)
    const pendingDelivery = await publishAndWaitForAttempt()
    const manuallyDisabled = { status: 'disabled', disabled_reason: 'manual' }
    expect(await lacre.requestJson('PATCH', path, { status: 'disabled' })).toMatchObject(manuallyDisabled)
    await lacre.waitForDelivery(pendingDelivery.event_id, {
      status: 'failed',
      attempts: [{ status_code: 500 }],
    })
    const expectedProblem = { status: 409, body: { code: 'endpoint_disabled', reason: 'endpoint_disabled' } }
    expect(await lacre.sendRequest('POST', `/v1/deliveries/${pendingDelivery.id}/retry`)).toMatchObject(
      expectedProblem,
    )
    const missedEvent = await lacre.publishEvent()
    expect(missedEvent.deliveries).toBe(0)

    receiver.handler = () => 200
    await lacre.requestJson('PATCH', path, { status: 'enabled' })
    await advanceAndDispatch(DAY)
    expect(receiver.requests).toHaveLength(1)

    await lacre.requestJson('POST', `${path}/replay`, { since: '2000-01-01T00:00:00Z' })
    expect(getEventIds(await receiver.waitForRequests(3)).sort()).toEqual([
      pendingDelivery.event_id,
      pendingDelivery.event_id,
      missedEvent.id,
    ])
  })

  test('disabling cancels the deliveries queued behind in-flight attempts, even if re-enabled immediately', async () => {
    const { lacre, receiver, path, advanceAndDispatch } = await startDeliveryFixture(engine, neverRespond)
    await lacre.requestJson('POST', '/v1/events/batch', { events: Array(200).fill({ type: 'a', data: 0 }) })
    await receiver.waitForRequests()
    await lacre.requestJson('PATCH', path, { status: 'disabled' })
    await lacre.requestJson('PATCH', path, { status: 'enabled' })
    await advanceAndDispatch(0)
    const inFlightCount = receiver.requests.length
    receiver.handler = () => 200
    for (const { response } of receiver.requests) response.end()

    await lacre.waitForResource('/v1/deliveries?tenant=default&status=succeeded', {
      data: Array(inFlightCount).fill({}),
    })
    await advanceAndDispatch(DAY)
    expect(receiver.requests).toHaveLength(inFlightCount)
    expect((await lacre.requestJson('GET', '/v1/deliveries?status=pending')).data).toEqual([])
  })

  test('endpoint.failing is created once per failure period, when a delivery exhausts its attempts', async () => {
    const fixture = await startDeliveryFixture(engine, ({ body }) => JSON.parse(body).data, {
      retrySchedule: '1h',
    })
    const { lacre, publishAndWaitForAttempt, advanceToNextAttempt } = fixture
    const firstDelivery = await publishAndWaitForAttempt({ data: 500 })
    expect(await listNotificationTypes(lacre)).toEqual([])
    await advanceToNextAttempt(firstDelivery)
    await advanceToNextAttempt(await publishAndWaitForAttempt({ data: 500 }))
    expect(await listNotificationTypes(lacre)).toEqual(['endpoint.failing'])

    await publishAndWaitForAttempt({ data: 200 })
    await advanceToNextAttempt(await publishAndWaitForAttempt({ data: 500 }))
    expect(await listNotificationTypes(lacre)).toEqual(['endpoint.failing', 'endpoint.failing'])
  })

  test('a notification is marked read once', async () => {
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(engine, () => 500, NO_RETRIES)
    await publishAndWaitForAttempt()
    const [{ id }] = (await lacre.requestJson('GET', '/v1/notifications?unread=true')).data
    const { read_at } = await lacre.requestJson('POST', `/v1/notifications/${id}/read`)
    expect(Date.parse(read_at)).toBeGreaterThan(0)
    lacre.clock.advanceTime(MINUTE)
    expect(await lacre.requestJson('POST', `/v1/notifications/${id}/read`)).toMatchObject({ read_at })
    expect((await lacre.requestJson('GET', '/v1/notifications?unread=true')).data).toEqual([])
  })
})
