import { subtle } from 'node:crypto'
import fc from 'fast-check'
import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { Signer } from '../../../src/delivery/request/signer.ts'
import { derivePublicKey, formatStandardSecret } from '../../../src/delivery/request/signing-keys.ts'
import { SCHEMES } from '../../../src/domain/endpoint.ts'
import { verifyRequest } from '../../../src/sdk/index.ts'
import { jsonText } from '../../domain/json-arbitraries.ts'
import { assertProperty } from '../../support/property.ts'
import { createEndpointFixture, SIGNER_SETTINGS } from '../../transports/fixtures.ts'

const createBase64Arbitrary = (minBytes: number, maxBytes: number) =>
  fc
    .uint8Array({ minLength: minBytes, maxLength: maxBytes })
    .map((bytes) => Buffer.from(bytes).toString('base64'))
const secretArbitrary = fc.oneof(
  fc.stringMatching(/^[0-9a-f]{64}$/),
  fc.stringMatching(/^[!-~]{24,64}$/),
  createBase64Arbitrary(24, 64).map((key) => `whsec_${key}`),
)
const keyArbitrary = fc.record({
  secret: secretArbitrary,
  seed: createBase64Arbitrary(32, 32),
  remainingMs: fc.integer({ min: -1, max: 1 }),
})

const requestArbitrary = fc
  .record({
    schemes: fc.shuffledSubarray([...SCHEMES], { minLength: 1 }),
    secrets: fc.array(keyArbitrary, { minLength: 1, maxLength: 5 }),
    body: jsonText,
    now: fc.integer({ min: 1e12, max: 4e12 }),
    legacySignature: fc.boolean(),
  })
  .map(({ schemes, secrets, body, now, legacySignature }) => {
    const expiringSecrets = secrets.map(({ remainingMs, ...key }, index) => ({
      ...key,
      expires_at: index === 0 ? null : now + remainingMs,
    }))
    const signer = new Signer(createEndpointFixture('', { secrets: expiringSecrets }, { schemes }), {
      ...SIGNER_SETTINGS,
      legacySignature,
    })
    const headers = toHeaderObject(signer.buildHeaders({ id: 'evt_1', attempt: 3 }, Buffer.from(body), now))
    const validSecrets = secrets.filter(({ remainingMs }, index) => index === 0 || remainingMs > 0)
    return { schemes, validSecrets, body, timestamp: Math.floor(now / 1000), legacySignature, headers }
  })

function toHeaderObject(namesAndValues: string[]): Record<string, string> {
  return Object.fromEntries(
    namesAndValues.flatMap((name, index) => (index % 2 ? [] : [[name, namesAndValues[index + 1]]])),
  )
}

