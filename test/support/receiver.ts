import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import { createServer as createTlsServer, type ServerOptions } from 'node:https'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

export interface ReceivedRequest {
  path: string
  headers: IncomingHttpHeaders
  bytes: Buffer
  body: string
  response: ServerResponse
}

/** Returns the response status, or undefined if it writes the response itself or never responds. */
export type ReceiverHandler = (request: ReceivedRequest) => number | undefined | Promise<number | undefined>

/** Starts a webhook receiver on loopback, until the test finishes. */
export async function startReceiver(
  handler: ReceiverHandler = () => 200,
  { host = '127.0.0.1', tls }: { host?: string; tls?: ServerOptions } = {},
) {
  const requests: ReceivedRequest[] = []
  const requestEvents = new EventEmitter().setMaxListeners(0)
  const server = tls ? createTlsServer(tls) : createServer()
  server.on('request', async (request, response) => {
    const bytes = await buffer(request).catch(() => null)
    if (!bytes) return
    const receivedRequest = {
      path: request.url ?? '',
      headers: request.headers,
      bytes,
      body: bytes.toString(),
      response,
    }
    requests.push(receivedRequest)
    const pendingStatus = receiver.handler(receivedRequest)
    requestEvents.emit('request')
    const statusCode = await pendingStatus
    if (typeof statusCode === 'number') response.writeHead(statusCode).end()
  })
  await once(server.listen({ port: 0, host, backlog: 4096 }), 'listening')
  const { port } = server.address() as AddressInfo
  onTestFinished(() => receiver.close())

  const receiver = {
    server,
    port,
    url: `${tls ? 'https' : 'http'}://${host}:${port}`,
    requests,
    handler,
    /** Resolves to all requests so far, once there are at least `count`. */
    async waitForRequests(count = 1) {
      while (requests.length < count) await once(requestEvents, 'request')
      return requests
    },
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
  return receiver
}
