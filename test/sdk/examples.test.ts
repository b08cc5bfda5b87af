import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { LacreSignatureVerificationError } from 'lacre/sdk'
import { expect, test, vi } from 'vitest'
import { Routa, RoutaSignatureVerificationError } from '../../examples/routa-sdk/index.ts'
import { describeWebhook } from '../../examples/routa-sdk/usage.ts'
import { buildEventBody, buildSignedRequest, SECRET } from './fixtures.ts'
import { startServer } from './start-server.ts'

vi.stubEnv('WEBHOOK_SECRET', SECRET)
const log = vi.spyOn(console, 'log').mockImplementation(() => {})

const mountRoute =
  ({ POST }) =>
  (init) =>
    POST(new Request('http://127.0.0.1/', init))
const examples = {
  verify: mountRoute,
  'next-route': mountRoute,
  express: ({ app }) => startServer(createServer(app)),
  fastify: async ({ app }) => startServer((await app.ready()).server),
  hono:
    ({ app }) =>
    (init) =>
      app.request('/webhooks', init),
  node: ({ server }) => startServer(server),
  lambda:
    ({ handler }) =>
    async (init) => ({ status: (await handler({ ...init, httpMethod: 'POST' })).statusCode }),
}

test.each(Object.entries(examples))(
  'the %s example accepts only a signed event',
  async (name, mountExample) => {
    const sendRequest = await mountExample(await import(`../../examples/receivers/${name}.ts`))
    const init = await buildSignedRequest(buildEventBody(name))
    expect((await sendRequest({ ...init, body: buildEventBody('forged') })).status).toBe(400)
    expect((await sendRequest(init)).status).toBe(200)
    expect(log).toHaveBeenLastCalledWith('received', 'deal.won', name)
  },
)

test.each(['docs/receivers.md', 'docs/receivers.pt-BR.md'])(
  '%s shows the examples that are run',
  (guidePath) => {
    const files = [
      ...[...Object.keys(examples), 'webhooks'].map((name) => `examples/receivers/${name}.ts`),
      'receivers/python/examples/flask_app.py',
      'receivers/php/examples/webhooks.php',
    ]
    const testedSources = files.map((filePath) =>
      readFileSync(filePath, 'utf8')
        .replace("'lacre/sdk'", "'lacre-sdk'")
        .replace("import('./webhooks.ts')", "import('./webhooks')")
        .replace('/../autoload', '/receivers/php/autoload'),
    )
    const documentedSources = [
      ...readFileSync(guidePath, 'utf8').matchAll(/```(?:ts|python|php)\n(.*?)```/gs),
    ].map(([, code]) => code)
    expect(documentedSources.sort()).toEqual(testedSources.sort())
  },
)

test("an operator's SDK has its own header, events and error", async () => {
  const { webhooks } = new Routa()
  const body = buildEventBody('evt_1', 'message.failed', { message_id: 'm1', reason: 'blocked' })
  const signature = (await webhooks.signRequest(body, SECRET))['Routa-Signature']
  expect(await describeWebhook(body, signature, SECRET)).toBe('m1 failed: blocked')

  const error = await describeWebhook(body, signature, 'another').catch((thrown) => thrown)
  expect(error).toBeInstanceOf(RoutaSignatureVerificationError)
  expect(error).toBeInstanceOf(LacreSignatureVerificationError)
  expect(error).toMatchObject({ name: 'RoutaSignatureVerificationError', reason: 'no_matching_signature' })
  expect(new LacreSignatureVerificationError('invalid_json', '')).not.toBeInstanceOf(
    RoutaSignatureVerificationError,
  )
})
