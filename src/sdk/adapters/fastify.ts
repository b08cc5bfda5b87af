import type { WebhookHandler } from '../handler/create-handler.ts'
import { handleNodeRequest, type NodeRequest } from './node.ts'

interface FastifyReply {
  code(status: number): { headers(values: Record<string, string>): { send(body: string): unknown } }
}

interface FastifyScope {
  removeAllContentTypeParsers(): unknown
  addContentTypeParser(type: string, parser: () => Promise<undefined>): unknown
  post(path: string, route: (request: { raw: NodeRequest }, reply: FastifyReply) => Promise<unknown>): unknown
}

/**
 * Returns an encapsulated plugin, so that other routes keep their JSON parser.
 *
 * @example app.register(toFastify(handler), { prefix: '/webhooks' })
 */
export function toFastify(handler: WebhookHandler): (scope: unknown) => Promise<void> {
  return async (instance) => {
    const scope = instance as FastifyScope
    scope.removeAllContentTypeParsers()
    scope.addContentTypeParser('*', async () => undefined)
    scope.post('/', async (request, reply) => {
      const { status, headers, body } = await handleNodeRequest(handler, request.raw)
      return reply.code(status).headers(headers).send(body)
    })
  }
}
