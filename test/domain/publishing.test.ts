import { describe, expect, test } from 'vitest'
import { createLazyParser } from '../../src/domain/event.ts'
import { createEventDraft, validateEvent } from '../../src/domain/event-input.ts'
import { parseJsonLossless } from '../../src/domain/json/document.ts'
import { readBatchBody, readEventBody } from '../../src/domain/json/publish-body.ts'
import { compileMatcher } from '../../src/domain/matching.ts'
import { MIB } from '../../src/lib/bytes.ts'
import { parseDuration, parseTime } from '../../src/lib/time-format.ts'

const validateBody = (body: string) => validateEvent(readEventBody(Buffer.from(body)), '', 300)
const createNestedArrays = (depth: number) => '['.repeat(depth) + ']'.repeat(depth)
const createBodyWithField = (field: string) => `{"type":"a","data":1,${field}}`
const matchProblem = (code: string, field?: string) => expect.objectContaining({ code, field })

describe('event validation', () => {
  test.each([
    ['data that is too deep', `{"type":"a","data":${createNestedArrays(129)}}`, 'limit_exceeded', undefined],
    ['a million brackets', `{"tenant":${'['.repeat(1e6)}`, 'limit_exceeded', undefined],
    [
      'data that is too large in bytes',
      `{"type":"a","data":"${'é'.repeat(150)}"}`,
      'payload_too_large',
      'data',
    ],
    ['no data', '{"type":"a"}', 'invalid_value', 'data'],
    ['data twice', createBodyWithField('"d\\u0061ta":2'), 'invalid_value', 'data'],
    ['a quote in the type', '{"type":"a\\"","data":1}', 'invalid_value', 'type'],
    ['a line break after the type', '{"type":"a\\n","data":1}', 'invalid_value', 'type'],
    ['a long tenant', createBodyWithField(`"tenant":"${'😀'.repeat(256)}"`), 'limit_exceeded', 'tenant'],
    ['a lone surrogate', createBodyWithField('"tenant":"\\ud83d"'), 'invalid_value', 'tenant'],
    [
      'a NUL in a key',
      createBodyWithField('"idempotency_key":"\\u0000"'),
      'invalid_value',
      'idempotency_key',
    ],
    ['a number for a time', createBodyWithField('"timestamp":0'), 'invalid_value', 'timestamp'],
    ['__proto__', createBodyWithField('"__proto__":{}'), 'unknown_field', '__proto__'],
    [
      'many fields before data',
      `{${[...'abcdefghij'].map((name) => `"${name}":1`)},"data":1}`,
      'unknown_field',
      'a',
    ],
    ['an array', '[]', 'invalid_value', undefined],
  ])('rejects %s', (_, body, code, field) => {
    expect(() => validateBody(body)).toThrow(matchProblem(code, field))
  })

  test('accepts values at each limit', () => {
    const [type, tenant] = ['a'.repeat(200), '😀'.repeat(255)]
    const body = `{"type":"${type}","tenant":"${tenant}","timestamp":"2027-01-02T09:00:00-03:00","data":${createNestedArrays(128)}}`
    expect(validateBody(body)).toMatchObject({
      type,
      tenant,
      timestamp: '2027-01-02T12:00:00.000Z',
      size: 256,
    })
    const readBatchOfLength = (eventCount: number) =>
      readBatchBody(Buffer.from(`{"events":[${Array(eventCount).fill('{}')}]}`))
    expect(readBatchOfLength(1000).events).toHaveLength(1000)
    expect(() => readBatchOfLength(1001)).toThrow(matchProblem('limit_exceeded', 'events'))
  })

  test('applies the same rules to library input', () => {
    const createDraft = (fields) => createEventDraft({ type: 'a', ...fields }, '', 300)
    expect(String(createDraft({ rawData: ' 1.10 ' }).data)).toBe('1.10')
    expect(String(createDraft({ data: '\ud83d' }).data)).toBe('"\\ud83d"')
    expect(() => createDraft({ rawData: '1,"type":"b"' })).toThrow(matchProblem('malformed_json'))
    expect(() => createDraft({ rawData: '"\ud83d"' })).toThrow(matchProblem('invalid_value', 'rawData'))
    expect(() => createDraft({ data: 1, timestamp: new Date(Number.NaN) })).toThrow(
      matchProblem('invalid_value', 'timestamp'),
    )
  })

  test('limits the depth of library data, not its bracket count', () => {
    const createDraft = (data) => createEventDraft({ type: 'a', data }, '', 1000)
    expect(createDraft(JSON.parse(createNestedArrays(128))).size).toBe(256)
    expect(() => createDraft(JSON.parse(createNestedArrays(129)))).toThrow(matchProblem('limit_exceeded'))
    expect(() => createDraft({ a: JSON.parse(createNestedArrays(128)) })).toThrow(
      matchProblem('limit_exceeded'),
    )
    for (const data of [Array(200).fill([]), '['.repeat(200), 'ação'])
      expect(createDraft(data)).toMatchObject({
        data: Buffer.from(JSON.stringify(data)),
        size: Buffer.byteLength(JSON.stringify(data)),
      })
  })

  test('reads the getters of a library event that has a Date timestamp', () => {
    class DealWonEvent {
      type = 'deal.won'
      data = 1
      timestamp = new Date(0)
      get tenant() {
        return 'acme'
      }
    }
    expect(createEventDraft(new DealWonEvent(), '', 1000)).toMatchObject({
      tenant: 'acme',
      timestamp: '1970-01-01T00:00:00.000Z',
    })
  })

  test('names the field of library data that is not serializable', () => {
    const circularArray: unknown[] = []
    circularArray.push(circularArray)
    for (const data of [{ id: 1n }, circularArray, undefined])
      expect(() => createEventDraft({ type: 'a', data }, '', 300)).toThrow(
        matchProblem('invalid_value', 'data'),
      )
  })
})

