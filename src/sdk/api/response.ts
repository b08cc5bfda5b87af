import { LacreApiError } from './errors.ts'
import type { ProblemDocument } from './types.ts'

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function parseRetryAfterMs(header: string | null): number | undefined {
  if (!header) return undefined
  const delayMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return delayMs >= 0 ? delayMs : undefined
}

/** Returns the parsed body of a successful response. Throws a `LacreApiError` for any other response. */
export function parseResponse({ status, ok, headers }: Response, text: string): unknown {
  if (status === 204) return undefined
  const value = tryParseJson(text)
  if (ok && typeof value === 'object' && value !== null) return value
  const details = { status, retryAfterMs: parseRetryAfterMs(headers.get('retry-after')) }
  const { code, reason, params, detail, field, request_id } = (value ?? {}) as Partial<ProblemDocument>
  if (typeof code === 'string' && typeof detail === 'string')
    throw new LacreApiError(code, detail, { ...details, reason, params, field, request_id })
  const description =
    status >= 300 && status < 400 ? 'a redirect, which is not followed' : "not from Lacre's API"
  throw new LacreApiError(
    'unexpected_response',
    `The response has status ${status} and is ${description}. Check the server's URL and any proxy in front of it.`,
    details,
  )
}
