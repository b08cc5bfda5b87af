import { describe, expect, test } from 'vitest'
import { ROUTES } from '../../src/api/routes/index.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { INVALID_KEY_PROBLEM, LINK_EXPIRED_PROBLEM } from './problem-matcher.ts'
import { buildRequestHead, openRawRequest } from './raw-request.ts'

const EVENT = { type: 'deal.won', data: 'x'.repeat(40_000) }
const ENDPOINT = { url: 'http://127.0.0.1:1/' }

/** Sends a request head, and resolves once the server has authenticated it. */
async function openAuthenticatedRequest(lacre, requestLine, key, headers) {
  // Caches the key, so that the headers are authenticated before the 100 Continue is read.
  await lacre.authenticateWith(key).requestJson('GET', '/v1/me')
  const head = buildRequestHead(requestLine, {
    Authorization: `Bearer ${key}`,
    Expect: '100-continue',
    ...headers,
  })
  const request = await openRawRequest(lacre, head)
  await expect.poll(() => request.socket.bytesRead).toBeGreaterThan(0)
  return request
}

/** Resolves, once the server has accepted the headers, to a function that sends the body. */
async function sendHeaders(lacre, path, key, body) {
  const json = JSON.stringify(body)
  const request = await openAuthenticatedRequest(lacre, `POST ${path}`, key, {
    'Content-Length': json.length,
  })
  return () => request.send(json).then(() => request.response)
}

describe.each(ENGINES)('on %s', (engine) => {
  test.each([
    ['manager', '/v1/webhook_endpoints', ENDPOINT, '/v1/webhook_endpoints'],
    ['publish', '/v1/events', EVENT, '/v1/events'],
    ['publish', '/v1/events/batch', { events: [EVENT] }, '/v1/events'],
  ])('a %s key deleted before the body of POST %s arrives is a 401', async (role, path, body, listPath) => {
    const lacre = await startLacre(engine)
    const { id, key } = await lacre.requestJson('POST', '/v1/api_keys', { role, tenant: 'acme' })
    const sendBody = await sendHeaders(lacre, path, key, body)

    await lacre.requestJson('DELETE', `/v1/api_keys/${id}`)
    expect(await sendBody()).toMatchObject(INVALID_KEY_PROBLEM)
    expect((await lacre.requestJson('GET', listPath)).data).toEqual([])
  })

  test('a portal link that expires before the body arrives is a 401', async () => {
    const lacre = await startLacre(engine)
    const { url } = await lacre.requestJson('POST', '/v1/tenants/acme/portal_links', {
      expires_in_seconds: 60,
    })
    const sendBody = await sendHeaders(lacre, '/v1/webhook_endpoints', url.split('token=')[1], ENDPOINT)

    lacre.clock.advanceTime(61_000)
    expect(await sendBody()).toMatchObject(LINK_EXPIRED_PROBLEM)
    expect((await lacre.requestJson('GET', '/v1/webhook_endpoints')).data).toEqual([])
  })
})

test.each([
  ['a declared length', { 'Content-Length': 2 }, '{}'],
  ['an empty chunked body', { 'Transfer-Encoding': 'chunked' }, '0\r\n\r\n'],
])('with %s, every route that reads a body rejects a key deleted meanwhile', async (_, headers, body) => {
  const lacre = await startLacre('SQLite')
  const { id, key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'admin' })
  const requests = []
  for (const { method, path } of ROUTES.filter((route) => route.method !== 'GET')) {
    const requestLine = `${method} ${path.replace(/\{\w+\}/g, 'id')}`
    const request = await openAuthenticatedRequest(lacre, requestLine, key, headers)
    requests.push({ requestLine, ...request })
  }

  await lacre.requestJson('DELETE', `/v1/api_keys/${id}`)
  for (const { send } of requests) await send(body)
  for (const { requestLine, response } of requests)
    expect(await response, requestLine).toMatchObject(INVALID_KEY_PROBLEM)
})

test('a key deleted while a GET waits for the body limiter is a 401', async () => {
  const lacre = await startLacre('SQLite')
  const { id, key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'admin' })
  const headers = { 'Content-Length': 200_000 }
  // 16 MiB and 4 MiB fill the limiter.
  const blockers = []
  for (const mebibytes of [16, 4]) {
    const length = { 'Content-Length': mebibytes * 1024 * 1024 }
    blockers.push(await openAuthenticatedRequest(lacre, 'POST /v1/events/batch', key, length))
  }
  const request = await openAuthenticatedRequest(lacre, 'GET /v1/events', key, headers)

  await lacre.requestJson('DELETE', `/v1/api_keys/${id}`)
  for (const { socket } of blockers) socket.destroy()
  expect(await request.response).toMatchObject(INVALID_KEY_PROBLEM)
})

test.each(['POST', 'PATCH'])(
  'a key deleted during the DNS lookup of %s on an endpoint is a 401',
  async (method) => {
    let finishLookup: (addresses: string[]) => void
    const resolver = () =>
      new Promise<string[]>((resolve) => {
        finishLookup = resolve
      })
    const lacre = await startLacre('SQLite', { resolver })
    const { secret, ...endpoint } = await lacre.createEndpoint({ ...ENDPOINT, tenant: 'acme' })
    const { id, key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'acme' })
    const path = `/v1/webhook_endpoints${method === 'PATCH' ? `/${endpoint.id}` : ''}`
    const response = lacre.authenticateWith(key).sendRequest(method, path, { url: 'https://slow-dns.test/' })
    await expect.poll(() => finishLookup).toBeDefined()

    await lacre.requestJson('DELETE', `/v1/api_keys/${id}`)
    finishLookup(['127.0.0.1'])
    expect(await response).toMatchObject(INVALID_KEY_PROBLEM)
    expect((await lacre.requestJson('GET', '/v1/webhook_endpoints')).data).toEqual([endpoint])
  },
)
