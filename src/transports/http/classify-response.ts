import { createAttemptError, NO_ATTEMPT_ERROR } from '../../domain/attempt-errors.ts'
import { parseRetryAfterMs } from '../../domain/retry-policy.ts'
import type { NetworkError } from '../network/network-error.ts'
import type { ResultClass, TransportResult } from '../transport.ts'
import { getHeader, type PostResponse } from './raw-response.ts'

const MAX_LOCATION_LENGTH = 300

function classifyStatus(status: number, retryAfterMs: number): ResultClass {
  if (status < 300) return 'success'
  if (status === 429 || (status === 503 && retryAfterMs > 0)) return 'throttled'
  if (status === 410) return 'gone'
  return status < 500 ? 'rejected' : 'retryable'
}

/** The absolute URL in `Location`, without the parts that may be secret; null if it is not an HTTP URL. */
function formatLocation(location: string | undefined, requestUrl: string): string | null {
  if (!location || !URL.canParse(location, requestUrl)) return null
  const { protocol, origin, pathname } = new URL(location, requestUrl)
  if (protocol !== 'http:' && protocol !== 'https:') return null
  // Servlet containers put the session id in a path parameter.
  const url = origin + pathname.replace(/;[^/]*/g, '')
  return url.length > MAX_LOCATION_LENGTH ? `${url.slice(0, MAX_LOCATION_LENGTH)}…` : url
}

function describeStatus(response: PostResponse, requestUrl: string): typeof NO_ATTEMPT_ERROR {
  const { status } = response
  if (status < 300) return NO_ATTEMPT_ERROR
  const summary = `The receiver responded with status ${status}.`
  if (status >= 400) return createAttemptError('http_status', `${summary} Only a 2xx status is a success.`)
  const location = formatLocation(getHeader(response, 'location'), requestUrl)
  return createAttemptError(
    'redirect',
    `${summary} Redirects are not followed: use the final URL.${location ? ` Location: ${location}` : ''}`,
  )
}

function decodeWithCharset(response: PostResponse): string | null {
  const charset = /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(getHeader(response, 'content-type') ?? '')?.[1]
  try {
    return charset ? new TextDecoder(charset).decode(response.body) : null
  } catch {
    // The charset is unknown.
    return null
  }
}

/** Valid UTF-8 takes precedence over the declared charset, which is often only the server's default. */
function decodeBody(response: PostResponse): string {
  if (response.body.length === 0) return ''
  const text = response.body.toString()
  if (!text.includes('\ufffd') && !text.includes('\0')) return text
  // PostgreSQL cannot store NUL in a text column.
  return (decodeWithCharset(response) ?? text).replaceAll('\0', '\ufffd')
}

export function classifyResponse(
  response: PostResponse,
  requestUrl: string,
  durationMs: number,
  now: number,
): TransportResult {
  const { status } = response
  const { error, error_reason, error_detail } = describeStatus(response, requestUrl)
  const retryAfterMs = parseRetryAfterMs(status, getHeader(response, 'retry-after'), now)
  return {
    resultClass: classifyStatus(status, retryAfterMs),
    retryAfterMs,
    duration_ms: durationMs,
    status_code: status,
    error,
    error_reason,
    error_detail,
    response_body: decodeBody(response),
  }
}

export function classifyNetworkError({ reason, message }: NetworkError, durationMs: number): TransportResult {
  return {
    resultClass: reason === 'file_descriptor_limit' ? 'local_error' : 'retryable',
    retryAfterMs: 0,
    duration_ms: durationMs,
    status_code: null,
    ...createAttemptError(reason, message),
    response_body: null,
  }
}
