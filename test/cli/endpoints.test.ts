import { X509Certificate } from 'node:crypto'
import { rootCertificates } from 'node:tls'
import { expect, test } from 'vitest'
import { constructEvent } from '../../src/sdk/index.ts'
import { findFreePort } from '../support/free-port.ts'
import { startReceiver } from '../support/receiver.ts'
import { startCliFixture } from './server-fixture.ts'

const SECRET = 'a-secret-that-the-receiver-has-already'
const CA = rootCertificates.find(
  (pem) => Date.parse(new X509Certificate(pem).validTo) > Date.now() + 86_400_000,
)

test('every setting can be set, changed and cleared', async () => {
  const { runJson, writeTempFile } = await startCliFixture()
  const flags = `--tenant acme --description CRM --event-types deal.*,note.added --filter {"data.n":[1,2]}
    --schemes Timestamped,ed25519 --no-envelope --ordered --rate-limit 5 --max-concurrency 2 --timeout 20s
    --retry-schedule 30s,5m -H X-One:1 --headers-file ${writeTempFile('\uFEFFX-Two: 2\r\n\r\n')}
    --secret-file ${writeTempFile(`${SECRET}\r\n`)} --oauth2-token-url https://127.0.0.1/token --oauth2-client-id me
    --oauth2-secret-file ${writeTempFile('shh')} --oauth2-scope s --oauth2-audience a --oauth2-auth-method post
    --tls-ca ${writeTempFile(CA.replaceAll('\n', '\r\n'))}`
  const { id, ...created } = await runJson(
    'endpoints',
    'create',
    'https://127.0.0.1/a',
    ...flags.split(/\s+/),
  )
  const retainedSettings = {
    tenant: 'acme',
    schemes: ['timestamped', 'ed25519'],
    envelope: false,
    ordered: true,
  }
  const clearableSettings = {
    description: 'CRM',
    event_types: ['deal.*', 'note.added'],
    filter: { 'data.n': [1, 2] },
    rate_limit: 5,
    max_concurrency: 2,
    timeout_seconds: 20,
    retry_schedule: [30, 300],
    oauth2: {
      token_url: 'https://127.0.0.1/token',
      client_id: 'me',
      scope: 's',
      audience: 'a',
      auth_method: 'post',
    },
    tls: { ca: true },
  }
  expect(created).toMatchObject({
    ...retainedSettings,
    ...clearableSettings,
    secret: SECRET,
    header_names: ['X-Two', 'X-One'],
  })

  const runUpdate = (...args) => runJson('endpoints', 'update', id, ...args)
  expect(await runUpdate('--url', 'https://127.0.0.1/b')).toMatchObject({
    ...retainedSettings,
    ...clearableSettings,
  })
  const allSettingNames =
    'description,event-types,filter,rate-limit,max-concurrency,timeout,retry-schedule,headers,oauth2,tls'
  expect(
    await runUpdate('--clear', `${allSettingNames},basic-auth`, '--envelope', '--no-ordered'),
  ).toMatchObject({
    ...Object.fromEntries(Object.keys(clearableSettings).map((name) => [name, null])),
    url: 'https://127.0.0.1/b',
    header_names: [],
    envelope: true,
    ordered: false,
  })
  expect(await runJson('endpoints', 'disable', id)).toMatchObject({ status: 'disabled' })
  expect(await runJson('endpoints', 'list', '--health', 'disabled')).toMatchObject([{ id }])
  expect(await runJson('endpoints', 'enable', id)).toMatchObject({ status: 'enabled' })
  await runJson('endpoints', 'delete', id)
  expect(await runJson('endpoints', 'list')).toEqual([])
})

test('test, rotate, the history, retry, recover and replay', async () => {
  const { api, runJson, runCli, waitForDelivery } = await startCliFixture({ retrySchedule: 'none' })
  const receiver = await startReceiver(() => 500)
  const { id } = await api.endpoints.create({ url: receiver.url })
  expect(await runCli(['endpoints', 'test', id])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/500/),
  })
  const { secret, previous_secret_expires_at } = await runJson('endpoints', 'rotate', id, '--overlap', '0s')
  expect(previous_secret_expires_at).toBeNull()

  const receipts = await api.events.publishBatch([1, 2, 3].map((data) => ({ type: 'a', data })))
  for (const receipt of receipts) await waitForDelivery(receipt.id, { status: 'failed' })
  const failed = await runJson('deliveries', 'list', '--status', 'FAILED', '--since', '1h', '--limit', '2')
  expect(failed).toHaveLength(2)
  expect((await runCli(['deliveries', 'get', failed[0].id])).stdout).toMatch(/^ATTEMPT.*\n1 .* 500 /m)

  receiver.handler = () => 200
  await runJson('deliveries', 'retry', failed[0].id)
  await waitForDelivery(failed[0].event_id, { status: 'succeeded' })
  const untilArgs = ['--until', '2200-01-01T00:00:00Z']
  const recovered = await runJson('endpoints', 'recover', id, '--since', '1h', ...untilArgs)
  expect(recovered).toMatchObject({ status: 'done', queued: 2 })
  const replayJob = await runJson(
    'endpoints',
    'replay',
    id,
    '--since',
    '1h',
    '--only-missing',
    '--no-wait',
    ...untilArgs,
  )
  expect(await runJson('jobs', 'watch', replayJob.id)).toMatchObject({ status: 'done', total: 3, queued: 0 })
  expect(await runJson('endpoints', 'replay', id, '--since', '1h', ...untilArgs)).toMatchObject({ queued: 3 })
  expect(await runJson('jobs', 'list', '--endpoint', id)).toHaveLength(3)
  const lastRequest = (await receiver.waitForRequests(10))[9]
  await constructEvent(lastRequest.bytes, lastRequest.headers['lacre-signature'], secret)
})

