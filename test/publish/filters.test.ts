import { describe, expect, test } from 'vitest'
import { matchProblem } from '../api/problem-matcher.ts'
import { ENDPOINTS_PATH, getEndpointPath, getReceivedData } from '../support/endpoint-helpers.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

/** Each case is a filter, data that matches it, and data that does not, all as JSON text. */
const CASES = [
  [
    '{"data.stage":"won","data.owner.id":[1,2]}',
    ['{"stage":"won","owner":{"id":2}}', '{"owner":{"id":1.0},"stage":"w\\u006fn"}'],
    [
      '{"stage":"won"}',
      '{"stage":"Won","owner":{"id":1}}',
      '{"stage":"won","owner":{"id":"1"}}',
      'null',
      '[]',
    ],
  ],
  ['{"data.a":null}', ['{"a":null}'], ['{}', '{"a":0}', '{"a":"null"}']],
  ['{"data.a":false}', ['{"a":false}'], ['{"a":0}', '{"a":""}', '{"a":[false]}']],
  ['{"data":"\\u0000"}', ['"\\u0000"'], ['""']],
  ['{"data.items.0.sku":"a"}', ['{"items":[{"sku":"a"}]}'], ['{"items":[{},{"sku":"a"}]}']],
  ['{"data.length":1}', ['{"length":1}'], ['[0]', '"a"']],
  ['{"data.constructor.name":"Object"}', ['{"constructor":{"name":"Object"}}'], ['{}']],
  ['{"data.__proto__.a":1}', ['{"__proto__":{"a":1}}'], ['{"a":1}']],
  [
    '{"data":9007199254740991}',
    ['9007199254740991', '9.007199254740991e15'],
    ['9007199254740991.2', '9007199254740993'],
  ],
  ['{"data":0.1}', ['0.1', '1e-1', '0.10000000000000000000'], ['0.10000000000000000001']],
  ['{"data":0}', ['0', '-0', '0e999'], ['1e-999']],
  ['{"data":"9007199254740993"}', ['"9007199254740993"'], ['9007199254740993']],
  ['{}', ['1'], []],
] as const

describe.each(ENGINES)('on %s', (engine) => {
  test('a filter matches exactly the data that equals it', async () => {
    const lacre = await startLacre(engine)
    for (const [tenant, [filter, matchingData, nonMatchingData]] of CASES.entries()) {
      await lacre.createEndpoint(`{"kind":"pull","tenant":"${tenant}","filter":${filter}}`)
      for (const data of [...matchingData, ...nonMatchingData]) {
        const { deliveries } = await lacre.requestJson(
          'POST',
          '/v1/events',
          `{"type":"a","tenant":"${tenant}","data":${data}}`,
        )
        expect(deliveries, `${filter} on ${data}`).toBe(Number(matchingData.includes(data)))
      }
    }
  })

  test('a filter works with event_types, and an update applies immediately on every node', async () => {
    const lacre = await startLacre(engine)
    const otherNode = engine === 'SQLite' ? lacre : await startLacre(engine, lacre.data)
    const receiver = await startReceiver()
    const endpoint = await lacre.createEndpoint({
      url: receiver.url,
      event_types: ['deal.*'],
      filter: { data: 1 },
    })
    const countDeliveries = async () => [
      (await otherNode.publishEvent({ data: 1, type: 'lead.new' })).deliveries,
      (await otherNode.publishEvent({ data: 1 })).deliveries,
      (await otherNode.publishEvent({ data: 2 })).deliveries,
    ]
    expect(await countDeliveries()).toEqual([0, 1, 0])
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { filter: { data: 2 } })
    expect(await countDeliveries()).toEqual([0, 0, 1])
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { filter: null })
    expect(await countDeliveries()).toEqual([0, 1, 1])
    expect(getReceivedData(await receiver.waitForRequests(4)).sort()).toEqual([1, 1, 2, 2])
  })
})

test('a filter reads the largest data, however many escapes it has', async () => {
  const lacre = await startLacre('SQLite')
  await lacre.createEndpoint({ kind: 'pull', filter: { 'data.a': 1 } })
  const data = { a: 1, id: '1234567890123456789', text: '\n'.repeat(500_000) }
  expect(await lacre.publishEvent({ data })).toMatchObject({ deliveries: 1 })
})

test('an invalid filter is rejected, with its path and the cause', async () => {
  const lacre = await startLacre('SQLite')
  const endpoint = await lacre.createEndpoint({ kind: 'pull' })
  for (const [path, value, reason, detailText] of [
    ['data.id', '9007199254740993', 'inexact_filter_number', 'cannot be compared exactly'],
    ['data.id', '[1,-9007199254740992]', 'inexact_filter_number', 'cannot be compared exactly'],
    ['data.id', '0.10000000000000000001', 'inexact_filter_number', 'cannot be compared exactly'],
    ['data.id', '1e999', 'inexact_filter_number', 'cannot be compared exactly'],
    ['data.id', '1e-999', 'inexact_filter_number', 'cannot be compared exactly'],
    ['data.id', '[]', 'empty', 'empty'],
    ['data.id', '{"$gt":1}', 'wrong_type', 'must be of type'],
    ['stage', '"won"', 'invalid_filter_path', 'path under data'],
    ['data..a', '1', 'invalid_filter_path', 'path under data'],
  ] as const) {
    const filter = `"filter":{"${path}":${value}}`
    const expected = matchProblem(422, 'invalid_value', reason, { field: `filter.${path}` }, detailText)
    expect(await lacre.sendRequest('POST', ENDPOINTS_PATH, `{"kind":"pull",${filter}}`)).toMatchObject(
      expected,
    )
    expect(await lacre.sendRequest('PATCH', getEndpointPath(endpoint), `{${filter}}`)).toMatchObject(expected)
  }
})
