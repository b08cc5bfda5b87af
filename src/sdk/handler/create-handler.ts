import { createDeduplicator, type DedupOptions } from '../dedup/deduplicate.ts'
import { LacreSignatureVerificationError } from '../errors.ts'
import type { AnyEvents, PublishedEvent, TestEvent, WebhookEvent } from '../events.ts'
import { resolveClock, validatePositive } from '../verify/arguments.ts'
import { type RequestHeaders, toHeaderMap } from '../verify/headers.ts'
import { parseKeys, type Secrets } from '../verify/keys.ts'
import { type RequestOptions, type VerifiedRequest, verifyRequest } from '../verify/verify-request.ts'
import { type BodySource, readBody } from './read-body.ts'

export interface Delivery {
  id: string | undefined
  /** The verified bytes, for numbers that `JSON.parse` would round. */
  rawBody: Uint8Array
  /** Keyed by lower-case name. */
  headers: ReadonlyMap<string, string>
}

type Listener<Payload> = (payload: Payload, delivery: Delivery) => unknown

interface EventRoutes<Events extends object> {
  envelope?: true
  /** A listener for each event type. */
  on?: string extends keyof Events
    ? Record<string, Listener<PublishedEvent>>
    : { [Type in keyof Events & string]?: Listener<PublishedEvent<Type, Events[Type]>> } & {
        test?: Listener<TestEvent>
      }
  /** Receives every event that has no listener in `on`. Without it, those are acknowledged and discarded. */
  onEvent?: Listener<WebhookEvent<Events>>
}

interface PayloadRoute {
  envelope: false
  /** Receives every body of an endpoint that has no envelope, including that of a test request. */
  onPayload: Listener<unknown>
}

interface CommonHandlerOptions extends DedupOptions, Omit<RequestOptions, 'envelope'> {
  secret: Secrets
  /** 2 MiB by default. */
  maxBodyBytes?: number | undefined
  /** Called with each error that causes a 500, and with each store error. `console.error` by default. */
  onError?: (error: unknown) => void
}

export type HandlerOptions<Events extends object = AnyEvents> = CommonHandlerOptions &
  (EventRoutes<Events> | PayloadRoute)

export interface HandlerRequest {
  method: string | undefined
  headers: RequestHeaders
  /** Called at most once, and only if the body is needed. */
  body(): BodySource
}

export interface HandlerAnswer {
  status: number
  headers: Record<string, string>
  body: string
}

/** Pass it to an adapter, such as `toExpress` or `toFetch`. */
export type WebhookHandler = (request: HandlerRequest) => Promise<HandlerAnswer>

function createResponse(status: number, code: string, detail: string, headers = {}): HandlerAnswer {
  return {
    status,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ code, detail }),
  }
}

/**
 * Reads, verifies, deduplicates and routes webhooks. An invalid option throws here, not at the first request.
 *
 * @example
 * const handler = createHandler({ secret, on: { 'deal.won': (event) => invoice(event.data) } })
 * app.post('/webhooks', toExpress(handler))
 */
export function createHandler<Events extends object = AnyEvents>(
  options: HandlerOptions<Events>,
): WebhookHandler {
  const { secret, maxBodyBytes = 2 * 1024 * 1024, onError = console.error } = options
  parseKeys(secret)
  resolveClock(options)
  validatePositive('maxBodyBytes', maxBodyBytes)
  const findListener = createRouter(options as HandlerOptions)
  const runOnce = createDeduplicator(options, onError)

  async function handleRequest(request: HandlerRequest): Promise<HandlerAnswer> {
    if (request.method !== 'POST')
      return createResponse(405, 'method_not_allowed', 'Use POST.', { allow: 'POST' })
    const headers = toHeaderMap(request.headers)
    const isDeclaredTooLarge = Number(headers.get('content-length')) > maxBodyBytes
    const rawBody = isDeclaredTooLarge ? undefined : await readBody(request.body(), maxBodyBytes)
    if (!rawBody)
      return createResponse(413, 'body_too_large', `The body exceeds maxBodyBytes (${maxBodyBytes}).`)

    let verified: VerifiedRequest<AnyEvents, boolean>
    try {
      verified = await verifyRequest<AnyEvents, boolean>(rawBody, headers, secret, options)
    } catch (error) {
      if (error instanceof LacreSignatureVerificationError)
        return createResponse(400, error.reason, error.message)
      throw error
    }
    const { id, payload } = verified
    const listener = findListener(payload)
    if (!listener) return createResponse(200, 'ignored', 'No listener is registered for this event type.')
    const claimResult = await runOnce(id, () => listener(payload, { id, rawBody, headers }))
    if (claimResult === 'claimed') return createResponse(200, 'handled', 'The event was handled.')
    if (claimResult === 'done') return createResponse(200, 'duplicate', 'The event was handled earlier.')
    return createResponse(
      409,
      'in_progress',
      'Another request for this event is in progress. Try again later.',
    )
  }

  return (request) =>
    handleRequest(request).catch((error: unknown) => {
      onError(error)
      return createResponse(500, 'handler_failed', "The receiver failed. The cause is in the receiver's log.")
    })
}

function createRouter(options: HandlerOptions): (payload: unknown) => Listener<unknown> | undefined {
  const isDataOnly = options.envelope === false
  const routes = new Map(Object.entries(isDataOnly ? {} : (options.on ?? {})))
  const fallback = isDataOnly ? options.onPayload : options.onEvent
  const listeners = fallback ? [...routes.values(), fallback] : [...routes.values()]
  // Without this check, a misconfigured handler would acknowledge events without handling them.
  if (listeners.length === 0 || listeners.some((listener) => typeof listener !== 'function')) {
    throw new TypeError(
      'A handler needs functions in `on` or `onEvent`, or `onPayload` with `envelope: false`.',
    )
  }
  return (payload) =>
    (routes.get((payload as WebhookEvent | null)?.type ?? '') ?? fallback) as Listener<unknown> | undefined
}
