import type { Bytes, RawBody } from '../bytes.ts'
import type { HandlerAnswer, WebhookHandler } from '../handler/create-handler.ts'
import type { BodySource } from '../handler/read-body.ts'
import { createParsedBodyError } from '../verify/arguments.ts'
import type { HeaderValue } from '../verify/headers.ts'

/** The subset of `IncomingMessage` that the adapter uses, so that the SDK does not depend on Node's types. */
export interface NodeRequest {
  method?: string | undefined
  headers: Record<string, HeaderValue>
  readableDidRead: boolean
  iterator(options: { destroyOnReturn: boolean }): AsyncIterable<Bytes>
  resume(): unknown
}

interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): unknown
  end(body: string): unknown
}

type NodeListener = (request: NodeRequest, response: NodeResponse) => Promise<void>

function getBodySource(request: NodeRequest): BodySource {
  // Destroying the request at `maxBodyBytes` would close the socket before the 413 is sent.
  if (!request.readableDidRead) return request.iterator({ destroyOnReturn: false })
  // express.raw() and express.text() store the bytes in `body`; NestJS and Cloud Functions use `rawBody`.
  const { rawBody, body } = request as { rawBody?: RawBody; body?: RawBody }
  const bufferedBody = rawBody ?? body
  if (bufferedBody === undefined) throw createParsedBodyError()
  return bufferedBody
}

export async function handleNodeRequest(
  handler: WebhookHandler,
  request: NodeRequest,
): Promise<HandlerAnswer> {
  const response = await handler({
    method: request.method,
    headers: request.headers,
    body: () => getBodySource(request),
  })
  request.resume()
  return response
}

/** @example createServer(toNode(handler)).listen(3000) */
export function toNode(handler: WebhookHandler): NodeListener {
  return async (request, response) => {
    const { status, headers, body } = await handleNodeRequest(handler, request)
    response.writeHead(status, headers)
    response.end(body)
  }
}

/** @example app.post('/webhooks', toExpress(handler)) // before app.use(express.json()) */
export const toExpress: (handler: WebhookHandler) => NodeListener = toNode
