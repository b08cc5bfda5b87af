import { describe, expect, test } from 'vitest'
import { HOUR, SECOND, startDeliveryFixture } from '../../support/delivery-fixture.ts'
import { createRange, publishEventBatch, waitUntilDrained } from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'

const LIST_PATH = '/v1/deliveries?tenant=default&type=waiting&limit=1000'
const getRequestedStatus = ({ body }) => JSON.parse(body).data

/** Starts a fixture in which `count` deliveries have failed once, and wait for a retry. */
async function startOutage(engine, count: number, options = {}) {
  const fixture = await startDeliveryFixture(engine, getRequestedStatus, {
    retrySchedule: '10h,1h,1h',
    ...options,
  })
  const waitForAttemptCount = async (attempt_count: number) =>
    (await fixture.lacre.waitForResource(LIST_PATH, { data: Array(count).fill({ attempt_count }) })).data
  await publishEventBatch(fixture.lacre, Array(count).fill(500), { type: 'waiting' })
  return {
    ...fixture,
    deliveries: await waitForAttemptCount(1),
    waitForAttemptCount,
    /** Lets the task that sends early retries run several times. */
    async runRecoverySteps() {
      for (let index = 0; index < 3; index++) await fixture.advanceAndDispatch(SECOND)
    },
  }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('a success after a run of failures sends the waiting retries, also after a restart', async () => {
    const { lacre, receiver, endpoint } = await startOutage(engine, 40)
    await lacre.close()
    receiver.handler = () => 200
    const restartedNode = await startLacre(engine, { ...lacre.data, clock: lacre.clock })
    await restartedNode.publishEvent()
    await waitUntilDrained(restartedNode, endpoint)
    expect(receiver.requests).toHaveLength(81)
  })

  test('early retries are paced', async () => {
    const { receiver, publishAndWaitForAttempt, runRecoverySteps } = await startOutage(engine, 100, {
      timeout: '120s',
      endpoint: { max_concurrency: 100 },
    })
    receiver.handler = (request) => (getRequestedStatus(request) === 200 ? 200 : undefined)
    await publishAndWaitForAttempt({ data: 200 })
    await receiver.waitForRequests(101 + 10)
    await runRecoverySteps()
    expect(receiver.requests).toHaveLength(101 + 10)
  })

  test('a failed early retry keeps the later times, and the last attempt is never early', async () => {
    const fixture = await startOutage(engine, 1, { retrySchedule: '10h,1h' })
    const { lacre, receiver, path } = fixture
    receiver.handler = (request) => (JSON.parse(request.body).type === 'test' ? 200 : 500)
    await lacre.requestJson('POST', `${path}/test`)
    const [delivery] = await fixture.waitForAttemptCount(2)
    const delayMs = Date.parse(delivery.next_attempt_at) - Date.parse(fixture.deliveries[0].next_attempt_at)
    expect(Math.abs(delayMs - HOUR)).toBeLessThanOrEqual(0.1 * HOUR)

    await lacre.requestJson('POST', `${path}/test`)
    await fixture.runRecoverySteps()
    expect(await fixture.waitForAttemptCount(2)).toEqual([delivery])
    expect(await fixture.advanceToNextAttempt(delivery)).toMatchObject({ status: 'failed', attempt_count: 3 })
  })

  test('two failures that are far apart, with no success between them, are an outage', async () => {
    const { lacre, receiver, endpoint, publishAndWaitForAttempt } = await startOutage(engine, 1)
    lacre.clock.advanceTime(HOUR)
    await publishAndWaitForAttempt({ data: 500 })
    receiver.handler = () => 200
    await lacre.publishEvent()
    await waitUntilDrained(lacre, endpoint)
  })

  test('events that are always rejected get one early retry, however many successes follow', async () => {
    const fixture = await startOutage(engine, 8)
    await fixture.publishAndWaitForAttempt({ data: 200 })
    await fixture.waitForAttemptCount(2)
    await fixture.publishAndWaitForAttempt({ data: 200 })
    await fixture.runRecoverySteps()
    expect(fixture.receiver.requests).toHaveLength(2 * 8 + 2)
  })

  test('an endpoint that fails 5% of its requests gets no early retry', async () => {
    const { lacre, receiver, runRecoverySteps } = await startOutage(engine, 1)
    await publishEventBatch(
      lacre,
      createRange(400).map((index) => (index % 20 === 0 ? 500 : 200)),
    )
    await receiver.waitForRequests(401)
    await runRecoverySteps()
    expect(receiver.requests).toHaveLength(401)
  })

  test('a change of URL does not end an outage, and the next success does', async () => {
    const { lacre, receiver, endpoint, path, runRecoverySteps } = await startOutage(engine, 8)
    receiver.handler = () => 200
    await lacre.requestJson('PATCH', path, { url: `${receiver.url}/new` })
    await runRecoverySteps()
    expect(receiver.requests).toHaveLength(8)
    await lacre.publishEvent()
    await waitUntilDrained(lacre, endpoint)
  })

  test('--no-retry-on-recovery keeps the schedule', async () => {
    const fixture = await startOutage(engine, 8, { retryOnRecovery: false })
    fixture.receiver.handler = () => 200
    await fixture.lacre.requestJson('POST', `${fixture.path}/test`)
    await fixture.publishAndWaitForAttempt()
    await fixture.runRecoverySteps()
    expect(await fixture.waitForAttemptCount(1)).toEqual(fixture.deliveries)
  })
})
