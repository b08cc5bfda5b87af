import { expect, test } from 'vitest'
import { HOUR } from '../../src/lib/clock.ts'
import { constructEvent } from '../../src/sdk/index.ts'
import { collectItems } from '../support/collect.ts'
import { startReceiver } from '../support/receiver.ts'
import { startCliFixture } from './server-fixture.ts'

async function startListener(server, args = [], options = {}) {
  const receiver = await startReceiver(({ body }) => (body.includes('"reject"') ? 500 : 200))
  const listener = server.spawnCli(['listen', '--forward-to', `${receiver.url}/hook`, ...args], options)
  await listener.waitForOutput(/Forwarding/)
  return { receiver, listener }
}

const listEndpoints = ({ api }) => collectItems(api.endpoints.list())

test('it forwards signed events, shows each result, and acknowledges only a 2xx', async () => {
  const server = await startCliFixture()
  const { key } = await server.api.apiKeys.create({ role: 'manager', tenant: 'acme' })
  const { receiver, listener } = await startListener(server, ['--event-types', 'deal.*'], {
    env: { LACRE_API_KEY: key },
  })
  const [, secret] = await listener.waitForOutput(/Signing secret: (\S+)/)
  const [rejected, , accepted] = await server.api.events.publishBatch([
    { tenant: 'acme', type: 'deal.lost', data: 'reject' },
    { tenant: 'acme', type: 'note.added', data: 1 },
    { tenant: 'acme', type: 'deal.won', rawData: '{"ação":1.10}' },
  ])
  await listener.waitForOutput(new RegExp(`deal.lost  ${rejected.id}  500 in \\d+ ms  \\(failed\\)\n`))
  await listener.waitForOutput(new RegExp(`deal.won  ${accepted.id}  200 in \\d+ ms\n`))

  expect(receiver.requests).toHaveLength(2)
  const { path, headers, bytes, body } = receiver.requests.find(({ body }) => body.includes(accepted.id))
  expect([path, headers['content-type']]).toEqual(['/hook', 'application/json'])
  expect(body).toContain('{"ação":1.10}')
  await constructEvent(bytes, headers['lacre-signature'], secret)
  await server.waitForDelivery(accepted.id, { status: 'succeeded' })
  await server.waitForDelivery(rejected.id, { status: 'pending' })

  receiver.close()
  await server.api.events.publish({ tenant: 'acme', type: 'deal.won', data: 1 })
  await listener.waitForOutput(/ECONNREFUSED.*\(failed\)/)
  await listener.kill('SIGINT')
})

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  'on %s its endpoint is deleted before it exits',
  async (signal) => {
    const server = await startCliFixture()
    const otherEndpoint = await server.api.endpoints.create({ kind: 'pull' })
    const { listener } = await startListener(server)
    expect(await listEndpoints(server)).toHaveLength(2)
    expect(await listener.kill(signal)).toMatchObject({ code: 0 })
    expect(await listEndpoints(server)).toMatchObject([{ id: otherEndpoint.id }])
  },
)

test("after a kill -9 its endpoint is deleted, and another listener's remains", async () => {
  const server = await startCliFixture()
  const survivor = await startListener(server)
  const initialEndpoints = await listEndpoints(server)
  const secret = 'the-same-secret-on-every-run'
  const { listener } = await startListener(server, [], { env: { LACRE_WEBHOOK_SECRET: secret } })
  expect((await listener.kill('SIGKILL')).stderr).not.toContain(secret)
  await expect.poll(() => listEndpoints(server)).toEqual(initialEndpoints)
  await survivor.listener.kill('SIGINT')
})

test('an abandoned endpoint is deleted by the next listener', async () => {
  const server = await startCliFixture()
  const abandoned = await server.api.endpoints.create({
    kind: 'pull',
    description: 'Temporary, for lacre listen: x',
  })
  const ordinary = await server.api.endpoints.create({ kind: 'pull' })
  await server.publishEvent()
  server.clock.advanceTime(2 * HOUR)
  const { listener } = await startListener(server)
  const ids = (await listEndpoints(server)).map(({ id }) => id)
  expect([ids.includes(abandoned.id), ids.includes(ordinary.id)]).toEqual([false, true])
  await listener.kill('SIGINT')
})

test('it survives a server restart', async () => {
  const firstServer = await startCliFixture()
  const { receiver, listener } = await startListener(firstServer, ['--json'])
  await firstServer.close()
  await listener.waitForOutput(/Retrying/)
  const secondServer = await startCliFixture({ ...firstServer.data, port: new URL(firstServer.url).port })
  const { id } = await secondServer.publishEvent()
  await receiver.waitForRequests()
  const [line] = await listener.waitForOutput(/^\{.*\}$/m)
  expect(JSON.parse(line)).toMatchObject({ event_id: id, type: 'deal.won', ok: true, status_code: 200 })
  await listener.kill('SIGINT')
})
