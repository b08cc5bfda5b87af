import { describe, expect, test } from 'vitest'
import { matchNotFound, matchProblem } from '../api/problem-matcher.ts'
import { createRange } from '../support/endpoint-helpers.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const EVENT_TYPE_PATH = '/v1/event_types/deal.won'
const schema = {
  type: 'object',
  required: ['items'],
  additionalProperties: false,
  properties: { items: { type: 'array', items: { $ref: '#/$defs/item' } }, email: { format: 'email' } },
  $defs: { item: { properties: { price: { type: 'number', multipleOf: 0.01 } } } },
}
const sendPublishRequest = (lacre, data, extraFields = {}) =>
  lacre.sendRequest('POST', '/v1/events', { type: 'deal.won', data, ...extraFields })

/** Asserts that `response` is a 422 for `field`, which violates the keyword `keyword` of the schema of deal.won. */
async function expectSchemaMismatch(response, field, keyword, expected, detailText) {
  const params = { field, event_type: 'deal.won', keyword, expected }
  expect(await response).toMatchObject(
    matchProblem(422, 'schema_violation', 'schema_mismatch', params, detailText),
  )
}

async function expectValidationAborted(response, field, reason) {
  const detailText =
    reason === 'schema_timeout' ? 'exceeded the validation timeout' : 'infinitely recursive $ref'
  const params = { field, event_type: 'deal.won' }
  expect(await response).toMatchObject(matchProblem(422, 'schema_violation', reason, params, detailText))
}

describe.each(ENGINES)('on %s', (engine) => {
  test('a type is kept with its example as written, and tenants may read it but not change it', async () => {
    const lacre = await startLacre(engine)
    const example = '{"id":9007199254740993,"b":1.10}'
    await lacre.requestJson('PUT', EVENT_TYPE_PATH, `{"description":"A deal was won.","example":${example}}`)
    await lacre.requestJson('PUT', `/v1/event_types/${encodeURIComponent('a/b')}`, {})
    const manager = lacre.authenticateWith(
      (await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'acme' })).key,
    )
    expect((await manager.sendRequest('GET', EVENT_TYPE_PATH)).text).toContain(`"example":${example}`)
    expect((await manager.requestJson('GET', '/v1/event_types')).data).toMatchObject([
      { name: 'a/b', schema: null },
      { name: 'deal.won', description: 'A deal was won.' },
    ])
    expect(await manager.sendRequest('PUT', EVENT_TYPE_PATH, {})).toMatchObject(
      matchProblem(403, 'forbidden', 'role_not_allowed', { role: 'manager' }),
    )
    await lacre.requestJson('DELETE', EVENT_TYPE_PATH)
    expect(await manager.sendRequest('GET', EVENT_TYPE_PATH)).toMatchObject(matchNotFound('event_type'))
  })

  test('a schema applies immediately on every node, names the failing path, and rejects only the invalid events', async () => {
    const lacre = await startLacre(engine)
    const otherNode = engine === 'SQLite' ? lacre : await startLacre(engine, lacre.data)
    expect((await sendPublishRequest(otherNode, 1)).status).toBe(202)
    await lacre.requestJson('PUT', EVENT_TYPE_PATH, { schema })

    const validData = { items: [{ price: 19.99 }, { price: 0.07 }] }
    const batch = { events: [validData, { items: 1 }].map((data) => ({ type: 'deal.won', data })) }
    await Promise.all([
      expectSchemaMismatch(
        sendPublishRequest(otherNode, {}),
        'data.items',
        'required',
        [],
        'is required, by the schema of deal.won',
      ),
      expectSchemaMismatch(
        sendPublishRequest(otherNode, { items: [{}, { price: '1' }] }),
        'data.items[1].price',
        'type',
        ['number'],
        'number',
      ),
      expectSchemaMismatch(
        sendPublishRequest(otherNode, { items: [{ price: 0.005 }] }),
        'data.items[0].price',
        'multipleOf',
        ['0.01'],
        'multiple',
      ),
      expectSchemaMismatch(
        sendPublishRequest(otherNode, { ...validData, email: 'no' }),
        'data.email',
        'format',
        ['email'],
        'email',
      ),
      expectSchemaMismatch(
        sendPublishRequest(otherNode, { ...validData, extra: 1 }),
        'data.extra',
        'additionalProperties',
        [],
        'not a known field',
      ),
      expectSchemaMismatch(
        otherNode.sendRequest('POST', '/v1/events/batch', batch),
        'events[1].data.items',
        'type',
        ['array'],
        'array',
      ),
      otherNode.publishEvent({ data: validData }),
      otherNode.publishEvent({ type: 'not.listed' }),
    ])
    expect((await lacre.requestJson('GET', '/v1/events')).data).toHaveLength(3)
    await lacre.requestJson('DELETE', EVENT_TYPE_PATH)
    expect((await sendPublishRequest(otherNode, 1)).status).toBe(202)
  })

  test('a repeated publish returns its first receipt, though the schema has become stricter', async () => {
    const lacre = await startLacre(engine)
    const firstResponse = await sendPublishRequest(lacre, 1, { idempotency_key: 'once' })
    await lacre.requestJson('PUT', EVENT_TYPE_PATH, { schema })
    expect(await sendPublishRequest(lacre, 1, { idempotency_key: 'once' })).toMatchObject({
      status: 202,
      body: firstResponse.body,
    })
  })
})