test('--all lists every page', async () => {
  const { api, runJson } = await startCliFixture()
  await api.endpoints.create({ kind: 'pull' })
  await api.events.publishBatch(Array(450).fill({ type: 'a', data: 1 }))
  expect(new Set((await runJson('deliveries', 'list', '--all')).map(({ id }) => id)).size).toBe(450)
  expect(await runJson('deliveries', 'list', '--limit', '201')).toHaveLength(201)
})

test('control characters in user input are escaped', async () => {
  const { api, runCli, waitForDelivery } = await startCliFixture()
  const controlText = '\x1b]0;title\x07\x9b2J\u202e'
  const receiver = await startReceiver(({ response }) => void response.end(controlText))
  const tenant = 'a\x9b2J\u202eb'
  const endpoint = await api.endpoints.create({ url: receiver.url, tenant, description: 'one\rtwo' })
  const { id } = await waitForDelivery(
    (await api.events.publish({ type: 'a', tenant, data: controlText })).id,
    {
      status: 'succeeded',
    },
  )
  const commands = [
    ['endpoints', 'list'],
    ['endpoints', 'get', endpoint.id],
    ['endpoints', 'test', endpoint.id],
    ['deliveries', 'get', id],
    ['deliveries', 'get', id, '--json'],
    ['endpoints', 'update', endpoint.id, '--filter', JSON.stringify({ [controlText]: {} })],
  ]
  for (const args of commands) {
    const { stdout, stderr } = await runCli(args)
    expect(stdout + stderr).toContain('\\u009b2J')
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  }
})

test('exit codes distinguish a rejection, a usage error and no response', async () => {
  const { runCli } = await startCliFixture()
  const cases = [
    ['endpoints get whe_x', 1, /no such endpoint. \(not_found\)/],
    ['endpoints create --pull --filter {"data.id":9007199254740993}', 1, /exact/],
    ['endpoints create --pull --filter {', 2, /--filter: The JSON is malformed/],
    ['endpoints create --pull --oauth2-scope a', 2, /OAuth2 needs/],
    ['endpoints update whe_x --rate-limit 1 --clear rate-limit', 2, /both set and cleared/],
    ['endpoints update whe_x --timeout 5', 2, /a duration with a unit/],
    ['endpoints recover whe_x --since 01/02/2027', 2, /a time with a zone/],
    [`endpoints list --server http://127.0.0.1:${await findFreePort()}`, 3, /ECONNREFUSED/],
    ['endpoints list', 2, /Set LACRE_API_KEY/, { LACRE_API_KEY: '' }],
    ['endpoints list', 1, /unauthorized/, { LACRE_API_KEY: 'wrong' }],
  ]
  for (const [args, code, message, env] of cases) {
    expect(await runCli(args.split(' '), { env })).toMatchObject({
      code,
      stderr: expect.stringMatching(message),
    })
  }
})

test("a tenant's contacts and portal link", async () => {
  const { runJson, authenticateWith } = await startCliFixture()
  const runUpdate = (...args) => runJson('tenants', 'update', 'acme/br', ...args)
  expect(await runUpdate('--name', 'Acme', '--contacts', 'a@example.com, b@example.com:pt-br')).toMatchObject(
    {
      contacts: [{ email: 'a@example.com' }, { email: 'b@example.com', locale: 'pt-BR' }],
    },
  )
  await runUpdate('--contacts', 'none')
  expect(await runJson('tenants', 'list', '--search', 'acm')).toMatchObject([{ name: 'Acme', contacts: [] }])
  const { url } = await runJson('tenants', 'link', 'acme/br', '--role', 'viewer', '--expires-in', '2h')
  expect(await authenticateWith(url.split('token=')[1]).requestJson('GET', '/v1/me')).toMatchObject({
    role: 'viewer',
    tenant: 'acme/br',
  })
})

test('a successful command exits with 0 when standard error is closed', async () => {
  const { spawnCli } = await startCliFixture()
  const { child, exited } = spawnCli(['endpoints', 'create', '--pull'])
  child.stderr.destroy()
  expect(await exited).toMatchObject({ code: 0, stdout: expect.stringContaining('secret') })
})
