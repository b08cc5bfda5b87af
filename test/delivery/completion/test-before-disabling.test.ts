import { describe, expect, test } from 'vitest'
import { DAY, MINUTE, neverRespond, startDeliveryFixture } from '../../support/delivery-fixture.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

// The timeout is longer than the test's, so waiting for a hung request fails the test.
const OPTIONS = { retrySchedule: 'none', timeout: '120s' }

describe.each(ENGINES)('on %s', (engine) => {
  test.for([
    [200, { status: 'enabled', failing_since: null }],
    [500, { status: 'disabled', disabled_reason: 'failing' }],
  ] as const)(
    'an idle failing endpoint gets one test request, which returns %i',
    async ([status, expected]) => {
      const fixture = await startDeliveryFixture(engine, () => 400, OPTIONS)
      const { lacre, receiver, path } = fixture
      await fixture.publishAndWaitForAttempt()
      receiver.handler = () => status
      lacre.clock.advanceTime(5 * DAY + MINUTE)
      await lacre.waitForResource(path, expected)
      await fixture.advanceAndDispatch(DAY)
      expect(receiver.requests.map(({ body }) => JSON.parse(body).type)).toEqual(['deal.won', 'test'])
    },
  )

  test('hung test requests delay neither another tenant nor shutdown, and disable nothing at shutdown', async () => {
    const { lacre, receiver, path } = await startDeliveryFixture(engine, () => 500, OPTIONS)
    const hungReceiver = await startReceiver(() => 500)
    for (let index = 0; index < 20; index++)
      await lacre.createEndpoint({ tenant: 'hung', url: hungReceiver.url })
    await lacre.publishEvent({ tenant: 'hung' })
    await lacre.publishEvent()
    await lacre.waitForResource('/v1/deliveries', { data: Array(21).fill({ status: 'failed' }) })
    hungReceiver.handler = neverRespond
    receiver.handler = () => 200

    lacre.clock.advanceTime(5 * DAY + MINUTE)
    await lacre.waitForResource(path, { failing_since: null })
    await hungReceiver.waitForRequests(20 + 16)
    await lacre.close()
    expect(hungReceiver.requests).toHaveLength(20 + 16)
    // An open socket would keep the process running.
    await expect
      .poll(() => hungReceiver.requests.slice(20).every(({ response }) => response.destroyed))
      .toBe(true)

    const restartedNode = await startLacre(engine, { ...lacre.data, clock: lacre.clock })
    const { data } = await restartedNode.requestJson('GET', '/v1/webhook_endpoints?tenant=hung')
    expect(data).toMatchObject(Array(20).fill({ status: 'enabled' }))
  })
})
