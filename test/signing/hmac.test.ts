import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { computeHmac as computeWebHmac } from '../../src/sdk/crypto/web.ts'
import { computeHmac } from '../../src/signing/hmac.ts'
import { assertProperty } from '../support/property.ts'

/** The HMAC-SHA256 test cases of RFC 4231, except case 5, which tests truncated output. */
const RFC_4231_CASES = [
  {
    caseNumber: 1,
    key: Buffer.alloc(20, 0x0b),
    data: 'Hi There',
    expected: 'b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7',
  },
  {
    caseNumber: 2,
    key: 'Jefe',
    data: 'what do ya want for nothing?',
    expected: '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843',
  },
  {
    caseNumber: 3,
    key: Buffer.alloc(20, 0xaa),
    data: Buffer.alloc(50, 0xdd),
    expected: '773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe',
  },
  {
    caseNumber: 4,
    key: Uint8Array.from({ length: 25 }, (_, index) => index + 1),
    data: Buffer.alloc(50, 0xcd),
    expected: '82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b',
  },
  {
    caseNumber: 6,
    key: Buffer.alloc(131, 0xaa),
    data: 'Test Using Larger Than Block-Size Key - Hash Key First',
    expected: '60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54',
  },
  {
    caseNumber: 7,
    key: Buffer.alloc(131, 0xaa),
    data:
      'This is a test using a larger than block-size key and a larger than block-size data. ' +
      'The key needs to be hashed before being used by the HMAC algorithm.',
    expected: '9b09ffa71b942fcb27635fbcd5b0e944bfdc63644f0713938a7f51535c3a35e2',
  },
]

describe.each([
  ['node:crypto', computeHmac],
  ['Web Crypto', computeWebHmac],
])('with %s', (_name, computeDigest) => {
  test.each(RFC_4231_CASES)('RFC 4231 case $caseNumber matches', async ({ key, data, expected }) => {
    expect(await computeDigest(key, '', data, 'hex')).toBe(expected)
    expect(await computeDigest(key, '', data, 'base64')).toBe(Buffer.from(expected, 'hex').toString('base64'))
  })

  test('the digest covers prefix followed by body, wherever the data is split', async () => {
    const { key, data, expected } = RFC_4231_CASES[1]
    for (let index = 0; index <= data.length; index++)
      expect(await computeDigest(key, data.slice(0, index), data.slice(index), 'hex')).toBe(expected)
  })
})

/** Generates strings and buffers whose length is within 16 of one of `baseLengths`. */
function createInputArbitrary(...baseLengths: number[]) {
  const lengths = fc.tuple(fc.constantFrom(...baseLengths), fc.integer({ min: -16, max: 16 }))
  const fills = fc.oneof(fc.string({ minLength: 1, unit: 'binary' }), fc.constantFrom('a', '€', '\ud800'))
  return fc.tuple(fills, lengths, fc.boolean()).map(([fill, [baseLength, offset], isBuffer]) => {
    const length = Math.max(baseLength + offset, 0)
    return isBuffer ? Buffer.alloc(length, fill) : ''.padEnd(length, fill)
  })
}

test('node:crypto and Web Crypto agree for text and bytes of every key and body length', async () => {
  const keys = createInputArbitrary(0, 21, 64, 6000)
  const prefixes = fc.string({ unit: 'binary', maxLength: 12 })
  const bodies = createInputArbitrary(0, 1000, 5432, 16 * 1024)
  const encodings = fc.constantFrom('hex', 'base64')
  await assertProperty(
    fc.asyncProperty(keys, prefixes, bodies, encodings, async (key, prefix, body, encoding) => {
      // Web Crypto rejects an empty key. HMAC pads keys with zeros, so one zero byte is equivalent.
      const webKey = key.length === 0 ? new Uint8Array(1) : key
      expect(computeHmac(key, prefix, body, encoding)).toBe(
        await computeWebHmac(webKey, prefix, body, encoding),
      )
    }),
    2000,
  )
})