test.each([
  '2027-02-29T00:00:00Z',
  '2027-01-02T24:00:00Z',
  '2027-01-02T12:00:00',
  '2027-01-02',
  '2027-01-02T12:00:00+24:00',
  '9999-12-31T23:00:00-02:00',
])('%s is not a time', (text) => {
  expect(parseTime(text)).toBeNaN()
})

test.each(['', '5', '-1s', '1e3s', '1w', '1m30s'])('%j is not a duration', (text) => {
  expect(parseDuration(text)).toBeNaN()
})

describe('matching', () => {
  test.each([
    ['deal.won', true],
    ['deal.a.b', true],
    ['task.done', true],
    ['deal', false],
    ['dealer.won', false],
    ['task.done.x', false],
  ])('the type %s: %s', (type, expected) => {
    expect(compileMatcher({ event_types: ['deal.*', 'task.done'], filter: null })(type, () => null)).toBe(
      expected,
    )
  })

  test.each([
    [{ 'data.a.b': [1, 2], 'data.c': 'x' }, '{"a":{"b":2.0},"c":"x"}', true],
    [{ 'data.a': 1, 'data.c': 'x' }, '{"a":1}', false],
    [{ 'data.a': 1 }, '{"a":"1"}', false],
    [{ 'data.a': null }, '{"a":null}', true],
    [{ 'data.a': null }, '{}', false],
    [{ 'data.a': 9007199254740992 }, '{"a":9007199254740993}', false],
    [{ 'data.a': 0 }, '{"a":1e-400}', false],
    [{ 'data.0': 'x' }, '["x"]', true],
    [{ 'data.length': 1 }, '["x"]', false],
    [{ 'data.constructor.name': 'Object' }, '{}', false],
  ])('the filter %j on %s: %s', (filter, data, expected) => {
    expect(compileMatcher({ event_types: null, filter })('a', createLazyParser(data))).toBe(expected)
  })

  test('reads the largest data that a batch can hold', () => {
    const escapes = '\\n'.repeat(8 * MIB - 100)
    expect(parseJsonLossless(`["${escapes}",9007199254740993]`)[1]).toBe(Number.POSITIVE_INFINITY)
    expect(parseJsonLossless('{"a":"\\", 9007199254740993","b": -9007199254740993,"c":[1e-400]}')).toEqual({
      a: '", 9007199254740993',
      b: Number.POSITIVE_INFINITY,
      c: [Number.POSITIVE_INFINITY],
    })
    expect(parseJsonLossless(`1${'0'.repeat(MIB)}1`)).toBe(Number.POSITIVE_INFINITY)
  })
})
