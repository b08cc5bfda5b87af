import { describe, expect, test } from 'vitest'
import {
  buildExpectedSignature,
  computeHmac,
  DAY,
  HOUR,
  MINUTE,
  startDeliveryFixture,
} from '../../support/delivery-fixture.ts'
import { ENGINES } from '../../support/engines.ts'

async function startRotationFixture(engine, options = {}) {
  const fixture = await startDeliveryFixture(engine, undefined, options)
  const { lacre, receiver, path, publishAndWaitForAttempt } = fixture
  return {
    ...fixture,
    rotateSecret: (overlap_seconds?) =>
      lacre.requestJson('POST', `${path}/rotate_secret`, { overlap_seconds }),
    /** Asserts that the next delivery is signed by exactly `signers`, in order, and its legacy header by the first. */
    async expectSigners(...signers) {
      await publishAndWaitForAttempt()
      const secrets = signers.map(({ secret }) => secret)
      const request = receiver.requests.at(-1)
      expect(request.headers['lacre-signature']).toBe(buildExpectedSignature(secrets, request))
      expect(request.headers['x-webhook-signature']).toBe(`sha256=${computeHmac(secrets[0], request.bytes)}`)
    },
  }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('the previous secret keeps signing for 24 hours, after the new one', async () => {
    const { lacre, endpoint, path, expectSigners } = await startRotationFixture(engine)
    const rotation = await lacre.requestJson('POST', `${path}/rotate_secret`)
    expect(rotation.secret).toMatch(/^[\da-f]{64}$/)
    expect(rotation.secret).not.toBe(endpoint.secret)
    const overlapMs = Date.parse(rotation.previous_secret_expires_at) - lacre.clock.now()
    expect(Math.round(overlapMs / MINUTE)).toBe(24 * 60)

    lacre.clock.advanceTime(DAY - 2 * MINUTE)
    await expectSigners(rotation, endpoint)
    lacre.clock.advanceTime(2 * MINUTE)
    await expectSigners(rotation)
    expect(await lacre.requestJson('GET', path)).toMatchObject({ previous_secret_expires_at: null })
  })

  test('with an overlap of 0, all previous secrets expire immediately', async () => {
    const { rotateSecret, expectSigners } = await startRotationFixture(engine)
    await rotateSecret()
    const rotation = await rotateSecret(0)
    expect(rotation.previous_secret_expires_at).toBeNull()
    await expectSigners(rotation)
  })

  test('each previous secret signs until its own expiry', async () => {
    const { lacre, endpoint, rotateSecret, expectSigners } = await startRotationFixture(engine)
    const firstRotation = await rotateSecret(3 * 3600)
    const secondRotation = await rotateSecret(3600)
    await expectSigners(secondRotation, firstRotation, endpoint)
    lacre.clock.advanceTime(2 * HOUR)
    await expectSigners(secondRotation, endpoint)
    lacre.clock.advanceTime(2 * HOUR)
    await expectSigners(secondRotation)
  })

  test('at most five secrets sign; a sixth is a 409 until one expires', async () => {
    const { lacre, endpoint, path, rotateSecret, expectSigners } = await startRotationFixture(engine)
    const signers = [endpoint]
    for (const overlapSeconds of [600, 3600, 3600, 3600]) signers.unshift(await rotateSecret(overlapSeconds))
    const expectedProblem = { status: 409, body: { code: 'too_many_secrets' } }
    expect(await lacre.sendRequest('POST', `${path}/rotate_secret`)).toMatchObject(expectedProblem)
    await expectSigners(...signers)
    lacre.clock.advanceTime(10 * MINUTE)
    await expectSigners(await rotateSecret(), ...signers.slice(0, 4))
  })

  test('concurrent rotations each return a secret that signs', async () => {
    const { receiver, rotateSecret, publishAndWaitForAttempt } = await startRotationFixture(engine)
    const rotations = await Promise.all([rotateSecret(), rotateSecret(), rotateSecret()])
    await publishAndWaitForAttempt()
    const [request] = receiver.requests
    for (const { secret } of rotations)
      expect(request.headers['lacre-signature']).toContain(
        buildExpectedSignature([secret], request).split(',')[1],
      )
  })

  test('a retry is signed with the secrets that are valid when it is sent', async () => {
    const { receiver, rotateSecret, publishAndWaitForAttempt, advanceToNextAttempt } =
      await startRotationFixture(engine)
    receiver.handler = () => 500
    const delivery = await publishAndWaitForAttempt()
    const { secret } = await rotateSecret(0)
    await advanceToNextAttempt(delivery)
    const [, retryRequest] = receiver.requests
    expect(retryRequest.headers['lacre-signature']).toBe(buildExpectedSignature([secret], retryRequest))
  })

  test.for(['a-secret-from-elsewhere-1', `whsec_${'A'.repeat(32)}`, 'k'.repeat(256)])(
    'an imported secret is used as the HMAC key without decoding (%#)',
    async (secret) => {
      const { endpoint, expectSigners } = await startRotationFixture(engine, { endpoint: { secret } })
      expect(endpoint.secret).toBe(secret)
      await expectSigners({ secret })
    },
  )
})
