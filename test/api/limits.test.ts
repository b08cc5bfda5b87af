import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { MISSING_KEY_PROBLEM, matchInvalidValue, matchProblem } from './problem-matcher.ts'
import { buildRequestHead, openRawRequest } from './raw-request.ts'

const MIB = 1024 * 1024
const MAX_EVENT_BODY_BYTES = MIB + 64 * 1024
const [EVENTS_PATH, BATCH_PATH, ENDPOINTS_PATH] = ['/v1/events', '/v1/events/batch', '/v1/webhook_endpoints']

const buildEvent = (fields) => ({ type: 'a', data: 0, ...fields })
const buildNestedEvent = (depth) => `{"type":"a","data":${'['.repeat(depth)}${']'.repeat(depth)}}`
const buildHeaders = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`X-${index}`, 'a']))
const buildPaddedBatch = (bytes) =>
  JSON.stringify({ events: Array(16).fill(buildEvent({ data: 'x'.repeat(MIB - 99) })) }).padEnd(bytes)

const buildMultibyteBatch = (bytes) => ({
  events: [buildEvent({ data: 'é'.repeat(500) + 'x'.repeat(bytes - 1002) })],
})

/** Each case is a limit's name, its value, the path, a function that builds a body of a given size, the reason, and the field. */
const buildLimitCases = (url) => [
  [
    'data',
    MIB,
    EVENTS_PATH,
    (bytes) => buildEvent({ data: 'x'.repeat(bytes - 2) }),
    'data_too_large',
    'data',
  ],
  ['data', MIB, BATCH_PATH, buildMultibyteBatch, 'data_too_large', 'events[0].data'],
  ['deep', 128, EVENTS_PATH, buildNestedEvent, 'json_too_deep'],
  ['deep', 128, BATCH_PATH, (depth) => `{"events":[${buildNestedEvent(depth)}]}`, 'json_too_deep'],
  [
    'events',
    1000,
    BATCH_PATH,
    (count) => ({ events: Array(count).fill(buildEvent({})) }),
    'too_many_items',
    'events',
  ],
  ['body', 16 * MIB, BATCH_PATH, buildPaddedBatch, 'body_too_large'],
  ...[
    ['type', 200, EVENTS_PATH, (length) => buildEvent({ type: 'aZ9_.:/-'.padEnd(length, 'a') })],
    ['tenant', 255, EVENTS_PATH, (length) => buildEvent({ tenant: '😀'.repeat(length) })],
    ['idempotency_key', 255, EVENTS_PATH, (length) => buildEvent({ idempotency_key: '😀'.repeat(length) })],
    ['tenant', 255, ENDPOINTS_PATH, (length) => ({ url, tenant: '😀'.repeat(length) })],
    ['url', 2048, ENDPOINTS_PATH, (length) => ({ url: `${url}/`.padEnd(length, 'a') })],
    ['secret', 256, ENDPOINTS_PATH, (length) => ({ url, secret: 'k'.repeat(length) })],
  ].map(([field, ...lengthCase]) => [field, ...lengthCase, 'too_long', field]),
  [
    'headers',
    20,
    ENDPOINTS_PATH,
    (count) => ({ url, headers: buildHeaders(count) }),
    'too_many_items',
    'headers',
  ],
]

/** Starts a server that crashes if a request makes it allocate much more than the request's size. */
async function startHeapLimitedServer(engine) {
  return startServerProcess(await createEmptyStorage(engine), {
    env: { NODE_OPTIONS: '--max-old-space-size=128' },
  })
}

function getPeakMemoryBytes({ child }) {
  return Number(/VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) * 1024
}

describe.each(ENGINES)('on %s', (engine) => {
  test('each limit is accepted, and one more is rejected by name with nothing stored', async () => {
    const lacre = await startHeapLimitedServer(engine)
    const limits = buildLimitCases((await startReceiver()).url)
    for (const [name, limit, path, buildBody, reason, field] of limits) {
      const [status, code] = reason.endsWith('_too_large')
        ? [413, 'payload_too_large']
        : [422, 'limit_exceeded']
      expect(await lacre.sendRequest('POST', path, buildBody(limit + 1)), name).toMatchObject(
        matchProblem(status, code, reason, { limit, ...(field && { field }) }, name),
      )
    }
    for (const path of [EVENTS_PATH, ENDPOINTS_PATH, '/v1/tenants'])
      expect((await lacre.requestJson('GET', path)).data).toEqual([])
    for (const [, limit, path, buildBody] of limits) await lacre.requestJson('POST', path, buildBody(limit))
  })

  test('a tenant has 100 endpoints at most, even with concurrent requests, and a deletion frees a slot', async () => {
    const lacre = await startLacre(engine)
    const createEndpoint = (tenant) =>
      lacre.sendRequest('POST', ENDPOINTS_PATH, { tenant, url: 'https://not-yet.test/' })
    const responses = await Promise.all(Array.from({ length: 105 }, () => createEndpoint('acme')))
    const rejected = responses.filter(({ status }) => status !== 201)
    expect(rejected).toMatchObject(
      Array(5).fill(
        matchProblem(422, 'limit_exceeded', 'too_many_endpoints', { limit: 100 }, '100 endpoints'),
      ),
    )
    expect((await createEndpoint('other')).status).toBe(201)
    await lacre.requestJson(
      'DELETE',
      `${ENDPOINTS_PATH}/${responses.find(({ status }) => status === 201).body.id}`,
    )
    expect((await createEndpoint('acme')).status).toBe(201)
  })

  test('a tenant id in a path, and an overlap, are accepted at their limits and rejected above them', async () => {
    const lacre = await startLacre(engine)
    const createLink = (length) =>
      lacre.sendRequest('POST', `/v1/tenants/${'😀'.repeat(length)}/portal_links`)
    expect((await createLink(255)).status).toBe(201)
    expect(await createLink(256)).toMatchObject(
      matchProblem(422, 'limit_exceeded', 'too_long', { field: 'id', limit: 255 }),
    )
    const { id } = await lacre.createEndpoint({ url: 'https://not-yet.test/' })
    const rotateSecret = (overlap_seconds) =>
      lacre.sendRequest('POST', `${ENDPOINTS_PATH}/${id}/rotate_secret`, { overlap_seconds })
    expect((await rotateSecret(604_800)).status).toBe(200)
    expect(await rotateSecret(604_801)).toMatchObject(
      matchInvalidValue('above_maximum', 'overlap_seconds', { limit: 604_800 }),
    )
  })
})

