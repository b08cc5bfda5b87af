import { describe, expect, test } from 'vitest'
import {
  buildExpectedSignature,
  DAY,
  getRetryDelayMs,
  getSignatureTimestamp,
  HOUR,
  MINUTE,
  neverRespond,
  SECOND,
  startDeliveryFixture,
} from '../../support/delivery-fixture.ts'
import { ENGINES } from '../../support/engines.ts'
import { startReceiver } from '../../support/receiver.ts'

const RETRY_SCHEDULE_MS = [MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 4 * HOUR, 7 * HOUR, 10 * HOUR]
/** Real time passes between the end of an attempt and the scheduling of the next. */
const TOLERANCE_MS = 2 * SECOND

function expectRetryDelay(delivery, expectedMs, jitter = 0.1) {
  expect(getRetryDelayMs(delivery)).toBeGreaterThan(expectedMs * (1 - jitter) - TOLERANCE_MS)
  expect(getRetryDelayMs(delivery)).toBeLessThan(expectedMs * (1 + jitter) + TOLERANCE_MS)
}

const getAttemptNumbers = ({ requests }) =>
  requests.map(({ headers }) => Number(headers['x-webhook-attempt']))

describe.each(ENGINES)('on %s', (engine) => {
  test('eight attempts follow the schedule, with the same body and new signatures, and then the delivery fails', async () => {
    const { receiver, endpoint, publishAndWaitForAttempt, advanceToNextAttempt, advanceAndDispatch } =
      await startDeliveryFixture(engine, () => 500)
    let delivery = await publishAndWaitForAttempt()
    for (const delayMs of RETRY_SCHEDULE_MS) {
      expect(delivery.status).toBe('pending')
      expectRetryDelay(delivery, delayMs)
      delivery = await advanceToNextAttempt(delivery)
    }
    expect(delivery).toMatchObject({ status: 'failed', next_attempt_at: null })
    await advanceAndDispatch(2 * DAY)

    expect(getAttemptNumbers(receiver)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
    expect(delivery.attempts.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
    for (const [index, request] of receiver.requests.entries()) {
      expect(request.body).toBe(delivery.body)
      expect(request.headers['lacre-signature']).toBe(buildExpectedSignature([endpoint.secret], request))
      const startedAt = Date.parse(delivery.attempts[index].started_at)
      expect(Math.abs(getSignatureTimestamp(request) * SECOND - startedAt)).toBeLessThan(10 * SECOND)
    }
  })

  test('a retry is not sent before it is due', async () => {
    const { receiver, publishAndWaitForAttempt, advanceAndDispatch } = await startDeliveryFixture(
      engine,
      () => 500,
      { retrySchedule: '1h' },
    )
    await publishAndWaitForAttempt()
    await advanceAndDispatch(50 * MINUTE)
    expect(receiver.requests).toHaveLength(1)
  })

  test('retry delays have jitter in both directions', async () => {
    const { lacre } = await startDeliveryFixture(engine, () => 400, { retrySchedule: '10h' })
    await lacre.requestJson('POST', '/v1/events/batch', { events: Array(50).fill({ type: 'a', data: 0 }) })
    const { data } = await lacre.waitForResource('/v1/deliveries', {
      data: Array(50).fill({ attempt_count: 1 }),
    })
    for (const delivery of data) expectRetryDelay(delivery, 10 * HOUR)
    expect(Math.min(...data.map(getRetryDelayMs))).toBeLessThan(9.8 * HOUR)
    expect(Math.max(...data.map(getRetryDelayMs))).toBeGreaterThan(10.2 * HOUR)
  })

  test('Retry-After on a 429 or 503 extends the retry delay, up to an hour, and never shortens it', async () => {
    const fixture = await startDeliveryFixture(engine, ({ body, response }) => {
      const [status, retryAfter] = JSON.parse(body).data
      const httpDate = new Date(Date.now() + 10 * MINUTE).toUTCString()
      response.writeHead(status, { 'retry-after': retryAfter === 'date' ? httpDate : retryAfter }).end()
    })
    let urlCount = 0
    async function publishAndWaitForAttempt(event) {
      // A new URL ends the pause that the previous response requested.
      await fixture.lacre.requestJson('PATCH', fixture.path, { url: `${fixture.receiver.url}/${urlCount++}` })
      return fixture.publishAndWaitForAttempt(event)
    }
    expectRetryDelay(await publishAndWaitForAttempt({ data: [429, '120'] }), 2 * MINUTE, 0)
    expectRetryDelay(await publishAndWaitForAttempt({ data: [503, 'date'] }), 10 * MINUTE, 0.01)
    expectRetryDelay(await publishAndWaitForAttempt({ data: [503, '86400'] }), HOUR, 0)
    expectRetryDelay(await publishAndWaitForAttempt({ data: [429, '9'.repeat(400)] }), HOUR, 0)
    for (const data of [
      [429, '1'],
      [429, '-500'],
      [429, 'soon'],
      [500, '600'],
    ])
      expectRetryDelay(await publishAndWaitForAttempt({ data }), MINUTE)
  })

  test('a manual retry resets the attempt count and the schedule, and keeps the history', async () => {
    const { lacre, receiver, publishAndWaitForAttempt, advanceToNextAttempt } = await startDeliveryFixture(
      engine,
      () => 500,
    )
    const { id } = await advanceToNextAttempt(await publishAndWaitForAttempt())
    expect((await lacre.sendRequest('POST', `/v1/deliveries/${id}/retry`)).status).toBe(202)
    const attempts = [{ number: 1 }, { number: 2 }, { number: 1 }]
    expectRetryDelay(
      await lacre.waitForResource(`/v1/deliveries/${id}`, { attempt_count: 1, attempts }),
      MINUTE,
    )
    expect(getAttemptNumbers(receiver)).toEqual([1, 2, 1])
  })

  test('two consecutive manual retries of a failed delivery make two attempts', async () => {
    const { lacre, receiver, publishAndWaitForAttempt } = await startDeliveryFixture(engine, () => 500, {
      retrySchedule: 'none',
    })
    const { id } = await publishAndWaitForAttempt()
    for (const attemptCount of [2, 3]) {
      await lacre.requestJson('POST', `/v1/deliveries/${id}/retry`)
      await lacre.waitForResource(`/v1/deliveries/${id}`, {
        status: 'failed',
        attempts: Array(attemptCount).fill({ number: 1 }),
      })
    }
    expect(receiver.requests).toHaveLength(3)
  })

  test('a manual retry is a 409 during an attempt, and after a success', async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine, neverRespond)
    const event = await lacre.publishEvent()
    const [{ response }] = await receiver.waitForRequests()
    const { id } = await lacre.waitForDelivery(event.id)
    const requestRetry = () => lacre.sendRequest('POST', `/v1/deliveries/${id}/retry`)
    expect(await requestRetry()).toMatchObject({ status: 409, body: { code: 'attempt_in_progress' } })
    response.end()
    await lacre.waitForDelivery(event.id, { status: 'succeeded' })
    expect(await requestRetry()).toMatchObject({ status: 409, body: { code: 'already_succeeded' } })
  })

  test('a retry is sent to the current URL of the endpoint', async () => {
    const { lacre, path, publishAndWaitForAttempt, advanceToNextAttempt } = await startDeliveryFixture(
      engine,
      () => 500,
    )
    const delivery = await publishAndWaitForAttempt()
    await lacre.requestJson('PATCH', path, { url: (await startReceiver()).url })
    expect(await advanceToNextAttempt(delivery)).toMatchObject({ status: 'succeeded' })
  })

  test('deleting an endpoint during a retry delay stops its retries, and keeps the history', async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt, advanceAndDispatch } =
      await startDeliveryFixture(engine, () => 500)
    const { id } = await publishAndWaitForAttempt()
    await lacre.requestJson('DELETE', path)
    await advanceAndDispatch(DAY)
    expect(receiver.requests).toHaveLength(1)
    await lacre.waitForResource(`/v1/deliveries/${id}`, {
      status: 'failed',
      attempts: [{ status_code: 500 }],
    })
    const expectedProblem = { status: 409, body: { code: 'endpoint_deleted' } }
    expect(await lacre.sendRequest('POST', `/v1/deliveries/${id}/retry`)).toMatchObject(expectedProblem)
  })

  test('deleting an endpoint during an attempt stops its retries too', async () => {
    const { lacre, receiver, path, advanceAndDispatch } = await startDeliveryFixture(engine, neverRespond)
    const { id } = await lacre.publishEvent()
    const [{ response }] = await receiver.waitForRequests()
    await lacre.requestJson('DELETE', path)
    response.writeHead(500).end()
    await lacre.waitForDelivery(id, { status: 'failed', attempts: [{ status_code: 500 }] })
    await advanceAndDispatch(DAY)
    expect(receiver.requests).toHaveLength(1)
  })

  test('retention deletes old history, but no pending delivery', async () => {
    const getRequestedStatus = ({ body }) => JSON.parse(body).data
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(engine, getRequestedStatus, {
      retention: '1d',
      retrySchedule: '3d',
    })
    const pendingDelivery = await publishAndWaitForAttempt({ data: 500 })
    await publishAndWaitForAttempt({ data: 200 })
    lacre.clock.advanceTime(2 * DAY)
    await lacre.waitForResource('/v1/events', { data: [{ id: pendingDelivery.event_id }] })
    await lacre.waitForResource('/v1/deliveries', { data: [{ id: pendingDelivery.id, status: 'pending' }] })
  })
})
