import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as sdk from '../../src/sdk/index.ts'
import { BODY, getOutcome, HEADER, NOW, runVector, SECRET, vectors } from './fixtures.ts'

const { constructEvent, Lacre, LacreSignatureVerificationError, signRequest, verifyRequest } = sdk
const clock = { now: NOW }
const runOptions = { seed: 3, numRuns: 500 }

test.each(vectors)('vector: $name', async (vector) => {
  expect(await runVector(sdk, vector)).toBe(vector.expect)
})

test('text, a view into a larger buffer and an ArrayBuffer produce the same event', async () => {
  const view = Buffer.from(`xx${BODY}xx`).subarray(2, -2)
  for (const body of [BODY, view, new TextEncoder().encode(BODY).buffer]) {
    expect(await new Lacre().webhooks.constructEvent(body, [HEADER], SECRET, clock)).toEqual(JSON.parse(BODY))
  }
})

test('a parsed body throws an error that explains the fix', async () => {
  await expect(constructEvent(JSON.parse(BODY), HEADER, SECRET)).rejects.toThrow(
    /JSON middleware.*express\.raw/,
  )
})

test.each([
  { now: Number.NaN },
  { toleranceSeconds: Number.NaN },
  { now: null },
  { toleranceSeconds: '300' },
])('the option %o is a TypeError', async (options) => {
  await expect(constructEvent(BODY, HEADER, SECRET, options)).rejects.toThrow(TypeError)
})

test('no header or body throws anything except the verification error', async () => {
  const fragment = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('t=', 'v1=', 'v1,', ',', ' ', `${NOW}`, 'a'.repeat(64), `v1a,${'A'.repeat(86)}==`),
  )
  const text = fc.array(fragment).map((fragments) => fragments.join(''))
  const body = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.json())
  const keys = [SECRET, `whpk_${Buffer.alloc(32, 7).toString('base64')}`]
  const property = fc.asyncProperty(body, text, text, async (rawBody, header, id) => {
    const standardHeaders = { 'webhook-id': id, 'webhook-timestamp': `${NOW}`, 'webhook-signature': header }
    await expect(constructEvent(rawBody, header, SECRET, clock)).rejects.toThrow(
      LacreSignatureVerificationError,
    )
    await expect(verifyRequest(rawBody, standardHeaders, keys, clock)).rejects.toThrow(
      LacreSignatureVerificationError,
    )
    const validHeader = (await signRequest(rawBody, SECRET, clock))['Lacre-Signature']
    expect(['ok', 'invalid_json']).toContain(
      await getOutcome(constructEvent(rawBody, validHeader, SECRET, clock)),
    )
    expect(await sdk.diagnose(rawBody, header, SECRET, clock)).not.toEqual([])
  })
  await fc.assert(property, runOptions)
})

test('verification fails if any byte is altered', async () => {
  const alterByte = (text, offset, mask) =>
    Buffer.from(text).map((byte, index, bytes) => (index === offset % bytes.length ? byte ^ mask : byte))
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 255 }), async (offset, mask) => {
    expect(await getOutcome(constructEvent(alterByte(BODY, offset, mask), HEADER, SECRET, clock))).toBe(
      'no_matching_signature',
    )
    const header = alterByte(HEADER, offset, mask).toString('latin1')
    fc.pre(header.toLowerCase() !== HEADER)
    await expect(constructEvent(BODY, header, SECRET, clock)).rejects.toThrow(LacreSignatureVerificationError)
  })
  await fc.assert(property, runOptions)
})
