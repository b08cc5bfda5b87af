import { maxHeaderSize, STATUS_CODES } from 'node:http'
import type { Duplex } from 'node:stream'
import type { FastifyReply, FastifyRequest } from 'fastify'
import { Problem } from '../domain/problem.ts'
import { MINUTE } from '../lib/clock.ts'
import { getErrorCode, getErrorMessage } from '../lib/errors.ts'
import type { Service } from '../service/service.ts'

export const PROBLEM_CONTENT_TYPE = 'application/problem+json'

export function createBodySizeProblem({ routeOptions: { url, bodyLimit } }: FastifyRequest): Problem {
  return new Problem(url === '/v1/events' ? 'event_body_too_large' : 'body_too_large', { limit: bodyLimit })
}

function serializeProblem(
  { status, code, reason, params, message, field }: Problem,
  request_id?: string,
): string {
  return JSON.stringify({
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code,
    reason,
    params,
    detail: message,
    field,
    request_id,
  })
}

function toProblem(error: unknown, request: FastifyRequest): Problem {
  if (error instanceof Problem) return error
  const status = (error as { statusCode?: number }).statusCode ?? 500
  if (status === 413) return createBodySizeProblem(request)
  if (status === 415) return new Problem('unsupported_media_type')
  if (status === 414) return new Problem('path_segment_too_long')
  if (getErrorCode(error) === 'FST_ERR_BAD_URL') return new Problem('invalid_path_encoding')
  if (status < 500) return new Problem('invalid_request', { message: getErrorMessage(error) })
  return new Problem('internal_error')
}

export function createProblemSender({
  log,
  metrics,
  clock,
}: Service): (error: unknown, request: FastifyRequest, reply: FastifyReply) => void {
  let outageLoggedAt = Number.NEGATIVE_INFINITY
  return (error, request, reply) => {
    const problem = toProblem(error, request)
    const { status, code } = problem
    metrics.rejectedRequests.inc({ code })
    const logFields = {
      request_id: request.id,
      method: request.method,
      route: request.routeOptions?.url,
      status,
      code,
    }
    const reason = problem.cause && getErrorMessage(problem.cause)
    if (status === 500) log.error({ ...logFields, stack: (error as Error).stack }, 'A request failed')
    else if (status === 503 && reason && clock.monotonic() - outageLoggedAt > MINUTE) {
      // During a database outage every request fails with the same cause, so it is logged once a minute.
      outageLoggedAt = clock.monotonic()
      // /readyz reports even an unexpected error as a 503.
      const stack = problem.reason === 'database_check_failed' && { stack: (problem.cause as Error).stack }
      log.error({ ...logFields, reason, ...stack }, 'A request failed')
    } else log.debug({ ...logFields, reason }, 'Rejected a request')

    if (status === 429 || status === 503) reply.header('retry-after', '1')
    if (status === 401) reply.header('www-authenticate', 'Bearer')
    reply
      .code(status)
      .type(PROBLEM_CONTENT_TYPE)
      .send(Buffer.from(serializeProblem(problem, request.id)))
  }
}

/** Responds on the raw socket to an error that occurred before a request could be parsed. */
export function rejectConnection(error: Error, socket: Duplex): void {
  const problemsByErrorCode: Record<string, Problem> = {
    ERR_HTTP_REQUEST_TIMEOUT: new Problem('request_timeout'),
    HPE_HEADER_OVERFLOW: new Problem('headers_too_large', { limit: maxHeaderSize }),
  }
  const problem = problemsByErrorCode[getErrorCode(error)] ?? new Problem('invalid_http')
  const body = serializeProblem(problem)
  const head = `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}\r\nConnection: close\r\nContent-Type: ${PROBLEM_CONTENT_TYPE}`
  if (socket.writable) socket.write(`${head}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
  socket.destroy()
}
