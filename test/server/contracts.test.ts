import { createHmac, timingSafeEqual } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { ADMIN_KEY, createTestApi } from '../support/api.ts'
import { spawnCommand, toEnvironment } from '../support/command.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'

// Two receivers that are implemented only from their contracts, and share no code with Lacre.

function isSignatureValid(secret, timestamp, bytes, signature) {
  const expectedDigest = createHmac('sha256', secret).update(`${timestamp}.`).update(bytes).digest()
  return (
    Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300 &&
    timingSafeEqual(expectedDigest, Buffer.from(signature, 'hex'))
  )
}

/** Accepts exactly one `v1`, reads `event`, and also checks the legacy signature header. */
function handleRumoRequest({ headers, bytes }, secret) {
  const [, timestamp, signature] = /^t=(\d+),v1=([\da-f]{64})$/.exec(headers['rumo-signature']) ?? []
  if (!signature || !isSignatureValid(secret, timestamp, bytes, signature)) return 401
  const { event, id } = JSON.parse(bytes)
  const hasExpectedHeaders =
    headers['x-webhook-signature'] === `sha256=${createHmac('sha256', secret).update(bytes).digest('hex')}` &&
    headers['user-agent'].startsWith('Rumo-Webhooks/') &&
    headers['x-webhook-id'] === id
  return hasExpectedHeaders && ['deal.won', 'test'].includes(event) ? 200 : 400
}

/** Accepts any matching `v1`, and reads `type`. */
function handleRoutaRequest({ headers, bytes }, secret) {
  const parts = String(headers['routa-signature'])
    .split(',')
    .map((part) => part.split('='))
  const timestamp = parts.find(([name]) => name === 't')?.[1]
  if (!parts.some(([name, value]) => name === 'v1' && isSignatureValid(secret, timestamp, bytes, value)))
    return 401
  return ['deal.won', 'test'].includes(JSON.parse(bytes).type) ? 200 : 400
}

describe.each(ENGINES)('on %s', (engine) => {
  test.for([
    ['rumo', handleRumoRequest, 401],
    ['routa', handleRoutaRequest, 200],
  ])(
    'examples/%s.env satisfies a receiver of that contract, including its rotation behaviour',
    async ([name, handleRequest, statusWithOldSecret]) => {
      const envFile = fileURLToPath(new URL(`../../examples/${name}.env`, import.meta.url))
      const settings = {
        ...(await createEmptyStorage(engine)),
        port: 0,
        apiKey: ADMIN_KEY,
        allowNetwork: '127.0.0.1',
      }
      const server = spawnCommand(['serve', '--env-file', envFile], { env: toEnvironment(settings) })
      const lacre = createTestApi((await server.waitForOutput(/listening on (\S+),/))[1])
      const receiver = await startReceiver((request) => handleRequest(request, secret))
      let { id, secret } = await lacre.createEndpoint({ url: receiver.url })
      async function publishAndGetStatus() {
        const event = await lacre.publishEvent({ data: { title: 'Negócio' } })
        return (await lacre.waitForDelivery(event.id, { attempt_count: 1 })).attempts[0].status_code
      }

      expect(await lacre.requestJson('POST', `/v1/webhook_endpoints/${id}/test`)).toMatchObject({ ok: true })
      expect(await publishAndGetStatus()).toBe(200)
      const rotation = await lacre.requestJson('POST', `/v1/webhook_endpoints/${id}/rotate_secret`)
      expect(await publishAndGetStatus()).toBe(statusWithOldSecret)
      secret = rotation.secret
      expect(await publishAndGetStatus()).toBe(200)
    },
  )
})