test.each([
  ['http://json-schema.org/draft-07/schema#', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft/2019-09/schema', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [{ type: 'string' }] }],
])('%s is supported', async ($schema, rules) => {
  const lacre = await startLacre('SQLite')
  await lacre.requestJson('PUT', EVENT_TYPE_PATH, { schema: { $schema, ...rules } })
  await lacre.publishEvent({ data: ['a', 1] })
  await expectSchemaMismatch(sendPublishRequest(lacre, [1]), 'data[0]', 'type', ['string'], 'string')
})

test('an invalid schema is rejected, and no $ref is fetched', async () => {
  const lacre = await startLacre('SQLite')
  const externalServer = await startReceiver()
  for (const [invalidSchema, reason, params, detailText] of [
    [{ type: 'text' }, 'schema_invalid_keyword', { pointer: '/type' }, 'type'],
    [{ pattern: '(' }, 'schema_invalid_pattern', { message: expect.any(String) }, 'regular expression'],
    [
      { $ref: `${externalServer.url}/schema.json` },
      'schema_unresolved_ref',
      { ref: `${externalServer.url}/schema.json` },
      'does not resolve',
    ],
    [
      { $schema: `${externalServer.url}/draft` },
      'schema_unsupported_draft',
      { draft: `${externalServer.url}/draft` },
      'unsupported $schema',
    ],
    [{ $ref: '#' }, 'schema_recursive_ref', {}, 'infinitely recursive $ref'],
    [{ $async: true }, 'schema_not_compilable', { message: '$async is not supported' }, 'async'],
    ['object', 'wrong_type', { types: ['object'] }, 'must be of type object'],
  ] as const)
    expect(await lacre.sendRequest('PUT', EVENT_TYPE_PATH, { schema: invalidSchema })).toMatchObject(
      matchProblem(422, 'invalid_value', reason, { field: 'schema', ...params }, detailText),
    )
  await expectSchemaMismatch(
    lacre.sendRequest('PUT', EVENT_TYPE_PATH, { schema, example: {} }),
    'example.items',
    'required',
    [],
    'required',
  )
  expect(externalServer.requests).toEqual([])
})

const exponentialDefinitions = createRange(60).map((index) => [
  index,
  { allOf: createRange(2).map(() => ({ $ref: `#/$defs/${index + 1}` })) },
])

test.each([
  ['a pattern that backtracks', { pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`, 'schema_timeout'],
  ['a $ref that expands exponentially', { $ref: '#/$defs/0' }, 1, 'schema_timeout'],
  ['a reference to itself', { $ref: '#/$defs/loop' }, 1, 'schema_recursion'],
  [
    'uniqueItems on a long list',
    { uniqueItems: true },
    createRange(100_000).map((index) => [index]),
    'schema_timeout',
  ],
])('%s rejects only its own event, and the server keeps running', async (_, rule, value, reason) => {
  const lacre = await startLacre('SQLite')
  const $defs = {
    ...Object.fromEntries(exponentialDefinitions),
    60: { minimum: 0 },
    loop: { allOf: [{ $ref: '#/$defs/loop' }] },
  }
  const schema = { properties: { a: rule }, $defs }
  await lacre.requestJson('PUT', EVENT_TYPE_PATH, { schema })
  await Promise.all([
    lacre.publishEvent(),
    expectValidationAborted(sendPublishRequest(lacre, { a: value }), 'data', reason),
    lacre.publishEvent(),
  ])
})

test('an example cannot hang the server either', async () => {
  const lacre = await startLacre('SQLite')
  const type = { schema: { pattern: '^(a+)+$' }, example: `${'a'.repeat(60)}!` }
  await expectValidationAborted(lacre.sendRequest('PUT', EVENT_TYPE_PATH, type), 'example', 'schema_timeout')
})
