import { describe, expect, test } from 'vitest'
import { startDeliveryFixture } from '../support/delivery-fixture.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { matchInvalidValue, matchNotFound, matchProblem, matchUnknownField } from './problem-matcher.ts'

const ENDPOINTS_PATH = '/v1/webhook_endpoints'
const url = 'https://not-yet.test/hook'

describe.each(ENGINES)('on %s', (engine) => {
  test('a new endpoint is enabled, subscribes to every type, and returns its unique secret once', async () => {
    const lacre = await startLacre(engine)
    const { status, body, headers } = await lacre.sendRequest('POST', ENDPOINTS_PATH, { url })
    const { secret, ...endpoint } = body
    expect([status, headers.get('cache-control')]).toEqual([201, 'no-store'])
    expect(secret).toMatch(/^[\da-f]{64}$/)
    expect(endpoint).toMatchObject({
      id: expect.stringMatching(/^whe_[0-9A-HJKMNP-TV-Z]{26}$/),
      url,
      tenant: 'default',
      status: 'enabled',
      disabled_reason: null,
      event_types: null,
      schemes: ['timestamped'],
    })
    expect(await lacre.requestJson('GET', `${ENDPOINTS_PATH}/${endpoint.id}`)).toEqual(endpoint)
    expect(await lacre.requestJson('GET', ENDPOINTS_PATH)).toEqual({ data: [endpoint], next_cursor: null })
    expect((await lacre.createEndpoint({ url })).secret).not.toBe(secret)
  })

  test('an update keeps omitted fields, null clears a field, and it applies to the next event', async () => {
    const endpoint = { description: 'Vendas\nSão Paulo', event_types: ['a'] }
    const { lacre, path } = await startDeliveryFixture(engine, undefined, { endpoint })
    expect(await lacre.requestJson('PATCH', path, {})).toMatchObject(endpoint)
    expect(await lacre.publishEvent({ type: 'b' })).toMatchObject({ deliveries: 0 })
    expect(await lacre.requestJson('PATCH', path, { event_types: null })).toMatchObject({
      ...endpoint,
      event_types: null,
    })
    expect(await lacre.publishEvent({ type: 'b' })).toMatchObject({ deliveries: 1 })
    for (const field of ['tenant', 'secret', 'id'])
      expect(await lacre.sendRequest('PATCH', path, { [field]: 'x' })).toMatchObject(matchUnknownField(field))
  })

  test('concurrent updates are all applied', async () => {
    const { lacre, path } = await startDeliveryFixture(engine)
    const changes = [
      { description: 'new' },
      { event_types: ['a'] },
      { timeout_seconds: 3 },
      { status: 'disabled' },
    ]
    await Promise.all(changes.map((change) => lacre.requestJson('PATCH', path, change)))
    expect(await lacre.requestJson('GET', path)).toMatchObject(Object.assign({}, ...changes))
  })

  test('a deleted endpoint is a 404, and receives no new event', async () => {
    const { lacre, path } = await startDeliveryFixture(engine)
    expect(await lacre.sendRequest('DELETE', path)).toMatchObject({ status: 204, text: '' })
    for (const method of ['GET', 'PATCH', 'DELETE'])
      expect(await lacre.sendRequest(method, path)).toMatchObject(matchNotFound('endpoint'))
    expect((await lacre.requestJson('GET', ENDPOINTS_PATH)).data).toEqual([])
    expect(await lacre.publishEvent()).toMatchObject({ deliveries: 0 })
  })

  test('custom headers are never carried over to another origin', async () => {
    const endpoint = { headers: { 'X-Token': 'first' } }
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      undefined,
      { endpoint },
    )
    const otherReceiver = await startReceiver()
    const expected = matchProblem(422, 'credentials_required', 'url_origin_changed', { field: 'headers' })
    expect(await lacre.sendRequest('PATCH', path, { url: otherReceiver.url })).toMatchObject(expected)

    for (const [change, expectedReceiver, token] of [
      [{ url: `${receiver.url}/same-origin` }, receiver, 'first'],
      [{ url: otherReceiver.url, headers: { 'X-Token': 'second' } }, otherReceiver, 'second'],
      [{ url: receiver.url, headers: null }, receiver, undefined],
    ]) {
      await lacre.requestJson('PATCH', path, change)
      await publishAndWaitForAttempt()
      expect(expectedReceiver.requests.pop().headers['x-token']).toBe(token)
    }
  })

  test("a URL's credentials are kept on the same origin, and cleared on another", async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    const otherReceiver = await startReceiver()
    await lacre.requestJson('PATCH', path, { url: receiver.url.replace('//', '//user:password@') })
    expect(await lacre.requestJson('PATCH', path, { url: `${receiver.url}/new` })).toMatchObject({
      basic_auth: true,
    })
    expect(await lacre.requestJson('PATCH', path, { url: otherReceiver.url })).toMatchObject({
      basic_auth: false,
    })
    await publishAndWaitForAttempt()
    expect(otherReceiver.requests[0].headers).not.toHaveProperty('authorization')
  })
})

