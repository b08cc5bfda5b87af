import pg from 'pg'
import { describe, expect, onTestFinished, test } from 'vitest'
import { neverRespond } from '../../support/delivery-fixture.ts'
import { ENGINES, runQuery } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

// Longer than the test timeout, so a delivery that is blocked behind a hung attempt fails the test.
const LONG_TIMEOUT = { timeout: '120s' }

function publishBatch(lacre, count, event) {
  return lacre.requestJson('POST', '/v1/events/batch', {
    events: Array(count).fill({ type: 'a', data: 0, ...event }),
  })
}

async function expectNoAttemptEnded(lacre, filter) {
  const { data } = await lacre.requestJson('GET', `/v1/deliveries?limit=1000&${filter}`)
  expect(new Set(data.map(({ attempt_count }) => attempt_count))).toEqual(new Set([0]))
}

describe.each(ENGINES)('on %s', (engine) => {
  test('a hung endpoint does not delay fifty deliveries behind it, to the same tenant and origin', async () => {
    const lacre = await startLacre(engine, LONG_TIMEOUT)
    const receiver = await startReceiver(({ path }) => (path === '/hung' ? undefined : 200))
    await lacre.createEndpoint({ url: `${receiver.url}/hung`, event_types: ['hung'] })
    await lacre.createEndpoint({ url: `${receiver.url}/healthy`, event_types: ['healthy'] })
    await publishBatch(lacre, 1000, { type: 'hung' })
    await receiver.waitForRequests()

    await publishBatch(lacre, 50, { type: 'healthy' })
    await lacre.waitForResource('/v1/deliveries?type=healthy', {
      data: Array(50).fill({ status: 'succeeded' }),
    })
    await expectNoAttemptEnded(lacre, 'type=hung')
  })

  test('a tenant with many hung endpoints and large events delays neither another tenant nor its own healthy endpoint', async () => {
    const lacre = await startLacre(engine, LONG_TIMEOUT)
    const [hungReceiver, healthyReceiver] = [await startReceiver(neverRespond), await startReceiver()]
    for (let index = 0; index < 99; index++)
      await lacre.createEndpoint({ tenant: 'noisy', url: hungReceiver.url, event_types: ['hung'] })
    await publishBatch(lacre, 16, { tenant: 'noisy', type: 'hung', data: 'x'.repeat(1_000_000) })
    await hungReceiver.waitForRequests(99)

    for (const tenant of ['quiet', 'noisy']) {
      await lacre.createEndpoint({ tenant, url: healthyReceiver.url })
      await publishBatch(lacre, 50, { tenant })
    }
    await healthyReceiver.waitForRequests(100)
    await expectNoAttemptEnded(lacre, 'type=hung')
  })

  test('a hundred hung DNS lookups do not delay deliveries to another host', async () => {
    const hungHosts = new Set()
    let isHanging = false
    const resolver = async (host) => {
      if (!isHanging || host === 'healthy.test') return ['127.0.0.1']
      hungHosts.add(host)
      return new Promise(() => {})
    }
    const lacre = await startLacre(engine, { ...LONG_TIMEOUT, resolver })
    const receiver = await startReceiver()
    const createEndpointForHost = (tenant, name) =>
      lacre.createEndpoint({ tenant, url: `http://${name}.test:${receiver.port}` })
    await Promise.all(
      Array.from({ length: 100 }, (_, index) => createEndpointForHost('slow', `slow-${index}`)),
    )
    await createEndpointForHost('healthy', 'healthy')
    isHanging = true
    await lacre.publishEvent({ tenant: 'slow' })
    await expect.poll(() => hungHosts.size).toBe(100)

    await publishBatch(lacre, 50, { tenant: 'healthy' })
    await receiver.waitForRequests(50)
    await expectNoAttemptEnded(lacre, 'tenant=slow')
  })
})

test('on PostgreSQL, a burst of updates that wait for a lock does not exhaust the connections for publishing', async () => {
  const lacre = await startLacre('PostgreSQL')
  await lacre.publishEvent()
  const lockHolder = new pg.Client(lacre.data.databaseUrl)
  await lockHolder.connect()
  onTestFinished(() => lockHolder.end())
  await lockHolder.query('BEGIN; SELECT FROM lacre.cache_revisions FOR UPDATE')
  const createEndpoint = () =>
    lacre.sendRequest('POST', '/v1/webhook_endpoints', { tenant: 'busy', kind: 'pull' })
  const pendingResponses = Promise.all(Array.from({ length: 30 }, createEndpoint))
  const lockWaitersSql =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
  const countLockWaiters = async () => (await runQuery(lacre.data.databaseUrl, lockWaitersSql)).rowCount
  await expect.poll(countLockWaiters).toBeGreaterThan(0)

  await lacre.publishEvent()
  expect(await countLockWaiters()).toBeLessThanOrEqual(1)
  await lockHolder.query('ROLLBACK')
  for (const { status } of await pendingResponses) expect([201, 503]).toContain(status)
})
