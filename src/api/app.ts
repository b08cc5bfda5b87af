import { randomBytes } from 'node:crypto'
import Fastify, {
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type RouteOptions,
} from 'fastify'
import { extractJsonText } from '../domain/json/document.ts'
import { LIMITS } from '../domain/limits.ts'
import { Problem } from '../domain/problem.ts'
import { KIB } from '../lib/bytes.ts'
import { SECOND } from '../lib/clock.ts'
import { stringifyWithRawJson } from '../lib/raw-json.ts'
import type { Service } from '../service/service.ts'
import { registerPortal } from './portal.ts'
import { createProblemSender, rejectConnection } from './problems.ts'
import { RequestBodyLimiter } from './request-body-limiter.ts'
import { authenticate, createRequestGuard } from './request-guard.ts'
import { getSuccessStatus, type Route, type RouteInput } from './route.ts'
import { ROUTES } from './routes/index.ts'
import { createObjectSchema } from './schema.ts'
import { createQueryValidator, createValidator } from './validate.ts'

const EMPTY_OBJECT_SCHEMA = createObjectSchema({})
const JSON_CONTENT_TYPE = 'application/json; charset=utf-8'
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const
/** The longest tenant id, at 4 UTF-8 bytes per character and 3 characters per percent-encoded byte. */
const MAX_PATH_PARAM_LENGTH = LIMITS.tenantLength * 12

function getMaxBodyBytes({ publishMode }: Route, maxDataSize: number): number {
  if (publishMode === 'single') return maxDataSize + 64 * KIB
  return publishMode === 'batch' ? LIMITS.batchBytes : LIMITS.requestBytes
}

function addTracing({ tracing }: Service, route: Route): Route {
  if (!tracing || !route.publishMode) return route
  return {
    ...route,
    handle: (input) => tracing.runInRequestContext(input.request.headers, () => route.handle(input)),
  }
}

function buildRouteOptions(service: Service, bodyLimiter: RequestBodyLimiter, route: Route): RouteOptions {
  const { readBody = (bytes) => JSON.parse(extractJsonText(bytes)), contentType = JSON_CONTENT_TYPE } = route
  const validateParams = route.params && createValidator(route.params)
  const validateQuery = createQueryValidator(route.query ?? EMPTY_OBJECT_SCHEMA)
  const validateBody = route.publishMode
    ? (body: unknown) => body
    : createValidator(route.body ?? EMPTY_OBJECT_SCHEMA)
  const serializeResponse = route.contentType
    ? String
    : route.hasRawJson
      ? stringifyWithRawJson
      : JSON.stringify
  const bodyLimit = getMaxBodyBytes(route, service.settings.maxDataSize)
  const status = getSuccessStatus(route)

  async function handleRequest(request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const bytes = request.body as Buffer | undefined
    // Releases the buffer, because `request` stays referenced until the commit finishes.
    request.body = undefined
    // The guard leaves `request.caller` null if the request has a body: while the request waited for the body
    // limiter or for the body itself, its key may have been deleted or may have expired.
    const caller = request.caller ?? (route.roles && authenticate(service, request))
    const result = await route.handle({
      service,
      caller: caller instanceof Promise ? await caller : caller,
      reauthenticate: async () => authenticate(service, request),
      params: validateParams?.(request.params),
      // Routes without a key ignore the query, because health probes and caches add their own parameters.
      query:
        route.roles && (route.query || request.url.includes('?')) ? validateQuery(request.query) : undefined,
      body: bytes?.length ? validateBody(readBody(bytes)) : route.body && validateBody({}),
      request,
      reply,
    } as RouteInput<never, never, never>)
    if (!route.publishMode)
      reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff')
    if (!route.response) return reply.code(status).send()
    // `reply` is thenable: returning it would attach end-of-stream listeners to every response.
    reply.code(status).type(contentType)
    return serializeResponse(result)
  }

  function handleBatchRequest(request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const bodyBytes = (request.body as Buffer | undefined)?.length ?? 0
    return service.dispatcher.batchLimiter.runBatch(bodyBytes, () => handleRequest(request, reply))
  }

  return {
    method: route.method,
    url: route.path.replace(/\{(\w+)\}/g, ':$1'),
    bodyLimit,
    onRequest: route.roles ? createRequestGuard(service, bodyLimiter, route, bodyLimit) : [],
    handler: route.publishMode === 'batch' ? handleBatchRequest : handleRequest,
  }
}

/** The routes that a node with the role `delivery` serves. */
function isMonitoringRoute({ path }: Route): boolean {
  return !path.startsWith('/v1/') && path !== '/docs'
}

/** Creates the HTTP API. */
export function createApp(service: Service): FastifyInstance {
  const sendProblem = createProblemSender(service)
  const idPrefix = `req_${randomBytes(4).toString('hex')}_`
  let requestCount = 0
  const app = Fastify({
    genReqId: () => idPrefix + ++requestCount,
    routerOptions: { maxParamLength: MAX_PATH_PARAM_LENGTH },
    requestTimeout: 30 * SECOND,
    // Longer than the idle timeout of common reverse proxies, so that the proxy closes the connection first.
    keepAliveTimeout: 72 * SECOND,
    // Disconnects a client that never reads its response. Exceeds the maximum duration of a test request.
    connectionTimeout: 130 * SECOND,
    http: { headersTimeout: 10 * SECOND, connectionsCheckingInterval: SECOND },
    return503OnClosing: false,
    frameworkErrors: sendProblem,
    clientErrorHandler: rejectConnection,
  })
  app.decorateRequest('caller', null)
  app.decorateRequest('bearerKey', null)
  app.removeAllContentTypeParsers()
  app.addContentTypeParser(['application/json', '*'], { parseAs: 'buffer' }, (_, bytes, done) =>
    done(null, bytes),
  )
  app.setErrorHandler(sendProblem)
  // Rejects an unknown path or method before its body is read, because no key has been checked.
  app.addHook('onRequest', (request, reply, done) => {
    if (!request.is404) return done()
    const url = request.url.split('?')[0] as string
    const allowed = METHODS.filter((method) => app.findRoute({ method, url }))
    if (allowed.length === 0) throw new Problem('path_not_found')
    reply.header('allow', allowed.join(', '))
    throw new Problem('method_not_allowed', { allowed })
  })

  const bodyLimiter = new RequestBodyLimiter()
  for (const route of ROUTES) {
    if (service.settings.role !== 'delivery' || isMonitoringRoute(route))
      app.route(buildRouteOptions(service, bodyLimiter, addTracing(service, route)))
  }
  if (service.settings.role !== 'delivery') app.register(registerPortal, { service })
  return app
}
