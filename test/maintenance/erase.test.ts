import { describe, expect, test } from 'vitest'
import { MINUTE } from '../../src/lib/clock.ts'
import { openStore } from '../../src/server/open-store.ts'
import { readSettings } from '../../src/settings/read.ts'
import { ADMIN_KEY } from '../support/api.ts'
import { runCommand } from '../support/command.ts'
import {
  ALL_ATTEMPTS_SQL,
  countRows,
  findTablesContaining,
  publishIdenticalEvents,
  selectRows,
} from '../support/database-rows.ts'
import { ENGINES, runQuery } from '../support/engines.ts'
import { blockErasure } from '../support/erasure.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const tenant = 'erased-tenant'
/** The audit trail belongs to the operator, and `cache_revisions` invalidates the caches of other nodes. */
const RETAINED_TABLES = ['audit', 'cache_revisions']

async function eraseTenant(lacre) {
  expect((await lacre.sendRequest('DELETE', `/v1/tenants/${tenant}`)).status).toBe(204)
  await expect.poll(async () => (await lacre.sendRequest('GET', `/v1/tenants/${tenant}`)).status).toBe(404)
}

describe.each(ENGINES)('on %s', (engine) => {
  test('erasure deletes all data of a tenant except the audit trail, and no data of other tenants', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(({ path }) => (path === '/healthy' ? 200 : 500))
    const searchTerms = [tenant, 'private-payload', 'owner@example.com']
    await lacre.requestJson('PATCH', `/v1/tenants/${tenant}`, { contacts: [{ email: 'owner@example.com' }] })
    for (const settings of [
      { url: `${receiver.url}/healthy` },
      { url: receiver.url },
      { url: receiver.url, retry_schedule: [] },
    ])
      searchTerms.push((await lacre.createEndpoint({ tenant, ...settings })).id)
    await lacre.createEndpoint({ tenant: 'retained', url: receiver.url })
    const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant })
    const { url } = await lacre.requestJson('POST', `/v1/tenants/${tenant}/portal_links`, {})
    const tenantClients = [key, new URL(url).hash.slice('#token='.length)].map(lacre.authenticateWith)
    for (const tenantClient of tenantClients) await tenantClient.requestJson('GET', '/v1/events')
    searchTerms.push(...(await publishIdenticalEvents(lacre, 5, { tenant, data: 'private-payload' })))
    const retainedEvent = await lacre.publishEvent({ tenant: 'retained' })
    await lacre.requestJson('POST', `/v1/webhook_endpoints/${searchTerms[3]}/recover`, {
      since: '2020-01-01T00:00:00Z',
    })
    await expect.poll(() => countRows(lacre.data, ALL_ATTEMPTS_SQL)).toBe(16)
    await expect
      .poll(() => findTablesContaining(lacre.data, searchTerms))
      .toEqual(
        expect.arrayContaining([
          'attempt_counts',
          'failing_endpoints',
          'jobs',
          'notifications',
          'pending_deliveries',
          'completed_deliveries',
        ]),
      )

    await eraseTenant(lacre)
    for (const tenantClient of tenantClients)
      expect((await tenantClient.sendRequest('GET', '/v1/events')).status).toBe(401)
    expect((await lacre.requestJson('GET', `/v1/audit?tenant=${tenant}`)).data[0]).toMatchObject({
      action: 'tenant.erased',
    })
    receiver.handler = () => 200
    lacre.clock.advanceTime(4 * MINUTE)
    await lacre.waitForDelivery(retainedEvent.id, {
      status: 'succeeded',
      attempts: [{ number: 1 }, { number: 2 }],
    })
    await expect.poll(() => findTablesContaining(lacre.data, searchTerms)).toEqual(RETAINED_TABLES)
    expect(await countRows(lacre.data, ALL_ATTEMPTS_SQL)).toBe(2)
    expect(receiver.requests).toHaveLength(17)
    expect((await lacre.sendRequest('DELETE', `/v1/tenants/${tenant}`)).status).toBe(404)
  })

  test('queued deliveries are not sent, and in-flight attempts leave no rows', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => undefined)
    const { id } = await lacre.createEndpoint({ tenant, url: receiver.url, max_concurrency: 2 })
    await publishIdenticalEvents(lacre, 50, { tenant })
    const [firstRequest, secondRequest] = await receiver.waitForRequests(2)

    await eraseTenant(lacre)
    firstRequest.response.writeHead(200).end()
    secondRequest.response.writeHead(500).end()
    await expect.poll(() => findTablesContaining(lacre.data, [id])).toContain('attempt_counts')
    lacre.clock.advanceTime(4 * MINUTE)
    await expect.poll(() => findTablesContaining(lacre.data, [tenant])).toEqual(RETAINED_TABLES)
    expect(await countRows(lacre.data, ALL_ATTEMPTS_SQL)).toBe(0)
    expect(receiver.requests).toHaveLength(2)
  })

  test('erasure deletes the pause and the outage of an endpoint, and a late 429 restores neither', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => undefined)
    const { id } = await lacre.createEndpoint({ tenant, url: receiver.url })
    await publishIdenticalEvents(lacre, 8, { tenant })
    const [lateRequest, throttledRequest, ...failedRequests] = await receiver.waitForRequests(8)
    for (const { response } of failedRequests) response.writeHead(500).end()
    throttledRequest.response.writeHead(429, { 'retry-after': '600' }).end()
    await expect
      .poll(() => findTablesContaining(lacre.data, [id]))
      .toEqual(expect.arrayContaining(['endpoint_outages', 'endpoint_pauses']))

    await eraseTenant(lacre)
    lateRequest.response.writeHead(429, { 'retry-after': '900' }).end()
    await expect.poll(() => findTablesContaining(lacre.data, [id])).toContain('attempt_counts')
    lacre.clock.advanceTime(4 * MINUTE)
    await expect.poll(() => findTablesContaining(lacre.data, [tenant, id])).toEqual(RETAINED_TABLES)
  })

  test('an erased tenant id can be reused, and the second pass deletes none of the new data', async () => {
    const lacre = await startLacre(engine)
    const erasedEvent = await lacre.publishEvent({ tenant, idempotency_key: 'one' })
    await eraseTenant(lacre)
    const { id } = await lacre.publishEvent({ tenant, idempotency_key: 'one', data: 'other' })
    expect(id).not.toBe(erasedEvent.id)

    lacre.clock.advanceTime(4 * MINUTE)
    await expect.poll(() => countRows(lacre.data, 'erasures')).toBe(0)
    expect((await lacre.requestJson('GET', `/v1/events?tenant=${tenant}`)).data).toMatchObject([{ id }])
    expect(await lacre.requestJson('GET', `/v1/tenants/${tenant}`)).toMatchObject({ erasing: false })
  })

  test('an erasure that a shutdown interrupted resumes after a restart, in small batches', async () => {
    const stoppedNode = await startLacre(engine)
    await stoppedNode.createEndpoint({ tenant, kind: 'pull' })
    await publishIdenticalEvents(stoppedNode, 2000, { tenant })
    await stoppedNode.close()
    const { store } = await openStore(readSettings(stoppedNode.data), { holdsServerLock: false })
    await store.beginErasure(tenant)
    await store.eraseTenantBatch(tenant, Date.now(), engine === 'PostgreSQL')
    await store.close()
    expect(await countRows(stoppedNode.data, 'pending_deliveries')).toBe(1500)

    const lacre = await startLacre(engine, stoppedNode.data)
    await expect.poll(() => countRows(lacre.data, 'tenants')).toBe(0)
    expect(await findTablesContaining(lacre.data, [tenant])).toEqual(['audit', 'cache_revisions', 'erasures'])
  })

  test('writes to a tenant are rejected while it is being erased', async () => {
    const lacre = await startLacre(engine)
    await lacre.publishEvent({ tenant })
    await blockErasure(lacre, tenant)

    const events = [
      { type: 'a', data: 1 },
      { type: 'a', data: 1, tenant },
    ]
    for (const [method, path, body, field] of [
      ['POST', '/v1/events', events[1], 'tenant'],
      ['POST', '/v1/events/batch', { events }, 'events[1].tenant'],
      ['POST', '/v1/webhook_endpoints', { tenant, kind: 'pull' }, 'tenant'],
      ['POST', '/v1/api_keys', { tenant, role: 'viewer' }, 'tenant'],
      ['POST', `/v1/tenants/${tenant}/portal_links`, {}, 'tenant'],
      ['PATCH', `/v1/tenants/${tenant}`, { name: 'Back' }, 'tenant'],
    ] as const) {
      expect((await lacre.sendRequest(method, path, body)).body, path).toMatchObject({
        status: 409,
        code: 'tenant_erasing',
        reason: 'tenant_erasing',
        field,
      })
    }
    expect(await lacre.requestJson('GET', `/v1/tenants/${tenant}`)).toMatchObject({ erasing: true })
    await lacre.publishEvent({ tenant: 'retained' })
  })
})

