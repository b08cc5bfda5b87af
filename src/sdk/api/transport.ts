import { isApiError, LacreApiError } from './errors.ts'
import { OPERATIONS } from './operations.ts'
import { parseResponse } from './response.ts'
import type { Operations } from './types.ts'

export type OperationId = keyof typeof OPERATIONS
export type OperationQuery<Id extends OperationId> = Operations[Id]['query']
export type OperationBody<Id extends OperationId> = Operations[Id]['body']
export type OperationResponse<Id extends OperationId> = Operations[Id]['response']

export interface CallOptions {
  /** Aborts the call, including a retry delay. The call then rejects with `signal.reason`. */
  signal?: AbortSignal | undefined
  /** The timeout of each attempt. 30,000 by default. */
  timeoutMs?: number | undefined
  /** Applies to reads, publishes and acknowledgements; other calls are never retried. 5 by default. */
  maxRetries?: number | undefined
}

export interface ClientOptions extends Omit<CallOptions, 'signal'> {
  /** An API key, or a portal link's token. Not needed to verify webhooks. */
  apiKey?: string | undefined
  /** The server's URL, such as `http://127.0.0.1:7420`. Not needed to verify webhooks. */
  baseUrl?: string | undefined
  /** Replaces the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined
}

interface CallInput<Id extends OperationId> {
  /** The path parameters, in template order. */
  path?: string[]
  query?: OperationQuery<Id>
  /** A string or a `Uint8Array` is sent unchanged, as JSON text. */
  body?: OperationBody<Id> | string | Uint8Array<ArrayBuffer>
  /** Allows retries of a call that is not a GET. */
  isIdempotent?: true
  /** How long the server may legitimately delay the response. Added to `timeoutMs`. */
  serverWaitMs?: number
}

const DEFAULT_TIMEOUT_MS = 30_000
const DEFAULT_MAX_RETRIES = 5
const INITIAL_BACKOFF_MS = 250
const MAX_BACKOFF_MS = 8000
/** If `Retry-After` exceeds this, the call fails immediately. */
const MAX_RETRY_AFTER_MS = 60_000
const MAX_TIMER_MS = 2 ** 31 - 1

function encodePathSegment(value: unknown, name: string): string {
  // URL normalization removes "", "." and "..", so the request would address another resource.
  if (typeof value !== 'string' || /^\.{0,2}$/.test(value))
    throw new TypeError(`${name} must be a string, and not empty, "." or "..".`)
  return encodeURIComponent(value)
}

function buildRequestTarget(template: string, path: string[], query: object): string {
  const definedEntries = Object.entries(query).filter(([, value]) => value !== undefined)
  const search = new URLSearchParams(definedEntries).toString()
  let parameterIndex = 0
  return (
    template.replace(/\{\w+\}/g, (name) => encodePathSegment(path[parameterIndex++], name)) +
    (search && `?${search}`)
  )
}

function sleepUnlessAborted(durationMs: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const stopWaiting = (): void => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', stopWaiting)
      resolve()
    }
    const timer = setTimeout(stopWaiting, durationMs)
    signal?.addEventListener('abort', stopWaiting)
  })
}

function getRootCauseMessage(error: unknown): string {
  const { cause, message, code } = error as Error & { code?: string }
  return cause ? getRootCauseMessage(cause) : message || (code ?? 'the connection failed')
}

/** Sends API requests: builds the URL, authenticates, and applies timeouts and retries. */
export class Transport {
  // A closure, so that logging the client does not print `apiKey`.
  private readonly getOptions: () => ClientOptions

  constructor(options: ClientOptions) {
    this.getOptions = () => options
  }

  async callOperation<Id extends OperationId>(
    operationId: Id,
    { path = [], query, body, isIdempotent, serverWaitMs = 0 }: CallInput<Id>,
    options: CallOptions = {},
  ): Promise<OperationResponse<Id>> {
    const clientOptions = this.getOptions()
    const {
      signal,
      timeoutMs = clientOptions.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      maxRetries = clientOptions.maxRetries ?? DEFAULT_MAX_RETRIES,
    } = options
    if (!(timeoutMs > 0 && maxRetries >= 0))
      throw new TypeError('timeoutMs must be greater than 0, and maxRetries must be at least 0.')
    const [method, template] = OPERATIONS[operationId]
    const url = this.getBaseUrl() + buildRequestTarget(template, path, query ?? {})
    const request: RequestInit = {
      method,
      headers: {
        authorization: `Bearer ${this.getApiKey()}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
      // Following a redirect would turn a POST into a GET, whose 200 would be reported as success.
      redirect: 'manual',
    }
    const retryLimit = isIdempotent || method === 'GET' ? maxRetries : 0
    for (let retryCount = 0; ; retryCount++) {
      try {
        return (await this.sendRequest(
          url,
          request,
          timeoutMs + serverWaitMs,
          signal,
        )) as OperationResponse<Id>
      } catch (error) {
        if (!isApiError(error) || !error.transient || retryCount >= retryLimit) throw error
        const retryAfterMs = error.retryAfterMs ?? 0
        if (retryAfterMs > MAX_RETRY_AFTER_MS) throw error
        const backoffMs = Math.min(INITIAL_BACKOFF_MS * 2 ** retryCount, MAX_BACKOFF_MS)
        await sleepUnlessAborted(Math.max(retryAfterMs, backoffMs) + (Math.random() * backoffMs) / 2, signal)
      }
    }
  }

  private async sendRequest(
    url: string,
    request: RequestInit,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    signal?.throwIfAborted()
    const fetchResponse = this.getOptions().fetch ?? fetch
    const controller = new AbortController()
    const abortRequest = (): void => controller.abort()
    const timer = setTimeout(abortRequest, Math.min(timeoutMs, MAX_TIMER_MS))
    signal?.addEventListener('abort', abortRequest)
    try {
      const response = await fetchResponse(url, { ...request, signal: controller.signal })
      return parseResponse(response, await response.text())
    } catch (cause) {
      if (isApiError(cause)) throw cause
      signal?.throwIfAborted()
      const { origin } = new URL(url)
      throw controller.signal.aborted
        ? new LacreApiError('timeout', `${origin} did not respond within ${timeoutMs} ms.`)
        : new LacreApiError(
            'connection_failed',
            `No response from ${origin}: ${getRootCauseMessage(cause)}.`,
            { cause },
          )
    } finally {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abortRequest)
    }
  }

  private getBaseUrl(): string {
    const url = this.getOptions().baseUrl?.trim() ?? ''
    if (!/^https?:\/\/[^\s/@?#]+(\/[^?#]*)?$/i.test(url))
      throw new TypeError(
        "baseUrl must be the server's URL, such as http://127.0.0.1:7420, with no credentials.",
      )
    return url.replace(/\/$/, '')
  }

  private getApiKey(): string {
    const key = this.getOptions().apiKey?.trim() ?? ''
    // Validated here, because the error that `fetch` throws for an invalid header includes its value.
    if (!/^[!-~]+$/.test(key))
      throw new TypeError('apiKey is required, and must be printable ASCII with no spaces.')
    return key
  }
}
