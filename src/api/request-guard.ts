import type { IncomingHttpHeaders } from 'node:http'
import type { FastifyReply, FastifyRequest, onRequestHookHandler } from 'fastify'
import type { Caller } from '../domain/access.ts'
import { Problem } from '../domain/problem.ts'
import { type BearerKey, hashKey } from '../service/authenticator.ts'
import type { Service } from '../service/service.ts'
import { createBodySizeProblem } from './problems.ts'
import { LARGE_BODY_THRESHOLD_BYTES, type RequestBodyLimiter } from './request-body-limiter.ts'
import type { Route } from './route.ts'

declare module 'fastify' {
  interface FastifyRequest {
    /** Set only for a request that has no body. A request with a body must be authenticated again. */
    caller: Caller | null
    /** Kept so that authenticating again does not hash the key again. */
    bearerKey: BearerKey | null
  }
}

const BEARER_PATTERN = /^bearer +(\S+)$/i
const JSON_CONTENT_TYPE_PATTERN = /^application\/([\w.-]+\+)?json\s*(;|$)/i
const UNSUPPORTED_CHARSET_PATTERN = /;\s*charset=(?!"?(utf-?8|us-ascii)\b)/i

function isUncompressedUtf8Json({
  'content-type': type,
  'content-encoding': encoding,
}: IncomingHttpHeaders): boolean {
  if (encoding !== undefined && encoding !== 'identity') return false
  return (
    type === 'application/json' ||
    type === undefined ||
    (JSON_CONTENT_TYPE_PATTERN.test(type) && !UNSUPPORTED_CHARSET_PATTERN.test(type))
  )
}

function parseBearerKey({ authorization = '' }: IncomingHttpHeaders): BearerKey {
  const key = BEARER_PATTERN.exec(authorization)?.[1]
  if (key === undefined) throw new Problem('missing_key')
  return { key, keyHash: hashKey(key) }
}

export function authenticate(service: Service, request: FastifyRequest): Caller | Promise<Caller> {
  request.bearerKey ??= parseBearerKey(request.raw.headers)
  return service.authenticator.authenticateKey(request.bearerKey)
}

/** Checks the key, the role, the content type and the declared length before the body is read. */
export function createRequestGuard(
  service: Service,
  bodyLimiter: RequestBodyLimiter,
  { roles }: Route,
  bodyLimit: number,
): onRequestHookHandler {
  function admitRequest(
    request: FastifyRequest,
    reply: FastifyReply,
    caller: Caller,
  ): Promise<void> | undefined {
    if (!roles?.includes(caller.role)) throw new Problem('role_not_allowed', { role: caller.role })
    const { headers } = request.raw
    const contentLength = Number(headers['content-length'] ?? (headers['transfer-encoding'] ? bodyLimit : 0))
    if (contentLength === 0) {
      request.caller = caller
      return undefined
    }
    if (request.raw.readableEnded) throw new Problem('body_already_read')
    if (!isUncompressedUtf8Json(headers)) throw new Problem('unsupported_media_type')
    if (contentLength > bodyLimit) throw createBodySizeProblem(request)
    return contentLength > LARGE_BODY_THRESHOLD_BYTES
      ? bodyLimiter.acquire(caller.tenant, contentLength, reply.raw)
      : undefined
  }

  // A callback hook avoids a promise in the common case: a cached key and a small body.
  return (request, reply, done) => {
    const caller = authenticate(service, request)
    const admission =
      caller instanceof Promise
        ? caller.then((resolvedCaller) => admitRequest(request, reply, resolvedCaller))
        : admitRequest(request, reply, caller)
    if (admission) admission.then(() => done(), done)
    else done()
  }
}
