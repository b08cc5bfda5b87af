import Fastify, { type FastifyInstance, type onRequestHookHandler } from 'fastify'
import type { EmbeddedLacre } from 'lacre'

export function createApp(lacre: EmbeddedLacre): FastifyInstance {
  const app = Fastify()
  // A hook, since Fastify has read the body by the time a handler runs.
  const onRequest: onRequestHookHandler = (request, reply) => {
    reply.hijack()
    request.raw.url = request.url.slice('/webhooks'.length)
    lacre.handler(request.raw, reply.raw)
  }
  app.all('/webhooks/*', { onRequest }, () => {})
  return app
}