test('an invalid setting is a 422 that names its field, and nothing is stored', async () => {
  const lacre = await startLacre('SQLite')
  const reservedHeaders =
    `Lacre-Signature x-webhook-signature X-Webhook-Id X-WEBHOOK-ATTEMPT webhook-id svix-signature
    Content-Type User-Agent Host Content-Length Transfer-Encoding Connection Upgrade Expect`.split(/\s+/)
  const schemes = ['"timestamped"', '"standard"', '"ed25519"', '"svix"']
  // Each case is a field, its invalid values, the expected reason, and any params that differ from `{ field }`.
  const cases = [
    ['url', [undefined], 'required'],
    ['url', [null, 1], 'wrong_type', { types: ['string'] }],
    ['url', [''], 'empty'],
    ['url', ['not-yet.test', 'ftp://not-yet.test/', 'https://', 'https://a b/'], 'invalid_url'],
    ['url', [`${url}\r\nA: b`], 'control_characters'],
    ['tenant', [null, 1], 'wrong_type', { types: ['string'] }],
    ['tenant', [''], 'empty'],
    ['description', [1], 'wrong_type', { types: ['string', 'null'] }],
    ['description', ['a\u0000'], 'control_characters'],
    ['event_types', [[]], 'empty'],
    ['event_types', ['deal.won'], 'wrong_type', { types: ['array', 'null'] }],
    ['event_types', [[''], ['*.won'], ['de*']], 'invalid_event_type_pattern', { field: 'event_types[0]' }],
    ['event_types', [[null]], 'wrong_type', { field: 'event_types[0]', types: ['string'] }],
    ['secret', [null], 'wrong_type', { types: ['string'] }],
    ['secret', ['', 'k'.repeat(23)], 'too_short', { limit: 24 }],
    ['secret', [`${'k'.repeat(24)}\n`], 'invalid_secret_characters'],
    ['schemes', [null], 'wrong_type', { types: ['array'] }],
    ['schemes', [[]], 'empty'],
    ['schemes', [['md5']], 'not_in_enum', { field: 'schemes[0]', allowed: schemes }],
    ['schemes', [['timestamped', 'timestamped']], 'duplicate_items'],
    ...reservedHeaders.map((name) => [
      'headers',
      [{ [name]: 'x' }],
      'reserved_header',
      { field: `headers.${name}`, name },
    ]),
    ['headers', [[]], 'wrong_type', { types: ['object', 'null'] }],
    ['headers', [{ A: 1 }], 'wrong_type', { field: 'headers.A', types: ['string'] }],
    ['headers', [{ A: 'b\r\nC: d' }], 'invalid_header_value', { field: 'headers.A' }],
    ['headers', [{ 'A B': 'c' }], 'invalid_header_name', { field: 'headers.A B' }],
    ['headers', [{ '': 'c' }], 'invalid_header_name', { field: 'headers.' }],
    ['headers', [{ a: '1', A: '2' }], 'duplicate_header', { field: 'headers.A' }],
  ]
  for (const [field, values, reason, params] of cases) {
    for (const value of values) {
      const response = await lacre.sendRequest('POST', ENDPOINTS_PATH, { url, [field]: value })
      expect(response, `${field}: ${JSON.stringify(value)}`).toMatchObject(
        matchInvalidValue(reason, field, params),
      )
    }
  }
  expect((await lacre.requestJson('GET', ENDPOINTS_PATH)).data).toEqual([])
})

test('overlap_seconds is never coerced, so an invalid value cannot expire the previous secret', async () => {
  const { lacre, path } = await startDeliveryFixture('SQLite')
  for (const [overlap_seconds, reason, params] of [
    ...[null, '0', '', false, [], 0.5].map((value) => [value, 'wrong_type', { types: ['integer'] }]),
    [-1, 'below_minimum', { limit: 0 }],
  ]) {
    const response = await lacre.sendRequest('POST', `${path}/rotate_secret`, { overlap_seconds })
    expect(response).toMatchObject(matchInvalidValue(reason, 'overlap_seconds', params))
  }
})
