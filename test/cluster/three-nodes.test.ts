import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import {
  createRange,
  getReceivedData,
  publishEventBatch,
  waitUntilDrained,
} from '../support/endpoint-helpers.ts'
import { createEmptyStorage } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'

const RATE_LIMIT_PER_SECOND = 20
const EVENT_COUNT = 180

/** Responds after 10 ms, and records arrival times, statuses and the maximum concurrency. */
async function startRecordingReceiver(getStatus = () => 200) {
  const stats = { concurrency: 0, maxConcurrency: 0, arrivalTimes: [] as number[], statuses: [] as number[] }
  const receiver = await startReceiver(async () => {
    const status = getStatus()
    stats.arrivalTimes.push(performance.now())
    stats.statuses.push(status)
    stats.maxConcurrency = Math.max(stats.maxConcurrency, ++stats.concurrency)
    await delay(10)
    stats.concurrency--
    return status
  })
  return Object.assign(receiver, { stats })
}

const removeConsecutiveDuplicates = (values) => values.filter((value, index) => value !== values[index - 1])

test('ordering, rate_limit and max_concurrency are enforced across three nodes, despite failures and kills', {
  timeout: 180_000,
}, async () => {
  const storage = await createEmptyStorage('PostgreSQL')
  const startNode = () => startServerProcess(storage)
  const randomValues = fc.sample(fc.nat(3), { seed: 6, numRuns: 1000, unbiased: true })
  const orderedReceiver = await startRecordingReceiver(() => (randomValues.pop() === 0 ? 500 : 200))
  const [rateLimitedReceiver, concurrencyLimitedReceiver] = [
    await startRecordingReceiver(),
    await startRecordingReceiver(),
  ]
  const nodes = [await startNode()]
  const endpoints = [
    await nodes[0].createEndpoint({
      url: orderedReceiver.url,
      ordered: true,
      retry_schedule: createRange(50).map(() => 0.01),
    }),
    await nodes[0].createEndpoint({ url: rateLimitedReceiver.url, rate_limit: RATE_LIMIT_PER_SECOND }),
    await nodes[0].createEndpoint({ url: concurrencyLimitedReceiver.url, max_concurrency: 2 }),
  ]
  const publishInBatches = async (startIndex: number, endIndex: number) => {
    for (let offset = startIndex; offset < endIndex; offset += 10)
      await publishEventBatch(nodes[(offset / 10) % nodes.length], createRange(10, offset))
  }

  // The first node owns all three endpoints, since it is the only node when their deliveries start.
  await publishInBatches(0, 10)
  nodes.push(...(await Promise.all([startNode(), startNode()])))
  await publishInBatches(10, 120)
  await rateLimitedReceiver.waitForRequests(30)
  await Promise.all(nodes.splice(0, 2).map((node) => node.kill()))
  expect(rateLimitedReceiver.requests.length).toBeLessThan(120)
  nodes.push(...(await Promise.all([startNode(), startNode()])))
  await publishInBatches(120, EVENT_COUNT)
  for (const endpoint of endpoints) await waitUntilDrained(nodes[0], endpoint, 120_000)

  const sentValues = getReceivedData(orderedReceiver.requests)
  expect(orderedReceiver.stats.statuses).toContain(500)
  expect(removeConsecutiveDuplicates(sentValues)).toEqual(createRange(EVENT_COUNT))
  expect(
    removeConsecutiveDuplicates(
      sentValues.filter((_, index) => orderedReceiver.stats.statuses[index] === 200),
    ),
  ).toEqual(createRange(EVENT_COUNT))
  expect(orderedReceiver.stats.maxConcurrency).toBe(1)
  expect(concurrencyLimitedReceiver.stats.maxConcurrency).toBe(2)
  for (const { requests } of [rateLimitedReceiver, concurrencyLimitedReceiver])
    expect(new Set(getReceivedData(requests)).size).toBe(EVENT_COUNT)

  // The window is 3 s, since a busy receiver may read evenly spaced requests in one burst.
  const { arrivalTimes } = rateLimitedReceiver.stats
  const maxRequestsPerWindow = Math.max(
    ...arrivalTimes.map(
      (windowStart) => arrivalTimes.filter((time) => time >= windowStart && time < windowStart + 3000).length,
    ),
  )
  expect(maxRequestsPerWindow).toBeLessThanOrEqual(3 * RATE_LIMIT_PER_SECOND * 1.1)
})
