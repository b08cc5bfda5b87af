import dns from 'node:dns'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startLacre } from '../support/lacre.ts'
import { connectToPostgres } from '../support/stores.ts'
import { buildRequestHead, openRawRequest } from './raw-request.ts'

const MIB = 1024 * 1024
/** Without a Content-Length, the request acquires body limiter capacity for the largest batch. */
const buildUploadHead = (headers = {}) =>
  buildRequestHead('POST /v1/events/batch', { 'Transfer-Encoding': 'chunked', ...headers })
const LARGE_BATCH = { events: Array(5).fill({ type: 'a', data: 'x'.repeat(MIB - 2) }) }

/** Resolves once the server has seen the connection close. */
async function disconnect({ socket, closed }) {
  socket.end()
  await closed
}

/** Sends a request head with an uncached key, and disconnects while the key lookup is blocked. */
async function disconnectDuringKeyLookup(lacre, buildHead) {
  const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'admin' })
  const database = await connectToPostgres(lacre.data.databaseUrl)
  await database.query('BEGIN; LOCK TABLE api_keys')
  await disconnect(await openRawRequest(lacre, buildHead({ Authorization: `Bearer ${key}` })))
  await database.end()
  await lacre.authenticateWith(key).requestJson('GET', '/v1/me')
}

test('a client that disconnects during the key lookup holds no body limiter capacity', async () => {
  const lacre = await startLacre('PostgreSQL')
  await disconnectDuringKeyLookup(lacre, buildUploadHead)
  expect((await lacre.sendRequest('POST', '/v1/events/batch', LARGE_BATCH)).status).toBe(202)
})

test('a client that disconnects during the key lookup leases no delivery', async () => {
  const lacre = await startLacre('PostgreSQL')
  const path = `/v1/webhook_endpoints/${(await lacre.createEndpoint({ kind: 'pull' })).id}/pull`
  await lacre.publishEvent()
  await disconnectDuringKeyLookup(lacre, (headers) =>
    buildRequestHead(`POST ${path}`, headers).replace(/Content-Type.*\r\n/, ''),
  )
  // Waits long enough for the disconnected pull to have leased the delivery, if it could.
  await lacre.requestJson(
    'POST',
    `/v1/webhook_endpoints/${(await lacre.createEndpoint({ kind: 'pull' })).id}/pull`,
    {
      wait_seconds: 0.3,
    },
  )
  expect((await lacre.requestJson('POST', path, { wait_seconds: 5 })).data).toHaveLength(1)
})

test('a client that disconnects with a pipelined upload holds no body limiter capacity', async () => {
  const lacre = await startLacre('SQLite')
  const { id } = await lacre.createEndpoint({ kind: 'pull' })
  const pullBody = '{"wait_seconds":50}'
  const pullRequest =
    buildRequestHead(`POST /v1/webhook_endpoints/${id}/pull`, { 'Content-Length': pullBody.length }) +
    pullBody
  await disconnect(await openRawRequest(lacre, pullRequest + buildUploadHead()))
  expect((await lacre.sendRequest('POST', '/v1/events/batch', LARGE_BATCH)).status).toBe(202)
})

test('on localhost, shutdown closes every connection, whichever address the resolver returns first', async () => {
  const { lookup } = dns
  const addresses = ['127.0.0.2', '127.0.0.1'].map((address) => ({ address, family: 4 }))
  const lookupSpy = vi.spyOn(dns, 'lookup').mockImplementation((host, options, response) => {
    if (host !== 'localhost') return lookup(host, options, response)
    setImmediate(() =>
      options.all ? response(null, addresses) : (response ?? options)(null, addresses[0].address, 4),
    )
  })
  onTestFinished(() => lookupSpy.mockRestore())
  const lacre = await startLacre('SQLite', { host: 'localhost' })
  const stalledRequest = await openRawRequest(
    lacre,
    buildRequestHead('POST /v1/events', { Expect: '100-continue', 'Content-Length': 9 }),
  )
  await expect.poll(() => stalledRequest.socket.bytesRead).toBeGreaterThan(0)

  await lacre.close()
  await expect.poll(() => stalledRequest.socket.destroyed, { timeout: 8000 }).toBe(true)
})