test('on PostgreSQL, erasure invalidates the caches of other nodes, and deletes outbox rows', async () => {
  const firstNode = await startLacre('PostgreSQL', { role: 'api' })
  const secondNode = await startLacre('PostgreSQL', { ...firstNode.data, role: 'api' })
  await firstNode.createEndpoint({ tenant, kind: 'pull' })
  const tenantClient = secondNode.authenticateWith(
    (await firstNode.requestJson('POST', '/v1/api_keys', { role: 'publish', tenant })).key,
  )
  expect(await tenantClient.publishEvent()).toMatchObject({ deliveries: 1 })
  for (const tenantId of [tenant, 'retained'])
    await runQuery(firstNode.data.databaseUrl, `SELECT lacre.publish('a', '1', $1)`, [tenantId])
  await runQuery(
    firstNode.data.databaseUrl,
    `INSERT INTO lacre.refusals VALUES ('evt_1', $1, 'a', 0, NULL, '1', 'x', 'x', 0)`,
    [tenant],
  )

  await eraseTenant(firstNode)
  expect(await selectRows(firstNode.data, 'SELECT tenant FROM outbox')).toEqual([{ tenant: 'retained' }])
  expect(await countRows(firstNode.data, 'refusals')).toBe(0)
  await secondNode.requestJson('GET', '/readyz')
  expect(await secondNode.publishEvent({ tenant })).toMatchObject({ deliveries: 0 })
  expect((await tenantClient.sendRequest('POST', '/v1/events', { type: 'a', data: 1 })).status).toBe(401)
})

test('lacre tenants erase erases the tenant', async () => {
  const lacre = await startLacre('SQLite')
  await lacre.publishEvent({ tenant })
  const env = { LACRE_URL: lacre.url, LACRE_API_KEY: ADMIN_KEY }
  expect(await runCommand(['tenants', 'erase', tenant], { env })).toMatchObject({ code: 0 })
  await lacre.waitForResource('/v1/events', { data: [] })
})