async function computeHmac(key: Buffer, text: string) {
  const cryptoKey = await subtle.importKey('raw', key, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign'])
  return Buffer.from(await subtle.sign('HMAC', cryptoKey, Buffer.from(text)))
}

async function signEd25519(seed: string, text: string) {
  const [privateKey, publicKey] = [seed, derivePublicKey(seed).slice('whpk_'.length)].map((key) =>
    Buffer.from(key, 'base64').toString('base64url'),
  )
  const key = await subtle.importKey(
    'jwk',
    { kty: 'OKP', crv: 'Ed25519', d: privateKey, x: publicKey },
    'Ed25519',
    false,
    ['sign'],
  )
  return Buffer.from(await subtle.sign('Ed25519', key, Buffer.from(text))).toString('base64')
}

test('the headers are those that Web Crypto computes, and no others', () =>
  assertProperty(
    fc.asyncProperty(
      requestArbitrary,
      async ({ schemes, validSecrets, body, timestamp, legacySignature, headers }) => {
        const [timestampedParts, hmacSignatures, ed25519Signatures] = [[`t=${timestamp}`], [], []]
        for (const { secret, seed } of validSecrets) {
          const standardKey = secret.startsWith('whsec_')
            ? Buffer.from(secret.slice(6), 'base64')
            : Buffer.from(secret)
          timestampedParts.push(
            `v1=${(await computeHmac(Buffer.from(secret), `${timestamp}.${body}`)).toString('hex')}`,
          )
          hmacSignatures.push(
            `v1,${(await computeHmac(standardKey, `evt_1.${timestamp}.${body}`)).toString('base64')}`,
          )
          ed25519Signatures.push(`v1a,${await signEd25519(seed, `evt_1.${timestamp}.${body}`)}`)
        }
        const buildHeaders = (prefix: string, signatures: string[]) =>
          signatures.length > 0 && {
            [`${prefix}-id`]: 'evt_1',
            [`${prefix}-timestamp`]: `${timestamp}`,
            [`${prefix}-signature`]: signatures.join(' '),
          }
        const selectIfEnabled = (scheme, signatures: string[]) => (schemes.includes(scheme) ? signatures : [])
        const legacyHeader = `sha256=${(await computeHmac(Buffer.from(validSecrets[0].secret), body)).toString('hex')}`
        expect(headers).toEqual({
          'Content-Type': 'application/json',
          'User-Agent': 'Lacre-Webhooks/1.2.3',
          'X-Webhook-Id': 'evt_1',
          'X-Webhook-Attempt': '3',
          ...(schemes.includes('timestamped') && {
            'Lacre-Signature': timestampedParts.join(','),
            ...(legacySignature && { 'X-Webhook-Signature': legacyHeader }),
          }),
          ...buildHeaders('webhook', [
            ...selectIfEnabled('standard', hmacSignatures),
            ...selectIfEnabled('ed25519', ed25519Signatures),
          ]),
          ...buildHeaders('svix', selectIfEnabled('svix', hmacSignatures)),
        })
      },
    ),
    150,
  ))

test('the SDK accepts a request with each valid key, and rejects a modified body', () =>
  assertProperty(
    fc.asyncProperty(requestArbitrary, async ({ schemes, validSecrets, body, timestamp, headers }) => {
      for (const { secret, seed } of validSecrets) {
        const keysByScheme = {
          timestamped: secret,
          standard: formatStandardSecret(secret),
          svix: formatStandardSecret(secret),
          ed25519: derivePublicKey(seed),
        }
        for (const scheme of schemes) {
          const verifyBody = (text: string) =>
            verifyRequest(text, headers, keysByScheme[scheme], { now: timestamp, envelope: false })
          expect(await verifyBody(body)).toEqual({ id: 'evt_1', payload: JSON.parse(body) })
          await expect(verifyBody(`${body} `)).rejects.toMatchObject({ reason: 'no_matching_signature' })
        }
      }
    }),
    100,
  ))

test('the Standard Webhooks reference library computes the same signature', () =>
  assertProperty(
    fc.property(
      requestArbitrary.filter(({ schemes }) => schemes.includes('standard')),
      ({ validSecrets, body, timestamp, headers }) => {
        for (const { secret } of validSecrets) {
          const signature = new Webhook(formatStandardSecret(secret)).sign(
            'evt_1',
            new Date(timestamp * 1000),
            body,
          )
          expect(headers['webhook-signature'].split(' ')).toContain(signature)
        }
      },
    ),
    100,
  ))

test('a test request has no id or attempt header, and a unique webhook-id', () => {
  const signer = new Signer(createEndpointFixture('', {}, { schemes: ['standard'] }), SIGNER_SETTINGS)
  const [firstHeaders, secondHeaders] = [1, 2].map(() =>
    toHeaderObject(signer.buildHeaders(null, Buffer.from('{}'), 0)),
  )
  expect(Object.keys(firstHeaders).filter((name) => name.startsWith('X-'))).toEqual([])
  expect(firstHeaders['webhook-id']).not.toBe(secondHeaders['webhook-id'])
})
