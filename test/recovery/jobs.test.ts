import { describe, expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import {
  ALL_TIME_RANGE,
  createLatch,
  createRange,
  expectProblem,
  getEndpointPath,
  getReceivedData,
  publishEventBatch,
  waitUntilDrained,
} from '../support/endpoint-helpers.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const getSortedData = (requests) => getReceivedData(requests).sort((left, right) => left - right)

async function waitForJob(lacre, job) {
  const finishedJob = await lacre.waitForResource(`/v1/jobs/${job.id}`, { status: 'done' })
  await waitUntilDrained(lacre, { id: job.endpoint_id })
  return finishedJob
}

describe.each(ENGINES)('on %s', (engine) => {
  test('recover retries the failed deliveries of its half-open range, once each', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(({ body }) => (JSON.parse(body).data === 2 ? 200 : 500))
    const endpoint = await lacre.createEndpoint({ url: receiver.url, retry_schedule: [] })
    const creationTimes = []
    for (const data of createRange(5)) {
      creationTimes.push(
        (await lacre.requestJson('GET', `/v1/events/${(await lacre.publishEvent({ data })).id}`)).created_at,
      )
      await waitUntilDrained(lacre, endpoint)
    }
    const response = await lacre.sendRequest('POST', getEndpointPath(endpoint, 'recover'), {
      since: creationTimes[1],
      until: creationTimes[4],
    })
    expect(response).toMatchObject({ status: 202, body: { kind: 'recover', status: 'running', total: 2 } })
    expect(await waitForJob(lacre, response.body)).toMatchObject({ processed: 2, queued: 2 })
    expect(getSortedData(receiver.requests.slice(5))).toEqual([1, 3])
    expect((await lacre.requestJson('GET', '/v1/deliveries')).data).toHaveLength(5)
  })

  test("replay sends the tenant's matching events with their original ids, or only the missing ones", async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(({ body }) => (JSON.parse(body).data === 1 ? 500 : 200))
    const settings = { event_types: ['deal.*'], filter: { data: createRange(4) }, retry_schedule: [] }
    const endpoint = await lacre.createEndpoint({ url: receiver.url, ...settings })
    const ids = await publishEventBatch(lacre, [0, 1])
    await waitUntilDrained(lacre, endpoint)
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { status: 'disabled' })
    ids.push(...(await publishEventBatch(lacre, [2, 9])))
    await lacre.publishEvent({ data: 3, type: 'lead.new' })
    await lacre.publishEvent({ data: 3, tenant: 'other' })
    expect(
      (await lacre.sendRequest('POST', getEndpointPath(endpoint, 'replay'), ALL_TIME_RANGE)).body.code,
    ).toBe('endpoint_disabled')
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { status: 'enabled' })

    const missingOnlyJob = await lacre.requestJson('POST', getEndpointPath(endpoint, 'replay'), {
      ...ALL_TIME_RANGE,
      only_missing: true,
    })
    expect(await waitForJob(lacre, missingOnlyJob)).toMatchObject({ total: 5, processed: 5, queued: 2 })
    expect(getSortedData(receiver.requests.slice(2))).toEqual([1, 2])
    await waitForJob(
      lacre,
      await lacre.requestJson('POST', getEndpointPath(endpoint, 'replay'), ALL_TIME_RANGE),
    )
    expect(
      receiver.requests
        .slice(4)
        .map(({ body }) => JSON.parse(body).id)
        .sort(),
    ).toEqual(ids.slice(0, 3))
    expect(new Set(receiver.requests.map(({ body }) => body)).size).toBe(3)
  })

  test.each([{ rate_limit: 5 }, { max_concurrency: 1 }])(
    'with %o, a live event is queued behind only a few deliveries of a job',
    async (limitSettings) => {
      const lacre = await startLacre(engine)
      await publishEventBatch(lacre, createRange(1000))
      const receiver = await startReceiver(() => new Promise((resolve) => setTimeout(resolve, 150, 200)))
      const endpoint = await lacre.createEndpoint({ url: receiver.url, ...limitSettings })
      const job = await lacre.requestJson('POST', getEndpointPath(endpoint, 'replay'), ALL_TIME_RANGE)
      await receiver.waitForRequests(8)
      const { id } = await lacre.publishEvent({ data: 'live' })
      const previousRequestCount = receiver.requests.length
      await lacre.waitForDelivery(id, { status: 'succeeded' })
      expect(getReceivedData(receiver.requests).indexOf('live') - previousRequestCount).toBeLessThan(30)

      const cancelledJob = await lacre.requestJson('POST', `/v1/jobs/${job.id}/cancel`)
      expect(cancelledJob).toMatchObject({ status: 'cancelled', total: 1000, processed: cancelledJob.queued })
      expect(cancelledJob.queued).toBeGreaterThanOrEqual(8)
    },
  )

  test('a job resumes after a restart, and queues each event once', async () => {
    const storage = await createEmptyStorage(engine)
    const firstNode = await startServerProcess(storage)
    await publishEventBatch(firstNode, createRange(1000))
    const latch = createLatch()
    const receiver = await startReceiver(() => (receiver.requests.length > 50 ? latch.status : 200))
    const endpoint = await firstNode.createEndpoint({ url: receiver.url })
    const job = await firstNode.requestJson('POST', getEndpointPath(endpoint, 'replay'), ALL_TIME_RANGE)
    await receiver.waitForRequests(51)
    expect((await firstNode.requestJson('GET', `/v1/jobs/${job.id}`)).processed).toBeLessThan(1000)
    await firstNode.kill()
    latch.open()

    const restartedNode = await startLacre(engine, storage)
    // Expires the leases of the killed node.
    restartedNode.clock.advanceTime(30_000)
    expect(await waitForJob(restartedNode, job)).toMatchObject({ total: 1000, processed: 1000, queued: 1000 })
    expect(new Set(getReceivedData(receiver.requests)).size).toBe(1000)
  })

  test('an endpoint runs at most three jobs, which are hidden from other tenants and cancelled on disabling', async () => {
    const lacre = await startLacre(engine)
    await publishEventBatch(lacre, createRange(500))
    const endpoint = await lacre.createEndpoint({ kind: 'pull' })
    const requestReplay = (body = ALL_TIME_RANGE) =>
      lacre.sendRequest('POST', getEndpointPath(endpoint, 'replay'), body)
    await expectProblem(requestReplay({}), 'since', /required/)
    await expectProblem(requestReplay({ since: 'yesterday' }), 'since', /RFC 3339/)
    const jobResponses = [await requestReplay(), await requestReplay(), await requestReplay()]
    expect((await requestReplay()).body.code).toBe('too_many_jobs')

    const otherTenantClient = lacre.authenticateWith(
      (await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'other' })).key,
    )
    expect((await otherTenantClient.requestJson('GET', '/v1/jobs')).data).toEqual([])
    expect(
      (await otherTenantClient.sendRequest('POST', `/v1/jobs/${jobResponses[0].body.id}/cancel`)).status,
    ).toBe(404)
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { status: 'disabled' })
    expect((await lacre.requestJson('GET', '/v1/jobs')).data).toMatchObject(
      jobResponses.map(() => ({ status: 'cancelled' })),
    )
  })
})
