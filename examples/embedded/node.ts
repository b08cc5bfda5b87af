import { createServer, type Server } from 'node:http'
import type { EmbeddedLacre } from 'lacre'

export function createApp(lacre: EmbeddedLacre): Server {
  return createServer((request, response) => {
    if (!request.url?.startsWith('/webhooks/')) return void response.writeHead(404).end()
    request.url = request.url.slice('/webhooks'.length)
    lacre.handler(request, response)
  })
}
