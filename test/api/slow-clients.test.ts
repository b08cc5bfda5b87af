import { expect, test } from 'vitest'
import { startLacre } from '../support/lacre.ts'
import { matchProblem } from './problem-matcher.ts'
import { buildRequestHead, openRawRequest } from './raw-request.ts'

const LARGE_EVENT = { data: 'x'.repeat(900_000) }
const runConcurrently = (count, createTask) => Promise.all(Array.from({ length: count }, createTask))

/** Sends headers and no body. Resolves once the server has received the headers. */
async function openStalledUpload(lacre, path, headers) {
  const request = await openRawRequest(
    lacre,
    buildRequestHead(`POST ${path}`, { Expect: '100-continue', ...headers }),
  )
  await expect.poll(() => request.socket.bytesRead).toBeGreaterThan(0)
  return request
}

test('clients that send nothing, or send headers slowly, delay no other client and are disconnected', async () => {
  const lacre = await startLacre('SQLite')
  const idleClients = await runConcurrently(100, () => openRawRequest(lacre))
  const slowClients = await runConcurrently(100, () =>
    openRawRequest(lacre, 'POST /v1/events HTTP/1.1\r\nHost: lacre\r\nSlow: '),
  )
  const writeTimer = setInterval(() => slowClients.map(({ send }) => send('a')), 500)

  await lacre.publishEvent(LARGE_EVENT)
  expect([...idleClients, ...slowClients].filter(({ socket }) => socket.destroyed)).toEqual([])
  await Promise.all([...idleClients, ...slowClients].map(({ closed }) => closed)).finally(() =>
    clearInterval(writeTimer),
  )
  expect(await idleClients[0].response).toMatchObject(matchProblem(408, 'request_timeout', 'request_timeout'))
})

test("a tenant's stalled uploads block neither the operator's large events nor another tenant's", async () => {
  const lacre = await startLacre('SQLite')
  const createKey = async (role) =>
    (await lacre.requestJson('POST', '/v1/api_keys', { role, tenant: 'slow' })).key
  const [managerKey, publishKey] = [await createKey('manager'), await createKey('publish')]
  const openUploadWithKey = (key, path, bytes) =>
    openStalledUpload(lacre, path, { Authorization: `Bearer ${key}`, 'Content-Length': bytes })
  await runConcurrently(100, () => openUploadWithKey(managerKey, '/v1/webhook_endpoints', 256 * 1024))
  await runConcurrently(30, () => openUploadWithKey(publishKey, '/v1/events', 1024 * 1024))

  await lacre.publishEvent(LARGE_EVENT)
  await lacre.publishEvent({ ...LARGE_EVENT, tenant: 'other' })
})

test('when the body limiter is full, a large body is a 429 with Retry-After, and a small one is accepted', async () => {
  const lacre = await startLacre('SQLite')
  const stalledUploads = await runConcurrently(20, () =>
    openStalledUpload(lacre, '/v1/events', { 'Content-Length': 1024 * 1024 }),
  )
  const largeResponse = lacre.sendRequest('POST', '/v1/events', { type: 'a', ...LARGE_EVENT })
  await lacre.publishEvent()
  expect(await largeResponse).toMatchObject(matchProblem(429, 'overloaded', 'request_buffer_full'))
  expect((await largeResponse).headers.get('retry-after')).toBe('1')

  for (const { socket } of stalledUploads) socket.destroy()
  await lacre.publishEvent(LARGE_EVENT)
})
