import { Hono } from 'hono'
import type { EmbeddedLacre } from 'lacre'

export function createApp(lacre: EmbeddedLacre): Hono {
  const app = new Hono()
  app.mount('/webhooks', (request) => lacre.fetch(request))
  return app
}
