import { Readable } from 'node:stream'
import type { FastifyInstance } from 'fastify'
import { type DispatchFunc, type InjectOptions, inject } from 'light-my-request'

/** Handles a Fetch request in process, without a socket. */
export async function handleFetchRequest(app: FastifyInstance, request: Request): Promise<Response> {
  const { host, pathname, search } = new URL(request.url)
  const { body } = request
  request.signal.throwIfAborted()
  // An abort destroys the response, like a client disconnect, so that a long-polling pull leases nothing.
  let disconnect = (): void => {}
  const dispatch: DispatchFunc = (incoming, response) => {
    disconnect = () => response.destroy(request.signal.reason)
    request.signal.addEventListener('abort', disconnect)
    app.routing(incoming, response)
  }
  const { statusCode, headers, rawPayload } = await inject(dispatch, {
    method: request.method as NonNullable<InjectOptions['method']>,
    url: pathname + search,
    headers: {
      host,
      ...(body && { 'transfer-encoding': 'chunked' }),
      ...Object.fromEntries(request.headers),
    },
    // The body is streamed, so that the key and the size limits are checked before it is read.
    ...(body && { payload: Readable.fromWeb(body) }),
  }).finally(() => request.signal.removeEventListener('abort', disconnect))
  const { connection, 'transfer-encoding': encoding, ...endToEndHeaders } = headers as Record<string, string>
  return new Response(rawPayload.length > 0 ? rawPayload : null, {
    status: statusCode,
    headers: endToEndHeaders,
  })
}
