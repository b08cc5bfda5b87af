import { describe, expect, test } from 'vitest'
import {
  createLatch,
  createRange,
  ENDPOINTS_PATH,
  expectProblem,
  getEndpointPath,
  publishEventBatch,
  waitUntilDrained,
} from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('a rate limit spaces attempts evenly, and throttling consumes no attempt', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const endpoint = await lacre.createEndpoint({ url: receiver.url, rate_limit: 20, retry_schedule: [] })
    const startedAt = performance.now()
    await publishEventBatch(lacre, createRange(21))
    await waitUntilDrained(lacre, endpoint)
    expect(performance.now() - startedAt).toBeGreaterThan(950)
    const { data } = await lacre.requestJson('GET', '/v1/deliveries')
    expect(data).toMatchObject(createRange(21).map(() => ({ status: 'succeeded', attempt_count: 1 })))
  })

  test('max_concurrency is enforced, delays no other endpoint, and can be removed while deliveries are queued', async () => {
    const lacre = await startLacre(engine)
    const latch = createLatch()
    const [limitedReceiver, unlimitedReceiver] = [
      await startReceiver(() => latch.status),
      await startReceiver(),
    ]
    const endpoint = await lacre.createEndpoint({
      url: limitedReceiver.url,
      max_concurrency: 3,
      timeout_seconds: 30,
    })
    await lacre.createEndpoint({ url: unlimitedReceiver.url })
    await publishEventBatch(lacre, createRange(10))
    await Promise.all([limitedReceiver.waitForRequests(3), unlimitedReceiver.waitForRequests(10)])
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { description: 'The same limit.' })
    expect(limitedReceiver.requests).toHaveLength(3)

    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { max_concurrency: null })
    await limitedReceiver.waitForRequests(5)
    latch.open()
    await waitUntilDrained(lacre, endpoint)
    expect(limitedReceiver.requests).toHaveLength(10)
  })

  test("an endpoint's own timeout and schedule replace the server's", async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? undefined : 500))
    await lacre.createEndpoint({ url: receiver.url, timeout_seconds: 1, retry_schedule: [7200] })
    const { id } = await lacre.publishEvent()
    const { next_attempt_at } = await lacre.waitForDelivery(id, {
      attempts: [
        {
          error: 'timeout',
          error_reason: 'response_timeout',
          error_detail: 'No response status was received within 1s.',
        },
      ],
    })
    const retryDelayMs = Date.parse(next_attempt_at) - lacre.clock.now()
    expect(Math.abs(retryDelayMs - 7_200_000)).toBeLessThan(760_000)
    lacre.clock.advanceTime(retryDelayMs + 1000)
    await lacre.waitForDelivery(id, { status: 'failed', attempt_count: 2 })
  })
})

test('an invalid limit or schedule is rejected', async () => {
  const lacre = await startLacre('SQLite')
  for (const [settings, field, detailPattern] of [
    [{ rate_limit: 0 }, 'rate_limit', />= 1/],
    [{ rate_limit: '5' }, 'rate_limit', /integer/],
    [{ max_concurrency: 1.5 }, 'max_concurrency', /integer/],
    [{ timeout_seconds: 0 }, 'timeout_seconds', />= 1/],
    [{ timeout_seconds: 31 }, 'timeout_seconds', /<= 30/],
    [{ retry_schedule: [1, -1] }, 'retry_schedule[1]', />= 0/],
    [{ retry_schedule: ['1m'] }, 'retry_schedule[0]', /number/],
    [{ retry_schedule: createRange(51) }, 'retry_schedule', /50/],
    [{ ordered: null }, 'ordered', /boolean/],
  ] as const)
    await expectProblem(
      lacre.sendRequest('POST', ENDPOINTS_PATH, { url: 'http://127.0.0.1:1', ...settings }),
      field,
      detailPattern,
    )
})
