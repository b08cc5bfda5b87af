import fc from 'fast-check'
import { expect, test } from 'vitest'
import { extractJsonText, parseJsonLossless } from '../../src/domain/json/document.ts'
import { readBatchBody, readEventBody } from '../../src/domain/json/publish-body.ts'
import { Problem } from '../../src/domain/problem.ts'
import { formatDuration, parseDuration, parseTime } from '../../src/lib/time-format.ts'
import { assertProperty } from '../support/property.ts'
import { addWhitespace, jsonText, mutateBytes, numberText, whitespace } from './json-arbitraries.ts'

const INVALID = Symbol('invalid')

function parseWithJsonParse(bytes: Buffer) {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes))
  } catch {
    return INVALID
  }
}

/** The result of `parse`, or the `Problem` that it throws. Any other exception fails the test. */
function parseOrGetProblem<Result>(parse: (bytes: Buffer) => Result, bytes: Buffer): Result | Problem {
  try {
    return parse(bytes)
  } catch (error) {
    if (error instanceof Problem) return error
    throw error
  }
}

const eventText = fc
  .tuple(
    jsonText,
    whitespace,
    fc.constantFrom('"data"', '"d\\u0061ta"'),
    fc.string({ unit: 'binary' }),
    fc.boolean(),
  )
  .map(([data, padding, name, type, isDataFirst]) => {
    const members = [`${name}${padding}:${padding}${data}`, `"type":${JSON.stringify(type)}`]
    return {
      data,
      type,
      text: `{${padding}${(isDataFirst ? members : members.reverse()).join(`${padding},${padding}`)}${padding}}`,
    }
  })

test('the scanner accepts exactly what JSON.parse does', () =>
  assertProperty(
    fc.property(mutateBytes(addWhitespace(jsonText)), (bytes) => {
      const [expected, text] = [parseWithJsonParse(bytes), parseOrGetProblem(extractJsonText, bytes)]
      if (expected === INVALID) expect(text).toMatchObject({ code: 'malformed_json' })
      else expect(text).toBe(bytes.toString().trim())
    }),
    2000,
  ))

test('a batch keeps the text of each data, with or without a byte order mark', () =>
  assertProperty(
    fc.property(
      fc.array(eventText, { maxLength: 4 }),
      fc.constantFrom('', '\ufeff'),
      whitespace,
      (events, byteOrderMark, padding) => {
        const body = `${byteOrderMark}${padding}{"events":[${events.map(({ text }) => text).join(`${padding},`)}]}${padding}`
        const parsed = readBatchBody(Buffer.from(body)).events.map(({ type, data }) => ({
          type,
          data: String(data),
        }))
        expect(parsed).toEqual(events.map(({ type, data }) => ({ type, data })))
      },
    ),
  ))

test('a mutated publish body is rejected, or parsed like JSON.parse', () =>
  assertProperty(
    fc.property(mutateBytes(eventText.map(({ text }) => text)), (bytes) => {
      const [expected, parsed] = [parseWithJsonParse(bytes), parseOrGetProblem(readEventBody, bytes)]
      if (parsed instanceof Problem)
        return void expect(parsed.code === 'malformed_json' ? expected : parsed.status).toBeOneOf([
          INVALID,
          422,
        ])
      expect(expected).not.toBe(INVALID)
      expect(parsed?.data === undefined ? undefined : JSON.parse(String(parsed.data))).toEqual(expected?.data)
      if (typeof expected?.type === 'string') expect(parsed.type).toBe(expected.type)
    }),
    1000,
  ))

/** The exact value of a number, as digits and a power of ten. */
function toExactDecimal(text: string) {
  const [, integerPart, fraction = '', exponent = '0'] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text) ?? []
  if (integerPart === undefined) return text
  let [digits, power] = [BigInt(integerPart + fraction), Number(exponent) - fraction.length]
  if (digits === 0n) return '0'
  for (; digits % 10n === 0n; power++) digits /= 10n
  return `${digits}e${power}`
}

test('a number is compared only if it loses no precision, and strings are unchanged', () =>
  assertProperty(
    fc.property(
      fc.oneof(numberText, fc.double({ noNaN: true, noDefaultInfinity: true }).map(String)),
      (text) => {
        const isExact = toExactDecimal(text) === toExactDecimal(String(Number(text)))
        expect(parseJsonLossless(`["\\"${text}\\\\",${text}]`)).toEqual([
          `"${text}\\`,
          isExact ? Number(text) : Number.POSITIVE_INFINITY,
        ])
      },
    ),
    1000,
  ))

test('a time is parsed with any offset and separator', () => {
  const timeArbitrary = fc.integer({ min: Date.parse('0001-01-02'), max: Date.parse('9999-12-30') })
  return assertProperty(
    fc.property(
      timeArbitrary,
      fc.integer({ min: -1439, max: 1439 }),
      fc.constantFrom('T', 't', ' '),
      fc.stringMatching(/^\d{0,12}$/),
      (time, offsetMinutes, separator, extraDigits) => {
        const localTime = new Date(time + offsetMinutes * 60_000)
          .toISOString()
          .slice(0, -1)
          .replace('T', separator)
        const zone =
          (offsetMinutes < 0 ? '-' : '+') +
          new Date(Math.abs(offsetMinutes) * 60_000).toISOString().slice(11, 16)
        expect(parseTime(localTime + extraDigits + (offsetMinutes === 0 ? 'z' : zone))).toBe(time)
      },
    ),
    1000,
  )
})

test('a mutated time is rejected, or parsed to the date in its text', () =>
  assertProperty(
    fc.property(mutateBytes(fc.constantFrom('2027-02-28T23:59:59Z', '2028-12-31T00:00:00.5Z')), (bytes) => {
      const time = parseTime(String(bytes))
      if (Number.isNaN(time) || !/z$/i.test(String(bytes))) return
      expect(new Date(time).toISOString().slice(0, 19)).toBe(String(bytes).slice(0, 19).replace(/[t ]/, 'T'))
    }),
    1000,
  ))

test('a duration round-trips through formatDuration and parseDuration', () =>
  assertProperty(
    fc.property(fc.nat(100_000), fc.constantFrom(1, 1000, 60_000, 3_600_000), (count, unitMs) => {
      expect(parseDuration(formatDuration(count * unitMs).toUpperCase())).toBe(count * unitMs)
    }),
  ))
