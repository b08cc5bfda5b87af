import { createHmac, createPublicKey, randomBytes, verify } from 'node:crypto'
import { Webhook as StandardWebhook } from 'standardwebhooks'
import { Webhook as SvixWebhook } from 'svix'
import { describe, expect, test } from 'vitest'
import { constructEvent, verifyRequest } from '../../../src/sdk/index.ts'
import {
  createRange,
  ENDPOINTS_PATH,
  expectProblem,
  getEndpointPath,
} from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

const SCHEMES = ['timestamped', 'standard', 'ed25519', 'svix']
const generateStandardSecret = (byteCount) => `whsec_${randomBytes(byteCount).toString('base64')}`

/** Implements the Standard Webhooks specification, with no code from Lacre. */
function hasEd25519Signature({ headers, body }, publicKey) {
  const encodedKey = Buffer.from(publicKey.slice('whpk_'.length), 'base64').toString('base64url')
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: encodedKey } })
  const signedContent = Buffer.from(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
  return (headers['webhook-signature'] ?? '')
    .split(' ')
    .some(
      (signature) =>
        signature.startsWith('v1a,') &&
        verify(null, signedContent, key, Buffer.from(signature.slice(4), 'base64')),
    )
}

describe.each(ENGINES)('on %s', (engine) => {
  test('every combination of schemes has its own headers and no others, and each verifies', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const endpoints = []
    for (const schemeMask of createRange(15, 1)) {
      const schemes = SCHEMES.filter((_, index) => schemeMask & (1 << index))
      endpoints.push(await lacre.createEndpoint({ url: `${receiver.url}/${schemeMask}`, schemes }))
    }
    const { id } = await lacre.publishEvent({ data: { name: 'João 🦭' } })
    await receiver.waitForRequests(15)

    for (const { url, schemes, secret, standard_secret, public_key } of endpoints) {
      const request = receiver.requests.find(({ path }) => receiver.url + path === url)
      const { headers, body } = request
      const hasScheme = (scheme) => schemes.includes(scheme)
      expect({
        timestamped: 'lacre-signature' in headers,
        legacy: 'x-webhook-signature' in headers,
        standard: /\bv1,/.test(headers['webhook-signature'] ?? ''),
        ed25519: public_key !== null && hasEd25519Signature(request, public_key),
        svix: 'svix-signature' in headers,
        hasStandardSecret: standard_secret !== undefined,
      }).toEqual({
        ...Object.fromEntries(SCHEMES.map((scheme) => [scheme, hasScheme(scheme)])),
        legacy: hasScheme('timestamped'),
        hasStandardSecret: hasScheme('standard') || hasScheme('svix'),
      })
      const events = [
        hasScheme('timestamped') && (await constructEvent(body, headers['lacre-signature'], secret)),
        hasScheme('standard') && new StandardWebhook(standard_secret).verify(body, headers),
        hasScheme('svix') && new SvixWebhook(standard_secret).verify(body, headers),
        standard_secret && (await verifyRequest(body, headers, standard_secret)).payload,
        public_key && (await verifyRequest(body, headers, public_key)).payload,
      ]
      for (const event of events.filter(Boolean))
        expect(event).toMatchObject({ id, data: { name: 'João 🦭' } })
      if (standard_secret) expect(standard_secret).toBe(`whsec_${btoa(secret)}`)
      if (schemes.join() !== 'timestamped') expect(headers['webhook-id'] ?? headers['svix-id']).toBe(id)
    }
  })

  test('rotation renews the secret and the key pair, with one overlap', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const oldKeys = await lacre.createEndpoint({ url: receiver.url, schemes: SCHEMES })
    const newKeys = await lacre.requestJson('POST', getEndpointPath(oldKeys, 'rotate_secret'), {
      overlap_seconds: 60,
    })
    const endpointResponse = await lacre.sendRequest('GET', getEndpointPath(oldKeys))
    expect(endpointResponse.body.public_key).toBe(newKeys.public_key)
    expect(endpointResponse.text + (await lacre.sendRequest('GET', ENDPOINTS_PATH)).text).not.toMatch(
      /whsec_|standard_secret/,
    )

    const verifyNextDelivery = async (requestIndex) => {
      await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })
      const request = receiver.requests[requestIndex]
      const isVerified = (Verifier, secret) => {
        try {
          return Boolean(new Verifier(secret).verify(request.body, request.headers))
        } catch {
          return false
        }
      }
      return [newKeys, oldKeys].map(({ standard_secret, public_key }) => [
        isVerified(StandardWebhook, standard_secret),
        isVerified(SvixWebhook, standard_secret),
        hasEd25519Signature(request, public_key),
      ])
    }
    const [allValid, noneValid] = [true, false].map((isValid) => [isValid, isValid, isValid])
    expect(await verifyNextDelivery(0)).toEqual([allValid, allValid])
    lacre.clock.advanceTime(61_000)
    expect(await verifyNextDelivery(1)).toEqual([allValid, noneValid])
  })

  test('a test request has a unique webhook-id, and schemes can change with no unverifiable request', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const endpoint = await lacre.createEndpoint({ url: receiver.url })
    expect(endpoint).toMatchObject({ schemes: ['timestamped'], public_key: null })
    const updatedEndpoint = await lacre.requestJson('PATCH', getEndpointPath(endpoint), {
      schemes: ['timestamped', 'standard'],
    })
    expect(updatedEndpoint).not.toHaveProperty('standard_secret')
    for (const _ of createRange(2)) await lacre.requestJson('POST', getEndpointPath(endpoint, 'test'))

    for (const { body, headers } of receiver.requests) {
      expect(new StandardWebhook(`whsec_${btoa(endpoint.secret)}`).verify(body, headers)).not.toHaveProperty(
        'id',
      )
      expect(await constructEvent(body, headers['lacre-signature'], endpoint.secret)).toMatchObject({
        type: 'test',
      })
    }
    expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(2)
  })

  test('with envelope false the body is the published bytes, and a whsec_ secret is decoded for standard only', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const secret = generateStandardSecret(24)
    const endpoint = await lacre.createEndpoint({
      url: receiver.url,
      secret,
      schemes: SCHEMES,
      envelope: false,
    })
    expect(endpoint).toMatchObject({ secret, standard_secret: secret })
    const data = '{"b": 1.10, "id":9007199254740993}'
    await lacre.requestJson('POST', '/v1/events', `{"type":"deal.won","data":${data}}`)

    const [{ body, headers }] = await receiver.waitForRequests()
    expect(body).toBe(data)
    expect(new SvixWebhook(secret).verify(body, headers)).toMatchObject({ b: 1.1 })
    expect(headers['x-webhook-signature']).toBe(
      `sha256=${createHmac('sha256', secret).update(data).digest('hex')}`,
    )
  })
})

test('invalid schemes and incompatible secrets are rejected', async () => {
  const lacre = await startLacre('SQLite')
  const createEndpoint = (settings) =>
    lacre.sendRequest('POST', ENDPOINTS_PATH, { kind: 'pull', schemes: ['svix'], ...settings })
  await expectProblem(createEndpoint({ schemes: [] }), 'schemes', /empty/)
  await expectProblem(
    createEndpoint({ schemes: ['v1'] }),
    'schemes[0]',
    /must be one of "timestamped", "standard", "ed25519", "svix"/,
  )
  await expectProblem(
    createEndpoint({ secret: generateStandardSecret(23) }),
    'secret',
    /24 to 64 bytes.*not 23/,
  )
  await expectProblem(createEndpoint({ secret: generateStandardSecret(65) }), 'secret', /not 65/)
  await expectProblem(createEndpoint({ secret: `${generateStandardSecret(30)}!` }), 'secret', /base64/)
  const longSecretEndpoint = await lacre.createEndpoint({ kind: 'pull', secret: 'x'.repeat(100) })
  await expectProblem(
    lacre.sendRequest('PATCH', getEndpointPath(longSecretEndpoint), { schemes: ['standard'] }),
    'schemes',
    /not 100/,
  )
})
