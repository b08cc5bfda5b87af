import { describe, expect, onTestFinished, test } from 'vitest'
import { SCHEMA_VERSION } from '../../../src/store/schema/migrations.ts'
import { runCommand, startServerProcess, toEnvironment } from '../../support/command.ts'
import { selectRows } from '../../support/database-rows.ts'
import { buildExpectedSignature, getEventIds, neverRespond } from '../../support/delivery-fixture.ts'
import { getEndpointPath, publishEventBatch } from '../../support/endpoint-helpers.ts'
import { createEmptyStorage, ENGINES, runQuery } from '../../support/engines.ts'
import { findFreePort } from '../../support/free-port.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'
import { connectToPostgres } from '../../support/stores.ts'
import { buildReleaseForSuite } from './release.ts'

const release = buildReleaseForSuite('87cf458')
const OLDER_SCHEMA_FAILURE = {
  code: 1,
  stderr: expect.stringMatching(/older schema version 1.*lacre migrate/),
}
const LEASE_EXPIRY_MS = 21_000
const EXACT_DATA = '{"id":9007199254740993,"b":1.10,"c":"\\u0000ação"}'

const startRelease = async (engine) => {
  const storage = await createEmptyStorage(engine)
  return { storage, oldNode: await startServerProcess(storage, release) }
}

async function upgradeAfterCrash(engine, { storage, oldNode }) {
  await oldNode.kill('SIGKILL')
  return startLacre(engine, storage)
}

