import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ensureSystemProgram } from '../../../scripts/system-program.mjs'
import { createCertificateAuthority } from '../../support/certificates.ts'
import { ENDPOINTS_PATH, expectProblem, sendTestRequest } from '../../support/endpoint-helpers.ts'
import { createTemporaryDirectory, ENGINES } from '../../support/engines.ts'
import { findFreePort } from '../../support/free-port.ts'
import { createStaticResolver, startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

/** The source address of the proxy's outgoing connections. */
const PROXY_SOURCE_ADDRESS = '127.0.0.9'

async function startTinyproxy() {
  const [configPath, port] = [join(createTemporaryDirectory(), 'tinyproxy.conf'), await findFreePort()]
  const lines = [
    `Port ${port}`,
    'Listen 127.0.0.1',
    `Bind ${PROXY_SOURCE_ADDRESS}`,
    'BasicAuth lacre hunter2',
    'LogLevel Info',
  ]
  writeFileSync(configPath, `${lines.join('\n')}\n`)
  const child = spawn(ensureSystemProgram('tinyproxy'), ['-d', '-c', configPath])
  onTestFinished(() => void child.kill('SIGKILL'))
  let log = ''
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      log += text
    })
  await expect.poll(() => log).toMatch(/Accepting connections/)
  return {
    url: `http://lacre:hunter2@127.0.0.1:${port}`,
    listTunnelTargets: () => [...log.matchAll(/: CONNECT (\S+) HTTP/g)].map(([, target]) => target),
  }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('deliveries and token requests are sent through the proxy, in tunnels to the checked address', async () => {
    const proxy = await startTinyproxy()
    const resolver = createStaticResolver({ 'receiver.test': ['127.0.0.2', '127.0.0.1'] })
    const lacre = await startLacre(engine, { proxy: proxy.url, resolver })
    const { ca, issueCertificate } = createCertificateAuthority()
    const requestSources = []
    const handleRequest = ({ response, headers }) => {
      requestSources.push([response.socket.remoteAddress, headers['proxy-authorization']])
      response.end('{"access_token":"good"}')
    }
    const tokenServer = await startReceiver(handleRequest)
    const tls = { ...issueCertificate('DNS:receiver.test'), ca, requestCert: true, rejectUnauthorized: true }
    const receiver = await startReceiver(handleRequest, { tls })
    await lacre.createEndpoint({
      url: `https://receiver.test:${receiver.port}`,
      tls: { ca, ...issueCertificate() },
      oauth2: { token_url: tokenServer.url, client_id: 'a', client_secret: 'b' },
    })

    await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })
    expect(requestSources).toEqual([tokenServer, receiver].map(() => [PROXY_SOURCE_ADDRESS, undefined]))
    await expect
      .poll(proxy.listTunnelTargets)
      .toEqual([tokenServer, receiver].map(({ port }) => `127.0.0.1:${port}`))
  })
})

test('the address guard applies with a proxy, which never receives CONNECT for a blocked address', async () => {
  const proxy = await startTinyproxy()
  const dnsRecords = { 'private.test': ['127.0.0.1'] }
  const lacre = await startLacre('SQLite', { proxy: proxy.url, resolver: createStaticResolver(dnsRecords) })
  const [allowedReceiver, blockedReceiver] = [
    await startReceiver(),
    await startReceiver(undefined, { host: '127.0.0.2' }),
  ]
  await expectProblem(
    lacre.sendRequest('POST', ENDPOINTS_PATH, { url: blockedReceiver.url }),
    'url',
    /--allow-network/,
  )
  const url = `http://private.test:${blockedReceiver.port}`
  const endpoints = [
    await lacre.createEndpoint({ url }),
    await lacre.createEndpoint({
      url: allowedReceiver.url,
      oauth2: { token_url: url, client_id: 'a', client_secret: 'b' },
    }),
  ]
  dnsRecords['private.test'] = ['127.0.0.2']
  for (const endpoint of endpoints)
    expect(await sendTestRequest(lacre, endpoint)).toMatchObject({
      error: 'blocked_address',
      error_reason: 'address_not_public',
    })

  expect(
    await sendTestRequest(lacre, await lacre.createEndpoint({ url: allowedReceiver.url })),
  ).toMatchObject({
    ok: true,
  })
  await expect.poll(proxy.listTunnelTargets).toEqual([`127.0.0.1:${allowedReceiver.port}`])
  expect(blockedReceiver.requests).toEqual([])
})

test('a proxy that rejects the credentials or is down fails the attempt, and is not bypassed', async () => {
  const receiver = await startReceiver()
  for (const [proxy, reason, detail] of [
    [
      (await startTinyproxy()).url.replace('hunter2', 'hunter3'),
      'proxy_auth_failed',
      /proxy rejected the user name or password/,
    ],
    [`http://127.0.0.1:${await findFreePort()}`, 'proxy_unreachable', /proxy could not be reached/],
  ] as const) {
    const lacre = await startLacre('SQLite', { proxy })
    const result = await sendTestRequest(lacre, await lacre.createEndpoint({ url: receiver.url }))
    expect(result).toMatchObject({
      error: 'connection',
      error_reason: reason,
      error_detail: expect.stringMatching(detail),
    })
  }
  expect(receiver.requests).toEqual([])
})
