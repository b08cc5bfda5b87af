import { fileURLToPath } from 'node:url'
import fastifyStatic from '@fastify/static'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { Problem } from '../domain/problem.ts'
import { buildPortalConfig, readLogo } from '../service/branding.ts'
import type { Service } from '../service/service.ts'

const PORTAL_DIRECTORY = fileURLToPath(new URL('../../dist/portal', import.meta.url))
/** An SVG logo that is opened directly is a document, and could otherwise run scripts. */
const LOGO_CSP = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

function buildPageCsp(frameOrigins: readonly string[]): string {
  return [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((resourceType) => `${resourceType}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    `frame-ancestors ${frameOrigins.join(' ') || "'none'"}`,
  ].join('; ')
}

/** The redirect is relative, so that it works under any prefix. Express keeps the full path in `originalUrl`. */
function redirectToPortal({ raw, url, routeOptions }: FastifyRequest, reply: FastifyReply): FastifyReply {
  const [path = ''] = ((raw as { originalUrl?: string }).originalUrl ?? url).split('?')
  const prefix = routeOptions.url === '/' ? path.slice(path.lastIndexOf('/') + 1) : ''
  return reply.redirect(prefix ? `./${prefix}/portal/` : 'portal/')
}

/** Serves the built portal at /portal/, with the operator's branding. */
export async function registerPortal(app: FastifyInstance, { service }: { service: Service }): Promise<void> {
  const { settings } = service
  const logo = settings.brandLogo === null ? null : await readLogo(settings.brandLogo)
  const config = buildPortalConfig(settings)
  const headers = {
    'content-security-policy': buildPageCsp(settings.frameOrigins),
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    vary: 'accept-encoding',
  }

  app.addHook('onRequest', async (_, reply) => void reply.headers(headers))
  app.addHook('onSend', async (request, reply) => {
    // Asset file names include a content hash.
    const isImmutable = request.url.startsWith('/portal/assets/') && reply.statusCode < 400
    reply.header('cache-control', isImmutable ? 'public, max-age=31536000, immutable' : 'no-cache')
  })
  app.get('/', redirectToPortal)
  app.get('/portal', redirectToPortal)
  app.get('/portal/config.json', async () => config)
  if (logo) {
    app.get('/portal/logo', (_, reply) =>
      reply.header('content-security-policy', LOGO_CSP).type(logo.type).send(logo.bytes),
    )
  }
  app.setNotFoundHandler(() => {
    throw new Problem('resource_not_found', { resource: 'file' })
  })
  await app.register(fastifyStatic, { root: PORTAL_DIRECTORY, prefix: '/portal/', preCompressed: true })
}
