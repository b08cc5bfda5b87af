import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { inspect, promisify } from 'node:util'
import { EdgeVM } from '@edge-runtime/vm'
import { buildSync } from 'esbuild'
import { expect, test } from 'vitest'
import { isApiError, Lacre, LacreApiError } from '../../../src/sdk/index.ts'
import { ADMIN_KEY } from '../../support/api.ts'
import { collectItems } from '../../support/collect.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

const createClient = ({ url }, options = {}) =>
  new Lacre({ apiKey: ADMIN_KEY, baseUrl: `${url}/`, ...options })
const EVENT = { type: 'a', data: 1 }

test.each(ENGINES)('on %s it registers, publishes raw text, and verifies the delivery', async (engine) => {
  const lacre = createClient(await startLacre(engine))
  const receiver = await startReceiver()
  const tenant = 'ação/?#% &+'
  const { secret } = await lacre.endpoints.create({ url: receiver.url, tenant })
  const rawData = '{"id":9007199254740993,"b":1.10}'
  const timestamp = new Date(0)
  const { id } = await lacre.events.publish({ type: 'a', tenant, timestamp, rawData: `\uFEFF${rawData}\r\n` })
  const [{ bytes, body, headers }] = await receiver.waitForRequests()
  expect(body).toContain(`"data":${rawData}}`)
  const event = await lacre.webhooks.constructEvent(bytes, headers['lacre-signature'], secret)
  expect(event).toMatchObject({ id, timestamp: timestamp.toISOString() })
  expect(await lacre.tenants.get(tenant)).toMatchObject({ id: tenant })
  expect(await collectItems(lacre.deliveries.list({ tenant, status: undefined }))).toMatchObject([
    { event_id: id },
  ])
})

test('a list is iterated over all its pages, or read a page at a time', async () => {
  const lacre = createClient(await startLacre('SQLite'))
  const ids = (await lacre.events.publishBatch(Array(5).fill(EVENT))).map(({ id }) => id).reverse()
  const list = lacre.events.list({ limit: 2 })
  expect((await collectItems(list)).map(({ id }) => id)).toEqual(ids)
  expect((await collectItems(list.pages())).map(({ data }) => data.length)).toEqual([2, 2, 1])
  const secondPage = await list.page((await list.page()).next_cursor)
  expect(secondPage.data.map(({ id }) => id)).toEqual(ids.slice(2, 4))
})

test("an API error has the problem's code, reason, params and field, and is not retried", async () => {
  let callCount = 0
  const fetchAndCount = (...args) => ++callCount && fetch(...args)
  const lacre = createClient(await startLacre('SQLite'), { fetch: fetchAndCount })
  const error = await lacre.events.publishBatch([EVENT, { type: 'a b', data: 1 }]).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(LacreApiError)
  expect(error).toMatchObject({
    code: 'invalid_value',
    reason: 'invalid_event_type',
    params: { field: 'events[1].type' },
    status: 422,
    field: 'events[1].type',
    transient: false,
  })
  expect([isApiError(error, 'invalid_value'), isApiError(error, 'not_found'), callCount]).toEqual([
    true,
    false,
    1,
  ])
})

test('params contains the values of the reason', async () => {
  const lacre = createClient(await startLacre('SQLite', { maxDataSize: '1KiB' }))
  const error = await lacre.events.publish({ type: 'a', data: 'x'.repeat(2000) }).catch((thrown) => thrown)
  expect([error.code, error.reason]).toEqual(['payload_too_large', 'data_too_large'])
  expect(error.params).toEqual({ field: 'data', size: 2002, limit: 1024 })
})

test.each([
  ['connection_failed', () => Promise.reject(new TypeError('fetch failed'))],
  ['unexpected_response', async () => new Response('<html>', { status: 502 })],
  // A problem document from a server version that has no reasons.
  ['not_found', async () => Response.json({ code: 'not_found', detail: 'Not found.' }, { status: 404 })],
])('%s without a reason from the server has an undefined reason and empty params', async (code, fetch) => {
  const lacre = createClient({ url: 'http://127.0.0.1' }, { fetch, maxRetries: 0 })
  const error = await lacre.me().catch((thrown) => thrown)
  expect([error.code, error.reason, error.params]).toEqual([code, undefined, {}])
})

test('a publish whose response is lost is sent again, and stored once', async () => {
  const server = await startLacre('SQLite')
  let callCount = 0
  const fetchAndDropResponse = async (...args) => {
    const response = await fetch(...args)
    if (++callCount % 2 === 1) throw new TypeError('fetch failed')
    return response
  }
  const lacre = createClient(server, { fetch: fetchAndDropResponse })
  const receipts = [await lacre.events.publish(EVENT), ...(await lacre.events.publishBatch([EVENT, EVENT]))]
  expect(callCount).toBe(4)
  expect((await collectItems(server.embedded.api.events.list())).reverse()).toMatchObject(receipts)

  await expect(lacre.endpoints.create({ kind: 'pull' })).rejects.toMatchObject({ code: 'connection_failed' })
  expect(callCount).toBe(5)
})

