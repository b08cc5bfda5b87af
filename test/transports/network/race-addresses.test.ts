import { spawn } from 'node:child_process'
import { once } from 'node:events'
import http from 'node:http'
import { connect, type Socket } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import {
  createSender,
  matchFailure,
  OK_RESPONSE,
  SUCCESS,
  startListening,
  waitUntilClosed,
} from '../fixtures.ts'

const NEXT_ADDRESS_DELAY_MS = 250

/** Its accept queue is full, so the kernel drops every SYN until `startAccepting` is called. */
async function startSaturatedServer() {
  const script = `
    const server = require('http').createServer((request, response) => response.end())
    server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
      fs.writeSync(1, String(server.address().port))
      fs.readSync(0, Buffer.alloc(1))
    })`
  const child = spawn(process.execPath, ['-e', script])
  onTestFinished(() => void child.kill('SIGKILL'))
  const port = Number(String(await once(child.stdout, 'data')))
  // Linux queues one connection more than the backlog.
  for (let index = 0; index < 2; index++) {
    const socket = connect(port, '127.0.0.1').on('error', () => {})
    onTestFinished(() => void socket.destroy())
    await once(socket, 'connect')
  }
  return { port, startAccepting: () => child.stdin.write('x') }
}

function createSenderForAddresses(addresses: string[], proxy = '') {
  const sender = createSender({ resolve: async () => addresses, allowNetwork: ['127.0.0.0/24'], proxy })
  return {
    ...sender,
    dialNextAddress: () => vi.waitUntil(() => sender.fireTimers(NEXT_ADDRESS_DELAY_MS), 20_000),
  }
}

/** A proxy that does not respond to CONNECT. The test writes to its sockets, by address. */
async function startManualProxy() {
  const tunnels = new Map<string, Socket>()
  const { url } = await startListening(
    http.createServer().on('connect', (request, socket: Socket) => {
      socket.on('data', () => socket.write(OK_RESPONSE)).on('end', () => socket.destroy())
      tunnels.set(request.url.split(':')[0], socket)
    }),
  )
  return { url, waitForTunnel: (address: string) => vi.waitUntil(() => tunnels.get(address), 20_000) }
}

test('a slow address still connects after the next one was refused', async () => {
  const { port, startAccepting } = await startSaturatedServer()
  const sender = createSenderForAddresses(['127.0.0.1', '127.0.0.2'])
  const result = sender.sendRequest(`http://web.test:${port}/`)
  await sender.dialNextAddress()
  startAccepting()
  expect(await result).toMatchObject(SUCCESS)
})

test('an unresponsive address does not block the next one', async () => {
  const { port } = await startSaturatedServer()
  await startListening(
    http.createServer((_, response) => response.end()),
    '127.0.0.2',
    port,
  )
  const sender = createSenderForAddresses(['127.0.0.1', '127.0.0.2'])
  const result = sender.sendRequest(`http://web.test:${port}/`)
  await sender.dialNextAddress()
  expect(await result).toMatchObject(SUCCESS)
})

test.each([0, 1])(
  'through a proxy, the tunnel to address %i is used if it opens first, and the other is closed',
  async (fastIndex) => {
    const addresses = ['127.0.0.1', '127.0.0.2']
    const proxy = await startManualProxy()
    const sender = createSenderForAddresses(addresses, proxy.url)
    const result = sender.sendRequest('http://web.test/')
    await sender.dialNextAddress()
    const tunnels = await Promise.all(addresses.map(proxy.waitForTunnel))
    tunnels[fastIndex].write('HTTP/1.1 200 OK\r\n\r\n')
    expect(await result).toMatchObject(SUCCESS)
    await waitUntilClosed(tunnels[1 - fastIndex])
  },
)

test('every address is dialled with at most four pending sockets, and the timeout closes them', async () => {
  const addresses = [1, 2, 3, 4, 5, 6].map((octet) => `127.0.0.${octet}`)
  const proxy = await startManualProxy()
  const sender = createSenderForAddresses(addresses, proxy.url)
  const result = sender.sendRequest('http://web.test/')
  const tunnels: Socket[] = []
  for (const address of addresses) {
    if (tunnels.length > 0) await sender.dialNextAddress()
    tunnels.push(await proxy.waitForTunnel(address))
  }
  await expect
    .poll(() => tunnels.map(({ closed }) => closed))
    .toEqual([false, true, true, false, false, false])
  sender.fireTimers()
  expect(await result).toMatchObject(matchFailure('timeout', 'response_timeout', 'within 10s'))
  await Promise.all(tunnels.map(waitUntilClosed))
})
