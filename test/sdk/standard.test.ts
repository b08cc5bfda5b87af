import { createHmac, generateKeyPairSync, sign } from 'node:crypto'
import { EdgeVM } from '@edge-runtime/vm'
import { buildSync } from 'esbuild'
import { Webhook as StandardWebhook } from 'standardwebhooks'
import { Webhook as SvixWebhook } from 'svix'
import { describe, expect, test } from 'vitest'
import * as nodeSdk from '../../src/sdk/index.ts'
import { BODY, buildSignedRequest, getOutcome, ID, runVector, SECRET, vectors } from './fixtures.ts'

const edge = new EdgeVM()
const bundle = buildSync({
  entryPoints: ['src/sdk/index.ts'],
  bundle: true,
  write: false,
  globalName: 'sdk',
  platform: 'browser',
})
const edgeSdk = edge.evaluate(`${bundle.outputFiles[0].text}; sdk`)

const WHSEC = `whsec_${Buffer.from(SECRET).toString('base64')}`
const now = Math.floor(Date.now() / 1000)
const buildHeaders = (signature, prefix = 'webhook') => ({
  [`${prefix}-id`]: 'msg_1',
  [`${prefix}-timestamp`]: `${now}`,
  [`${prefix}-signature`]: signature,
})

function generateSignedKeyPair() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519')
  return {
    whpk: `whpk_${publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('base64')}`,
    v1a: `v1a,${sign(null, Buffer.from(`msg_1.${now}.${BODY}`), privateKey).toString('base64')}`,
  }
}

describe.each([
  ['Node', nodeSdk],
  ['an edge runtime', edgeSdk],
])('on %s', (_runtime, { verifyRequest, signRequest }) => {
  describe.each([
    ['standardwebhooks', StandardWebhook, 'webhook', 'standard'],
    ['svix', SvixWebhook, 'svix', 'svix'],
  ])('the %s package', (_name, Webhook, prefix, scheme) => {
    const signWithLibrary = (body) =>
      buildHeaders(new Webhook(WHSEC).sign('msg_1', new Date(now * 1000), body), prefix)

    test('is verified with either form of the secret, and the id comes from the header', async () => {
      for (const secret of [WHSEC, SECRET]) {
        const verified = await verifyRequest('[1,"ç"]', signWithLibrary('[1,"ç"]'), secret, {
          envelope: false,
        })
        expect(verified).toEqual({ id: 'msg_1', payload: [1, 'ç'] })
      }
    })

    test('is rejected if any header changes', async () => {
      const verifyWithChanges = (changes, options) =>
        getOutcome(verifyRequest(BODY, { ...signWithLibrary(BODY), ...changes }, WHSEC, options))
      expect(await verifyWithChanges({})).toBe('ok')
      expect(await verifyWithChanges({ [`${prefix}-id`]: 'msg_2' })).toBe('no_matching_signature')
      expect(await verifyWithChanges({ [`${prefix}-id`]: undefined })).toBe('missing_header')
      expect(await verifyWithChanges({ [`${prefix}-timestamp`]: `${now}x` })).toBe('malformed_header')
      expect(await verifyWithChanges({}, { now: now + 301 })).toBe('timestamp_out_of_tolerance')
    })

    test('verifies what signRequest signs', async () => {
      const headers = await signRequest(BODY, ['an older secret', WHSEC], { schemes: [scheme] })
      expect(new Webhook(WHSEC).verify(BODY, headers)).toEqual(JSON.parse(BODY))
    })
  })

  test('v1a is valid only with its public key, including during a rotation', async () => {
    const [newKey, oldKey, unrelatedKey] = [
      generateSignedKeyPair(),
      generateSignedKeyPair(),
      generateSignedKeyPair(),
    ]
    const headers = buildHeaders(`${newKey.v1a} ${oldKey.v1a}`)
    expect(await getOutcome(verifyRequest(BODY, headers, oldKey.whpk))).toBe('ok')
    expect(await getOutcome(verifyRequest(BODY, headers, unrelatedKey.whpk))).toBe('no_matching_signature')
    expect(await getOutcome(verifyRequest(`${BODY} `, headers, oldKey.whpk))).toBe('no_matching_signature')
  })

  test('a public key is never an HMAC key', async () => {
    const { whpk } = generateSignedKeyPair()
    for (const key of [whpk, Buffer.from(whpk.slice(5), 'base64')]) {
      const forged = createHmac('sha256', key).update(`msg_1.${now}.${BODY}`).digest('base64')
      expect(await getOutcome(verifyRequest(BODY, buildHeaders(`v1,${forged}`), whpk))).toBe(
        'no_matching_signature',
      )
    }
    expect(await getOutcome(verifyRequest(BODY, {}, `"${whpk}"`))).toBe('type_error')
  })

  test("any brand's header is accepted, even with a proxy's signature header, unless brand is set", async () => {
    const headers = {
      'X-Proxy-Signature': 'abc',
      ...(await signRequest(BODY, SECRET, { brand: 'Rumo', id: 'other' })),
    }
    expect((await verifyRequest(BODY, headers, SECRET)).id).toBe(ID)
    expect(await getOutcome(verifyRequest(BODY, headers, SECRET, { brand: 'Routa' }))).toBe('missing_header')
    delete headers['Rumo-Signature']
    delete headers['X-Proxy-Signature']
    expect(await getOutcome(verifyRequest(BODY, headers, SECRET))).toBe('missing_header')
  })
})

test('an edge runtime has no Node, passes the vectors and runs a handler', async () => {
  expect(edge.evaluate('[typeof require, typeof process, typeof Buffer].join()')).toBe(
    'undefined,undefined,undefined',
  )
  for (const vector of vectors) expect(await runVector(edgeSdk, vector), vector.name).toBe(vector.expect)
  const receivedIds = []
  const handler = edgeSdk.createHandler({
    secret: SECRET,
    store: edgeSdk.memoryStore(),
    onEvent: ({ id }) => receivedIds.push(id),
  })
  const response = await edgeSdk.toFetch(handler)(
    new edge.context.Request('http://127.0.0.1/', await buildSignedRequest(BODY)),
  )
  expect([response.status, receivedIds]).toEqual([200, [ID]])
})