describe.each(ENGINES)('on %s, data that 87cf458 wrote', (engine) => {
  test('keeps its history, settings and keys, and each failed attempt gets its reason', async () => {
    const { storage, oldNode } = await startRelease(engine)
    const statuses = { '/ok': 200, '/error': 500, '/moved': 308 }
    const receiver = await startReceiver(
      ({ path, response }) => void response.writeHead(statuses[path]).end('ação'),
    )
    const reasonsByUrl = {
      [`${receiver.url}/ok`]: null,
      [`${receiver.url}/error`]: 'http_status',
      [`${receiver.url}/moved`]: 'redirect',
      [`http://127.0.0.1:${await findFreePort()}/`]: 'connection_refused',
      [`https://127.0.0.1:${receiver.port}/`]: 'tls_not_supported',
    }
    const reasonsByEndpoint = {}
    for (const [url, reason] of Object.entries(reasonsByUrl))
      reasonsByEndpoint[(await oldNode.createEndpoint({ tenant: 'acme', url, retry_schedule: [0] })).id] =
        reason
    await oldNode.requestJson('PATCH', '/v1/tenants/acme', {
      name: 'Ação Ltda',
      contacts: [{ email: 'ops@acme.test' }],
    })
    await oldNode.requestJson('PUT', '/v1/event_types/deal.won', { schema: { required: ['id'] } })
    const { key } = await oldNode.requestJson('POST', '/v1/api_keys', { role: 'viewer', tenant: 'acme' })
    const event = `{"tenant":"acme","type":"deal.won","idempotency_key":"k","data":${EXACT_DATA}}`
    const receipt = await oldNode.requestJson('POST', '/v1/events', event)
    await oldNode.waitForResource('/v1/overview', { pending: 0 })
    const countAttempts = async (node) =>
      (await node.requestJson('GET', '/v1/stats?range=1h')).data.reduce(
        (sum, row) => sum + row.succeeded + row.failed,
        0,
      )
    await expect.poll(() => countAttempts(oldNode)).toBe(9)

    const deliveries = (await oldNode.requestJson('GET', '/v1/deliveries')).data
    const lists = [
      'webhook_endpoints',
      'events',
      'deliveries',
      'notifications',
      'tenants',
      'api_keys',
      'audit',
      'event_types',
    ]
    const paths = [...lists, 'overview', ...deliveries.map(({ id }) => `deliveries/${id}`)].map(
      (path) => `/v1/${path}`,
    )
    const readAll = (node) => Promise.all(paths.map((path) => node.requestJson('GET', path)))
    const responsesBefore = await readAll(oldNode)
    expect((await oldNode.requestJson('GET', '/v1/notifications')).data).toHaveLength(4)

    const lacre = await upgradeAfterCrash(engine, { storage, oldNode })
    expect(await readAll(lacre)).toMatchObject(responsesBefore)
    expect(await countAttempts(lacre)).toBe(9)
    expect(await selectRows(storage, 'SELECT recipient FROM notification_messages')).toHaveLength(4)
    for (const { id, endpoint_id } of deliveries) {
      const { attempts, body } = await lacre.authenticateWith(key).requestJson('GET', `/v1/deliveries/${id}`)
      const reason = reasonsByEndpoint[endpoint_id]
      expect(attempts.map(({ error_reason }) => error_reason)).toEqual(reason ? [reason, reason] : [null])
      expect(body).toContain(EXACT_DATA)
    }
    expect(await lacre.requestJson('POST', '/v1/events', event)).toEqual(receipt)
    expect((await lacre.sendRequest('POST', '/v1/events', { type: 'deal.won', data: {} })).body.reason).toBe(
      'schema_mismatch',
    )
  })

  test('keeps signing with every secret of an overlap, and sending custom headers', async () => {
    const { storage, oldNode } = await startRelease(engine)
    const receiver = await startReceiver()
    const endpoint = await oldNode.createEndpoint({ url: receiver.url, headers: { 'X-Token': 'private' } })
    const { secret } = await oldNode.requestJson('POST', getEndpointPath(endpoint, 'rotate_secret'), {
      overlap_seconds: 3600,
    })

    const lacre = await upgradeAfterCrash(engine, { storage, oldNode })
    await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })
    lacre.clock.advanceTime(3600_000)
    await lacre.publishEvent()
    const [duringOverlap, afterOverlap] = await receiver.waitForRequests(2)
    expect(duringOverlap.headers).toMatchObject({
      'lacre-signature': buildExpectedSignature([secret, endpoint.secret], duringOverlap),
      'x-token': 'private',
    })
    expect(afterOverlap.headers['lacre-signature']).toBe(buildExpectedSignature([secret], afterOverlap))
  })

  test('delivers its ordered and pull backlogs, and what was leased at a kill -9', async () => {
    const { storage, oldNode } = await startRelease(engine)
    const orderedReceiver = await startReceiver(neverRespond)
    // Only the first event succeeds, so the lease batch is left partly completed.
    const leasedReceiver = await startReceiver(({ body }) => (JSON.parse(body).data === 0 ? 200 : undefined))
    await oldNode.createEndpoint({ url: orderedReceiver.url, ordered: true })
    await oldNode.createEndpoint({ url: leasedReceiver.url })
    const pullEndpoint = await oldNode.createEndpoint({ kind: 'pull' })
    const ids = await publishEventBatch(oldNode, [0, 1, 2, 3, 4])
    const [pulled] = (await oldNode.requestJson('POST', getEndpointPath(pullEndpoint, 'pull'), { limit: 1 }))
      .data
    await Promise.all([orderedReceiver.waitForRequests(1), leasedReceiver.waitForRequests(5)])
    await oldNode.waitForResource('/v1/overview', { pending: 14 })

    await oldNode.kill('SIGKILL')
    for (const receiver of [orderedReceiver, leasedReceiver]) {
      receiver.requests.length = 0
      receiver.handler = () => 200
    }
    const lacre = await startLacre(engine, storage)
    lacre.clock.advanceTime(LEASE_EXPIRY_MS)
    const backlog = (await lacre.requestJson('POST', getEndpointPath(pullEndpoint, 'pull'), {})).data
    expect(backlog.map(({ headers }) => headers['X-Webhook-Id'])).toEqual(ids.slice(1))
    const delivery_ids = [pulled, ...backlog].map(({ delivery_id }) => delivery_id)
    expect(await lacre.requestJson('POST', getEndpointPath(pullEndpoint, 'ack'), { delivery_ids })).toEqual({
      acknowledged: 5,
    })

    await lacre.waitForResource('/v1/overview', { pending: 0 })
    expect(getEventIds(orderedReceiver.requests)).toEqual(ids)
    expect(getEventIds(leasedReceiver.requests).sort()).toEqual(ids.slice(1))
    expect((await lacre.requestJson('GET', '/v1/deliveries?status=succeeded')).data).toHaveLength(15)
  })

  test('cannot be opened by 87cf458 once it is migrated', async () => {
    const { storage, oldNode } = await startRelease(engine)
    await oldNode.kill('SIGTERM')
    const env = toEnvironment({ ...storage, port: 0 })
    expect((await runCommand(['migrate'], { env })).stdout).toContain(`from version 1 to ${SCHEMA_VERSION}`)
    expect(await runCommand(['serve'], { ...release, env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('newer Lacre'),
    })
  })
})

