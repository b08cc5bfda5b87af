import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { constructEvent, LacreSignatureVerificationError } from 'lacre/sdk'

export type RouteResponse = [status: number, body: string]

/** `handleRequest` is called only if the request's signature is valid for `secret`. */
export interface Route {
  secret: string
  handleRequest(request: { body: string; signature: string }): RouteResponse | Promise<RouteResponse>
}

export interface Receiver {
  url: string
  /** Keyed by URL path. */
  routes: Map<string, Route>
  /** Added to the current time when a signature's timestamp is verified. */
  clockOffsetSeconds: number
  close(): void
}

export async function startReceiver(getTimeMs: () => number): Promise<Receiver> {
  async function routeRequest(request: IncomingMessage): Promise<RouteResponse> {
    const route = receiver.routes.get(request.url ?? '')
    if (!route) return [404, 'No such path']
    const body = await text(request)
    const signature = String(request.headers['lacre-signature'])
    await constructEvent(body, signature, route.secret, {
      now: getTimeMs() / 1000 + receiver.clockOffsetSeconds,
    })
    return route.handleRequest({ body, signature })
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await routeRequest(request).catch(
      (error): RouteResponse =>
        error instanceof LacreSignatureVerificationError ? [400, error.reason] : [500, ''],
    )
    response.writeHead(status).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const receiver: Receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    routes: new Map(),
    clockOffsetSeconds: 0,
    close: () => server.close().closeAllConnections(),
  }
  return receiver
}