test('the limits on data and on endpoints are settings', async () => {
  const lacre = await startLacre('SQLite', { maxDataSize: '2MiB', maxEndpoints: 1 })
  const sendPublishRequest = (bytes) =>
    lacre.sendRequest('POST', EVENTS_PATH, buildEvent({ data: 'x'.repeat(bytes - 2) }))
  expect((await sendPublishRequest(2 * MIB)).status).toBe(202)
  expect(await sendPublishRequest(2 * MIB + 1)).toMatchObject(
    matchProblem(
      413,
      'payload_too_large',
      'data_too_large',
      { field: 'data', size: 2 * MIB + 1, limit: 2 * MIB },
      '--max-data-size',
    ),
  )
  const createEndpoint = () => lacre.sendRequest('POST', ENDPOINTS_PATH, { url: 'https://not-yet.test/' })
  expect((await createEndpoint()).status).toBe(201)
  expect(await createEndpoint()).toMatchObject(
    matchProblem(422, 'limit_exceeded', 'too_many_endpoints', { limit: 1 }, '--max-endpoints'),
  )
})

test('a body that is declared too large, or has no key, is rejected before any of it is sent', async () => {
  const lacre = await startLacre('SQLite')
  for (const [path, reason, limit, detailText] of [
    [EVENTS_PATH, 'event_body_too_large', MAX_EVENT_BODY_BYTES, '--max-data-size'],
    [BATCH_PATH, 'body_too_large', 16_777_216],
    [ENDPOINTS_PATH, 'body_too_large', 262_144],
  ]) {
    const { response } = await openRawRequest(
      lacre,
      buildRequestHead(`POST ${path}`, { 'Content-Length': 10 ** 12 }),
    )
    expect(await response).toMatchObject(
      matchProblem(413, 'payload_too_large', reason, { limit }, detailText),
    )
  }
  const unauthenticatedRequest = await openRawRequest(
    lacre,
    buildRequestHead(`POST ${BATCH_PATH}`, { 'Content-Length': MIB, Authorization: '' }),
  )
  expect(await unauthenticatedRequest.response).toMatchObject(MISSING_KEY_PROBLEM)
})

test('a body with no declared length is rejected once it exceeds the limit, without waiting for its end', async () => {
  const lacre = await startLacre('SQLite')
  const request = await openRawRequest(
    lacre,
    buildRequestHead(`POST ${EVENTS_PATH}`, { 'Transfer-Encoding': 'chunked' }),
  )
  await request.send(`${(100 * MIB).toString(16)}\r\n${' '.repeat(MAX_EVENT_BODY_BYTES + 1)}`)
  expect(await request.response).toMatchObject(
    matchProblem(413, 'payload_too_large', 'event_body_too_large', { limit: MAX_EVENT_BODY_BYTES }),
  )
})

test('many concurrent bodies far above a limit are rejected within bounded memory', async () => {
  const lacre = await startHeapLimitedServer('SQLite')
  const buildLargeBody = (prefix, filler, suffix) =>
    Buffer.from(prefix + filler.repeat((16 * MIB - 100) / filler.length) + suffix)
  const bodies = [
    buildLargeBody('{"events":[', '{},', '{}]}'),
    buildLargeBody('{"events":[{"type":"a","data":', '[', ''),
    buildLargeBody('{"events":[{"type":"a","data":[', '[],', '0]}]}'),
    buildLargeBody('{"events":[{"data":0,"type":"', '\\n', '"}]}'),
    buildLargeBody('{"events":[{"data":0,"type":[', '{},', '0]}]}'),
    buildLargeBody('{"events":[],"', 'x', '":0}'),
  ]
  for (const body of bodies)
    expect([413, 422]).toContain((await lacre.sendRequest('POST', BATCH_PATH, body)).status)

  const concurrentResponses = Array.from({ length: 40 }, async () => {
    // Uses raw sockets, because `fetch` would copy the body for each request.
    const { socket, response } = await openRawRequest(
      lacre,
      buildRequestHead(`POST ${BATCH_PATH}`, { 'Content-Length': bodies[0].length }),
    )
    socket.write(bodies[0])
    return response
  })
  for (const { status } of await Promise.all(concurrentResponses)) expect([422, 429]).toContain(status)
  await lacre.publishEvent()
  // The concurrent requests alone sent 640 MiB.
  if (process.platform === 'linux') expect(getPeakMemoryBytes(lacre)).toBeLessThan(400 * MIB)
})
