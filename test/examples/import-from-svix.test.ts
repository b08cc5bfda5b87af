import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Webhook } from 'svix'
import { expect, test } from 'vitest'
import { Lacre } from '../../src/sdk/index.ts'
import { ADMIN_KEY } from '../support/api.ts'
import { ENDPOINTS_PATH } from '../support/endpoint-helpers.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const SCRIPT_PATH = fileURLToPath(new URL('../../examples/import-from-svix.mjs', import.meta.url))
const secret = `whsec_${randomBytes(24).toString('base64')}`

/** Mocks the Svix API operations that the import calls, with one item per page. */
function startSvixMock(endpoints) {
  return startReceiver(({ path, response }) => {
    const { pathname, searchParams } = new URL(path, 'http://svix.test')
    const index = Number(searchParams.get('iterator'))
    const buildPage = (items) => ({
      data: [items[index]],
      iterator: String(index + 1),
      done: index + 1 === items.length,
    })
    const endpoint = endpoints.find(({ id }) => pathname.includes(`/${id}/`))
    // The open-source Svix server has no transformations, and responds with 404.
    if (pathname.endsWith('/transformation') && !endpoint.hasTransformation)
      return void response.writeHead(404).end()
    const buildResponse = {
      'event-type': () => buildPage([{ name: 'deal.won', description: 'A deal was won.' }]),
      app: () => buildPage([{ id: 'app_1', uid: 'acme', name: 'Acme' }]),
      endpoint: () => buildPage(endpoints),
      secret: () => ({ key: secret }),
      headers: () => ({ headers: { 'x-team': 'sales' }, sensitive: endpoint.sensitive ?? [] }),
      transformation: () => ({ enabled: endpoint.hasTransformation }),
    }[pathname.split('/').at(-1)]
    response.setHeader('content-type', 'application/json').end(JSON.stringify(buildResponse()))
  })
}

test.each(ENGINES)('on %s, a receiver written for Svix works unchanged after the import', async (engine) => {
  const lacre = await startLacre(engine, { retrySchedule: '5s,5m,30m,2h,5h,10h,10h', timeout: '15s' })
  const receiver = await startReceiver()
  const blockedReceiver = await startReceiver(undefined, { host: '127.0.0.2' })
  const svix = await startSvixMock(
    [
      { id: 'ep_plain', filterTypes: ['deal.won'], throttleRate: 50 },
      { id: 'ep_off', disabled: true },
      { id: 'ep_newer', eventTypes: ['deal.lost'] },
      { id: 'ep_channels', channels: ['north'] },
      { id: 'ep_hidden', sensitive: ['Authorization'] },
      { id: 'ep_script', hasTransformation: true },
      { id: 'ep_private', url: blockedReceiver.url },
    ].map((endpoint) => ({ url: receiver.url, description: '', ...endpoint })),
  )
  const env = {
    SVIX_AUTH_TOKEN: 'token',
    SVIX_SERVER_URL: svix.url,
    LACRE_API_KEY: ADMIN_KEY,
    LACRE_URL: lacre.url,
  }
  const runImport = () =>
    promisify(execFile)(process.execPath, [SCRIPT_PATH], { env }).catch((error) => error)

  const { code, stdout, stderr } = await runImport()
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' })
  expect(stdout.trim().split('\n')).toEqual(
    [
      /plain: in Lacre/,
      /off: in Lacre/,
      /newer: in Lacre/,
      /OUT.*channels/,
      /OUT.*Authorization/,
      /OUT.*transformation/,
      /OUT.*--allow-network/,
    ].map((line) => expect.stringMatching(line)),
  )
  expect((await runImport()).stdout).toBe(stdout)
  expect((await lacre.requestJson('GET', ENDPOINTS_PATH)).data).toMatchObject([
    { tenant: 'acme', status: 'enabled', event_types: ['deal.lost'] },
    { tenant: 'acme', status: 'disabled', event_types: null },
    { tenant: 'acme', status: 'enabled', event_types: ['deal.won'], rate_limit: 50 },
  ])
  expect(await lacre.requestJson('GET', '/v1/event_types/deal.won')).toMatchObject({
    description: 'A deal was won.',
  })

  const payload = { type: 'deal.won', amount: 1200 }
  const client = new Lacre({ apiKey: ADMIN_KEY, baseUrl: lacre.url })
  await client.events.publish({ tenant: 'acme', type: 'deal.won', data: payload, idempotency_key: 'deal-7' })
  const [{ body, headers }] = await receiver.waitForRequests()
  expect(new Webhook(secret).verify(body, headers)).toEqual(payload)
  expect(headers).toMatchObject({ 'x-team': 'sales', 'webhook-signature': headers['svix-signature'] })
})
