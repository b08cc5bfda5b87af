import { once } from 'node:events'
import { createServer } from 'node:https'
import net from 'node:net'
import tls from 'node:tls'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../../src/lib/clock.ts'
import { ConnectionPool } from '../../../src/transports/http/connection-pool.ts'
import { createSendPost } from '../../../src/transports/http/exchange.ts'
import { AddressGuard } from '../../../src/transports/network/address-guard.ts'
import { createConnectionTarget } from '../../../src/transports/network/connection-target.ts'
import { createDial } from '../../../src/transports/network/dial.ts'
import { createCertificateAuthority } from '../../support/certificates.ts'
import { startServerProcess } from '../../support/command.ts'
import { createRange, sendTestRequest } from '../../support/endpoint-helpers.ts'
import { createEmptyStorage } from '../../support/engines.ts'
import { createStaticResolver } from '../../support/lacre.ts'
import { createPolicy, OK_RESPONSE, startListening, startRawServer, waitUntilClosed } from '../fixtures.ts'

const guard = new AddressGuard(createPolicy(['127.0.0.1']), createStaticResolver(), systemClock)
const dial = createDial(guard, null, systemClock)

function createPoolFixture(dialTarget = dial, fileDescriptorLimit?: number) {
  const pool = new ConnectionPool(dialTarget, systemClock, fileDescriptorLimit)
  onTestFinished(() => pool.close())
  return (url: string, { ca = '', bodyBytes = 2 } = {}) =>
    createSendPost(
      pool,
      systemClock,
    )({
      target: createConnectionTarget(new URL(url), ca ? { ca } : null),
      path: '/',
      headers: [],
      body: Buffer.alloc(bodyBytes),
      timeoutMs: 30_000,
      maxResponseBytes: 100,
    })
}

const startOrigins = (originCount: number) =>
  Promise.all(createRange(originCount).map(() => startRawServer((socket) => socket.write(OK_RESPONSE))))
const countOpenSockets = (origins) =>
  origins.flatMap(({ sockets }) => sockets).filter((socket) => !socket.closed).length

/** Defers each write callback, as TLS can do until after a fast response. */
function deferWriteCallbacks(socket, writeCallbacks: (() => void)[]) {
  const write = socket._writev
  socket._writev = (chunks, callback) =>
    write.call(socket, chunks, (error) => writeCallbacks.push(() => callback(error)))
  return socket
}

test.each([
  ['is reused after a small request', 1000, 1],
  ['is discarded after a request that may not be flushed', 20_000, 2],
])(
  'a TLS connection whose response precedes its write callback %s',
  async (_, bodyBytes, expectedConnectionCount) => {
    const { ca, issueCertificate } = createCertificateAuthority()
    const server = createServer(issueCertificate(), (request, response) =>
      request.resume().on('end', () => response.end()),
    )
    const { port, sockets } = await startListening(server)
    const writeCallbacks: (() => void)[] = []
    const pool = new ConnectionPool(
      async (...args) => deferWriteCallbacks(await dial(...args), writeCallbacks),
      systemClock,
    )
    onTestFinished(() => pool.close())
    const target = createConnectionTarget(new URL(`https://127.0.0.1:${port}`), { ca })
    const postRequest = {
      target,
      path: '/',
      headers: [],
      body: Buffer.alloc(bodyBytes),
      timeoutMs: 30_000,
      maxResponseBytes: 0,
    }

    for (let requestCount = 0; requestCount < 2; requestCount++) {
      expect(await createSendPost(pool, systemClock)(postRequest)).toMatchObject({ status: 200 })
      for (const writeCallback of writeCallbacks.splice(0)) writeCallback()
    }
    expect(sockets).toHaveLength(expectedConnectionCount)
  },
)

test.each([
  ['http', 900_000],
  ['https', 900_000],
  ['http', 2],
])('over %s, a response is read although the write of %i bytes fails', async (scheme, bodyBytes) => {
  const { ca, issueCertificate } = createCertificateAuthority()
  const server =
    scheme === 'https' ? tls.createServer({ ...issueCertificate(), noDelay: true }) : net.createServer()
  const { port, sockets } = await startListening(server)
  const sendPost = createPoolFixture(async (...args) => {
    const [socket, [serverSocket]] = await Promise.all([
      dial(...args),
      once(server, scheme === 'https' ? 'secureConnection' : 'connection'),
    ])
    await new Promise(setImmediate)
    const write = socket._writev
    // The response and the reset arrive after the last read and before the write, as they can on a network.
    socket._writev = (chunks, callback) => {
      serverSocket.on('error', () => {}).write('HTTP/1.1 413 Big\r\nContent-Length: 3\r\n\r\nbig')
      sockets.at(-1).resetAndDestroy()
      serverSocket.destroy()
      write.call(socket, chunks, callback)
    }
    return socket
  })
  for (let index = 0; index < 2; index++)
    expect(await sendPost(`${scheme}://127.0.0.1:${port}`, { ca, bodyBytes })).toMatchObject({
      status: 413,
      body: Buffer.from('big'),
    })
  expect(sockets).toHaveLength(2)
})

test('idle connections use a quarter of the file descriptors, and are closed for active ones', async () => {
  const sendPost = createPoolFixture(dial, 16)
  const origins = await startOrigins(10)
  for (const { url } of origins) await sendPost(url)
  await expect.poll(() => countOpenSockets(origins)).toBe(4)

  const slowOrigin = await startRawServer(() => {})
  const responses = createRange(7).map(() => sendPost(slowOrigin.url))
  await expect.poll(() => [countOpenSockets(origins), countOpenSockets([slowOrigin])]).toEqual([1, 7])
  for (const socket of slowOrigin.sockets) socket.destroy()
  await Promise.all(responses)
})

test('EMFILE closes the idle connections, and the request is then sent', async () => {
  const openSockets: net.Socket[] = []
  const sendPost = createPoolFixture(async (...args) => {
    if (openSockets.filter((socket) => !socket.destroyed).length === 2)
      throw Object.assign(new Error('too many open files'), { code: 'EMFILE' })
    openSockets.push(await dial(...args))
    return openSockets.at(-1)
  })
  const origins = await startOrigins(3)
  for (const { url } of origins) expect(await sendPost(url)).toMatchObject({ status: 200 })
  for (const { sockets } of origins.slice(0, 2)) await waitUntilClosed(sockets[0])
})

test('a server with more healthy origins than file descriptors reaches them all, and accepts connections', async () => {
  const fileDescriptorLimit = 128
  const lacre = await startServerProcess(await createEmptyStorage('SQLite'), {
    wrapper: ['prlimit', `--nofile=${fileDescriptorLimit}`],
  })
  const origins = await startOrigins(150)
  for (const [index, { url }] of origins.entries()) {
    const endpoint = await lacre.createEndpoint({ url, tenant: `tenant${index}` })
    expect(await sendTestRequest(lacre, endpoint)).toMatchObject({ ok: true })
  }
  await expect.poll(() => countOpenSockets(origins), { timeout: 10_000 }).toBe(fileDescriptorLimit / 4)
  // Concurrent requests need new connections to the API.
  const responses = await Promise.all(createRange(20).map(() => lacre.sendRequest('GET', '/readyz')))
  expect(responses).toMatchObject(createRange(20).map(() => ({ status: 200 })))
})
