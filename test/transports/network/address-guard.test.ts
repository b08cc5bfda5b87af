import { describe, expect, test } from 'vitest'
import { ENGINES } from '../../support/engines.ts'
import { createStaticResolver, startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

// Addresses that are not loopback are only saved here. Nothing is published to them, so none is dialled.

const saveUrl = (lacre, url) => lacre.sendRequest('POST', '/v1/webhook_endpoints', { url })
const BLOCKED = {
  status: 422,
  body: {
    code: 'blocked_address',
    reason: expect.stringMatching(/^(address|host)_not_public$/),
    field: 'url',
    detail: expect.stringContaining('--allow-network'),
  },
}

async function startCountingReceiver(host) {
  const receiver = await startReceiver(undefined, { host })
  const connections = []
  receiver.server.on('connection', (socket) => connections.push(socket))
  return { ...receiver, connections }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('by default no spelling of loopback, and no special-purpose address, can be saved', async () => {
    const resolver = createStaticResolver({ 'private.test': ['10.0.0.1'] })
    const lacre = await startLacre(engine, { allowNetwork: undefined, resolver })
    const hosts = `127.0.0.1 127.1 0x7f000001 2130706433 0177.0.0.1 [::ffff:7f00:1] [::1] LOCALHOST. app.localhost
      ①②⑦.0.0.1 0.0.0.0 [::] 10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 169.254.0.1 192.0.2.1 198.18.0.1
      224.0.0.1 240.0.0.1 255.255.255.255 [fc00::1] [fe80::1] [ff02::1] [2001:db8::1] [::a00:1] [4000::1]
      [64:ff9b::a00:1] [2002:a00:1::] private.test PRIVATE.test. public.test@10.0.0.1`
    for (const host of hosts.split(/\s+/))
      expect(await saveUrl(lacre, `https://${host}/`), host).toMatchObject(BLOCKED)
    expect((await lacre.requestJson('GET', '/v1/webhook_endpoints')).data).toEqual([])
  })

  test('a change of URL is checked too, and a rejected one changes nothing', async () => {
    const lacre = await startLacre(engine)
    const { id, url } = await lacre.createEndpoint({ url: 'https://not-yet.test/hook' })
    const path = `/v1/webhook_endpoints/${id}`
    expect(await lacre.sendRequest('PATCH', path, { url: 'https://127.0.0.2/' })).toMatchObject(BLOCKED)
    expect(await lacre.requestJson('GET', path)).toMatchObject({ url })
  })

  test('plain http requires --allow-network or --allow-http, which allows no additional address', async () => {
    const defaultNode = await startLacre(engine)
    expect(await saveUrl(defaultNode, 'http://not-yet.test/')).toMatchObject({
      status: 422,
      body: {
        code: 'insecure_url',
        reason: 'https_required',
        detail: expect.stringContaining('--allow-http'),
      },
    })
    const allowHttpNode = await startLacre(engine, { allowHttp: true })
    expect(await saveUrl(allowHttpNode, 'http://not-yet.test/')).toMatchObject({ status: 201 })
    expect(await saveUrl(allowHttpNode, 'http://127.0.0.2/')).toMatchObject(BLOCKED)
  })

  test('--allow-network allows a CIDR range, a host or one port of a host, and nothing else', async () => {
    const receiver = await startReceiver()
    const loopback = ['127.0.0.1']
    const lacre = await startLacre(engine, {
      allowNetwork: ['127.0.1.0/24', 'Receiver', `narrow:${receiver.port}`],
      resolver: createStaticResolver({ receiver: loopback, narrow: loopback, other: loopback }),
    })
    for (const url of [
      receiver.url,
      'http://127.0.2.1/',
      'http://narrow:1/',
      `http://other:${receiver.port}`,
    ])
      expect(await saveUrl(lacre, url), url).toMatchObject(BLOCKED)
    await lacre.createEndpoint({ url: (await startReceiver(undefined, { host: '127.0.1.7' })).url })
    for (const host of ['receiver', 'narrow'])
      await lacre.createEndpoint({ url: `http://${host}:${receiver.port}` })

    await lacre.publishEvent()
    await lacre.waitForResource('/v1/deliveries', { data: Array(3).fill({ status: 'succeeded' }) })
    const hosts = receiver.requests.map(({ headers }) => headers.host).sort()
    expect(hosts).toEqual([`narrow:${receiver.port}`, `receiver:${receiver.port}`])
  })

  test('a name that resolves to a blocked address after it was saved gets no connection', async () => {
    const blockedReceiver = await startCountingReceiver('127.0.0.2')
    const dnsRecords = { 'moving.test': ['127.0.0.1'] }
    const lacre = await startLacre(engine, { resolver: createStaticResolver(dnsRecords) })
    const endpoint = await lacre.createEndpoint({ url: `http://moving.test:${blockedReceiver.port}` })
    dnsRecords['moving.test'] = ['127.0.0.2']

    const blockedAttempt = {
      error: 'blocked_address',
      error_reason: 'address_not_public',
      error_detail: expect.stringContaining('--allow-network'),
    }
    await lacre.waitForDelivery((await lacre.publishEvent()).id, {
      status: 'pending',
      attempts: [blockedAttempt],
    })
    const testResult = await lacre.requestJson('POST', `/v1/webhook_endpoints/${endpoint.id}/test`)
    expect(testResult).toMatchObject({ ok: false, ...blockedAttempt })
    expect(blockedReceiver.connections).toEqual([])
  })

  test("only a name's allowed addresses are dialled, even when those refuse the connection", async () => {
    const blockedReceiver = await startCountingReceiver('127.0.0.2')
    const resolver = createStaticResolver({ 'both.test': ['127.0.0.2', '127.0.0.3'] })
    const lacre = await startLacre(engine, { resolver, allowNetwork: ['127.0.0.3'] })
    await lacre.createEndpoint({ url: `http://both.test:${blockedReceiver.port}` })
    await lacre.waitForDelivery((await lacre.publishEvent()).id, {
      attempts: [{ error: 'connection', error_reason: 'connection_refused' }],
    })
    expect(blockedReceiver.connections).toEqual([])
  })

  test('an address that was allowed when saved gets no connection once it is removed from --allow-network', async () => {
    const blockedReceiver = await startCountingReceiver('127.0.0.2')
    const previousNode = await startLacre(engine, { allowNetwork: ['127.0.0.2'] })
    await previousNode.createEndpoint({ url: blockedReceiver.url })
    await previousNode.close()

    const lacre = await startLacre(engine, previousNode.data)
    await lacre.waitForDelivery((await lacre.publishEvent()).id, {
      attempts: [{ error: 'blocked_address', error_reason: 'address_not_public' }],
    })
    expect(blockedReceiver.connections).toEqual([])
  })
})