test('on SQLite, no command migrates the schema under a running server of 87cf458', async () => {
  const { storage, oldNode } = await startRelease('SQLite')
  expect(await runCommand(['migrate'], { env: toEnvironment(storage) })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/already serving.*upgraded from version 1/),
  })
  await oldNode.publishEvent()
})

test.each(ENGINES)(
  'on %s, lacre keys and lacre rekey leave the schema of 87cf458 unchanged',
  async (engine) => {
    const { storage, oldNode } = await startRelease(engine)
    await oldNode.kill('SIGTERM')
    const env = toEnvironment({ ...storage, newEncryptionKey: 'ab'.repeat(32) })
    for (const args of [['keys', 'list'], ['rekey']])
      expect(await runCommand(args, { env })).toMatchObject(OLDER_SCHEMA_FAILURE)
    await (await startServerProcess(storage, release)).publishEvent()
  },
)

test('on PostgreSQL, a migration that waits for a reader lets a node of 87cf458 continue', async () => {
  const { storage, oldNode } = await startRelease('PostgreSQL')
  const reader = await connectToPostgres(storage.databaseUrl)
  onTestFinished(() => reader.end())
  await reader.query('BEGIN; LOCK attempts IN ACCESS SHARE MODE')
  const migration = runCommand(['migrate'], { env: toEnvironment(storage) })
  const waitingLocks = `SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'attempts'::regclass
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND mode = 'AccessExclusiveLock'`
  await expect.poll(() => selectRows(storage, waitingLocks)).toHaveLength(1)

  await oldNode.publishEvent()
  await reader.query('COMMIT')
  expect(await migration).toMatchObject({ code: 0 })
})

test('lacre copy moves a SQLite file of 87cf458 to PostgreSQL once it is migrated', async () => {
  const { storage, oldNode } = await startRelease('SQLite')
  await oldNode.createEndpoint({ kind: 'pull' })
  const { id } = await oldNode.publishEvent()
  await oldNode.kill('SIGTERM')
  const { databaseUrl } = await createEmptyStorage('PostgreSQL')
  const runCopy = () => runCommand(['copy'], { env: toEnvironment({ ...storage, databaseUrl }) })
  expect(await runCopy()).toMatchObject(OLDER_SCHEMA_FAILURE)
  await runCommand(['migrate'], { env: toEnvironment(storage) })
  expect(await runCopy()).toMatchObject({ code: 0 })
  expect(await selectRows({ databaseUrl }, 'SELECT event_id FROM pending_deliveries')).toEqual([
    { event_id: id },
  ])
})