test('it waits for Retry-After, unless that exceeds a minute', async () => {
  const requestTimes = []
  const rateLimitedServer = await startReceiver(({ response }) => {
    response
      .writeHead(429, { 'retry-after': requestTimes.push(performance.now()) === 1 ? '1' : '3600' })
      .end()
  })
  await expect(createClient(rateLimitedServer).events.publish(EVENT)).rejects.toMatchObject({
    status: 429,
    retryAfterMs: 3_600_000,
  })
  expect(requestTimes).toHaveLength(2)
  expect(requestTimes[1] - requestTimes[0]).toBeGreaterThan(990)
})

test('a call fails at its timeout, and its signal aborts it even between attempts', async () => {
  const stalledServer = await startReceiver(({ response }) => void response.write('{'))
  await expect(createClient(stalledServer).me({ timeoutMs: 50, maxRetries: 1 })).rejects.toMatchObject({
    code: 'timeout',
  })

  const controller = new AbortController()
  const fetchUnavailable = async () => {
    setTimeout(() => controller.abort('cancelled'), 10)
    return new Response('', { status: 503, headers: { 'retry-after': '60' } })
  }
  await expect(
    createClient(stalledServer, { fetch: fetchUnavailable }).me({ signal: controller.signal }),
  ).rejects.toBe('cancelled')
})

test('a redirect or a web page is never treated as success', async () => {
  const mockServer = await startReceiver(
    ({ response }) => void response.writeHead(301, { location: '/b' }).end(),
  )
  const publishEvent = () => createClient(mockServer).events.publish(EVENT)
  await expect(publishEvent()).rejects.toMatchObject({ code: 'unexpected_response', status: 301 })
  mockServer.handler = ({ response }) => void response.end('<html>')
  await expect(publishEvent()).rejects.toMatchObject({ code: 'unexpected_response', status: 200 })
  expect(mockServer.requests).toHaveLength(2)
})

test('invalid arguments throw a TypeError, send no request and do not expose the key', async () => {
  const mockServer = await startReceiver()
  const lacre = createClient(mockServer)
  const invalidCalls = [
    () => lacre.events.publish({ type: 'a', rawData: '1,"tenant":"other"' }),
    () => lacre.events.publish({ type: 'a', rawData: '"\ud800"' }),
    () => lacre.events.publish({ type: 'a', rawData: '1', data: 1 }),
    () => lacre.portalLinks.delete('acme', '..'),
    () => lacre.endpoints.get(''),
    () => lacre.endpoints.get(undefined),
    () => lacre.me({ timeoutMs: Number.NaN }),
    () => new Lacre().me(),
    () => createClient(mockServer, { apiKey: `${ADMIN_KEY}\nb` }).me(),
  ]
  for (const runInvalidCall of invalidCalls) {
    const error = await runInvalidCall().catch((thrown) => thrown)
    expect(error).toBeInstanceOf(TypeError)
    expect(error.message).not.toContain(ADMIN_KEY)
  }
  expect(mockServer.requests).toEqual([])
  expect(inspect(lacre, { depth: null })).not.toContain(ADMIN_KEY)
})

test('it runs with only web platform globals', async () => {
  const { url } = await startLacre('SQLite')
  const buildOptions = {
    entryPoints: ['src/sdk/index.ts'],
    bundle: true,
    write: false,
    globalName: 'sdk',
  }
  const runtime = new EdgeVM({
    initialCode: buildSync({ ...buildOptions, platform: 'browser' }).outputFiles[0].text,
  })
  const script = `new sdk.Lacre(${JSON.stringify({ apiKey: ADMIN_KEY, baseUrl: url })}).events.publish({ type: 'a', data: 1 })`
  expect((await runtime.evaluate(script)).id).toMatch(/^evt_/)
})

test("the embedded library's client is an admin, and its links use the listening address", async () => {
  const { embedded, url } = await startLacre('SQLite')
  expect(await embedded.api.me()).toMatchObject({ id: 'library', role: 'admin' })
  expect((await embedded.api.portalLinks.create('acme')).url).toContain(`${url}/portal/`)
  const { id } = await embedded.api.endpoints.create({ kind: 'pull' })
  const pullPromise = embedded.api.endpoints.pull(id, { wait_seconds: 30 })
  await embedded.api.events.publish(EVENT)
  const [{ delivery_id }] = await pullPromise
  expect(await embedded.api.endpoints.ack(id, [delivery_id])).toEqual({ acknowledged: 1 })
  const signal = AbortSignal.timeout(20)
  await expect(embedded.api.endpoints.pull(id, { wait_seconds: 60 }, { signal })).rejects.toThrow(/timeout/)
  expect(await embedded.api.endpoints.delete(id)).toBeUndefined()
})

test('the example in docs/sdk.md runs', async () => {
  const { url, embedded, waitForDelivery, publishEvent } = await startLacre('SQLite', {
    retrySchedule: 'none',
  })
  const receiver = await startReceiver(() => 500)
  await embedded.api.endpoints.create({ url: receiver.url, tenant: 'acme' })
  const { id } = await publishEvent({ tenant: 'acme' })
  await waitForDelivery(id, { status: 'failed' })
  receiver.handler = () => 200
  const [, code] = /```ts\n(.*?)```/s.exec(readFileSync('docs/sdk.md', 'utf8'))
  const env = { LACRE_API_KEY: ADMIN_KEY, LACRE_URL: url }
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', code], { env })
  expect(stdout).toMatch(/^published evt_/)
  await waitForDelivery(id, { status: 'succeeded' })
})