test('on PostgreSQL, outbox rows, refusals and grants of 87cf458 survive', async () => {
  const { storage, oldNode } = await startRelease('PostgreSQL')
  const receiver = await startReceiver()
  await oldNode.createEndpoint({ url: receiver.url })
  await oldNode.requestJson('PUT', '/v1/event_types/strict', { schema: { type: 'string' } })
  const role = `app_${new URL(storage.databaseUrl).pathname.slice(1)}`
  await runQuery(
    storage.databaseUrl,
    `CREATE ROLE ${role}; GRANT USAGE ON SCHEMA lacre TO ${role};
    GRANT EXECUTE ON FUNCTION lacre.publish(text, text, text, text, timestamptz) TO ${role}`,
  )
  const publishAsApplication = async (type) =>
    (
      await runQuery(
        storage.databaseUrl,
        `SET ROLE ${role}; SELECT lacre.publish('${type}', '${EXACT_DATA}') AS id`,
      )
    )[1].rows[0].id
  const refusedId = await publishAsApplication('strict')
  const refusals = await oldNode.waitForResource('/v1/outbox/refusals', { data: [{ id: refusedId }] })
  await oldNode.kill('SIGKILL')
  const ids = [await publishAsApplication('deal.won'), await publishAsApplication('deal.won')]

  const lacre = await startLacre('PostgreSQL', storage)
  ids.push(await publishAsApplication('deal.won'))
  await lacre.waitForResource('/v1/outbox/refusals', {
    data: [{ ...refusals.data[0], reason: null, params: null }],
  })
  await lacre.requestJson('DELETE', '/v1/event_types/strict')
  await lacre.requestJson('POST', `/v1/outbox/refusals/${refusedId}/retry`)
  const requests = await receiver.waitForRequests(4)
  expect(getEventIds(requests).sort()).toEqual([refusedId, ...ids].sort())
  for (const { body } of requests) expect(body).toContain(EXACT_DATA)
})

test('on PostgreSQL, a busy node of 87cf458 loses nothing at a migration, and then changes no data', async () => {
  const { storage, oldNode } = await startRelease('PostgreSQL')
  const receiver = await startReceiver(() => (receiver.requests.length % 5 === 0 ? 500 : 200))
  const endpoint = await oldNode.createEndpoint({ url: receiver.url, retry_schedule: Array(20).fill(0) })
  const acceptedIds = []
  const publishers = Array.from({ length: 4 }, async () => {
    for (let count = 0; count < 20_000; count++) {
      const { status, body } = await oldNode.sendRequest('POST', '/v1/events', {
        type: 'deal.won',
        data: count,
      })
      if (status !== 202) return status
      acceptedIds.push(body.id)
    }
  })
  await receiver.waitForRequests(50)
  expect(await runCommand(['migrate'], { env: toEnvironment(storage) })).toMatchObject({ code: 0 })
  expect(await Promise.all(publishers)).toEqual([503, 503, 503, 503])

  const dumpTables = async () => {
    const tables = await selectRows(
      storage,
      `SELECT tablename FROM pg_tables WHERE schemaname = 'lacre' ORDER BY 1`,
    )
    return Promise.all(
      tables.map(({ tablename }) => selectRows(storage, `SELECT t::text FROM ${tablename} t ORDER BY 1`)),
    )
  }
  const dumpBefore = await dumpTables()
  const [{ id: deliveryId }] = await selectRows(storage, 'SELECT id FROM completed_deliveries LIMIT 1')
  for (const [method, path, body] of [
    ['GET', '/readyz'],
    ['POST', '/v1/events/batch', { events: [{ type: 'a', data: 1 }] }],
    ['POST', '/v1/webhook_endpoints', { url: receiver.url }],
    ['PATCH', getEndpointPath(endpoint), { status: 'disabled' }],
    ['POST', getEndpointPath(endpoint, 'rotate_secret'), {}],
    ['POST', getEndpointPath(endpoint, 'replay'), { since: '2000-01-01T00:00:00Z' }],
    ['DELETE', getEndpointPath(endpoint)],
    ['POST', `/v1/deliveries/${deliveryId}/retry`],
    ['PUT', '/v1/event_types/a', {}],
    ['DELETE', '/v1/tenants/default'],
  ])
    expect([path, (await oldNode.sendRequest(method, path, body)).status]).toEqual([path, 503])
  expect(await dumpTables()).toEqual(dumpBefore)

  const lacre = await startLacre('PostgreSQL', storage)
  lacre.clock.advanceTime(LEASE_EXPIRY_MS)
  await lacre.waitForResource('/v1/overview', { pending: 0 })
  const succeeded = await selectRows(
    storage,
    `SELECT event_id FROM completed_deliveries WHERE status = 'succeeded'`,
  )
  expect(succeeded.map(({ event_id }) => event_id).sort()).toEqual(acceptedIds.sort())
  expect([...new Set(getEventIds(receiver.requests))].sort()).toEqual(acceptedIds)
})
