import { createAttemptError } from '../domain/attempt-errors.ts'
import type { Endpoint } from '../domain/endpoint.ts'
import { type Clock, MINUTE } from '../lib/clock.ts'
import type { Logger } from '../lib/logger.ts'
import type { Transport, TransportResult } from '../transports/transport.ts'
import type { RequestBuilder, RequestPayload } from './request/request-builder.ts'
import type { AttemptIdentity } from './request/signer.ts'

const ERROR_LOG_INTERVAL_MS = MINUTE

interface ExecutorDependencies {
  requestBuilder: RequestBuilder
  transport: Transport
  clock: Clock
  log: Logger
}

/** The stack without the message, which may quote a secret or a header value, and may span several lines. */
function getStackFrames(error: unknown): string | undefined {
  const { stack, message = '' } = (error ?? {}) as Partial<Error>
  if (typeof stack !== 'string') return undefined
  return stack
    .replace(message, '')
    .match(/^ +at .*$/gm)
    ?.join('\n')
}

/** Makes one attempt, or one test request: builds the request and sends it through the transport. */
export class AttemptExecutor {
  readonly #dependencies: ExecutorDependencies
  #inFlightCount = 0
  #onIdle: (() => void) | undefined
  #errorLoggedAt = Number.NEGATIVE_INFINITY

  constructor(dependencies: ExecutorDependencies) {
    this.#dependencies = dependencies
  }

  /** Never rejects: an exception fails this attempt alone, with the reason `internal_error`. */
  async executeAttempt(
    endpoint: Endpoint,
    identity: AttemptIdentity,
    payload: RequestPayload,
  ): Promise<TransportResult> {
    const { requestBuilder, transport } = this.#dependencies
    this.#inFlightCount++
    try {
      return await transport.send(endpoint, () => requestBuilder.buildRequest(endpoint, identity, payload))
    } catch (error) {
      return this.#handleException(endpoint, error)
    } finally {
      if (--this.#inFlightCount === 0) this.#onIdle?.()
    }
  }

  waitUntilIdle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve
      if (this.#inFlightCount === 0) resolve()
    })
  }

  #handleException({ id, tenant }: Endpoint, error: unknown): TransportResult {
    const { clock, log } = this.#dependencies
    if (clock.monotonic() - this.#errorLoggedAt > ERROR_LOG_INTERVAL_MS) {
      this.#errorLoggedAt = clock.monotonic()
      const stack = getStackFrames(error)
      const { name, code } = (error ?? {}) as NodeJS.ErrnoException
      log.error({ endpoint_id: id, tenant, error: name, code, stack }, 'An attempt threw an exception')
    }
    return {
      // Not `local_error`, which is retried every 500 ms and never appears in the history.
      resultClass: 'retryable',
      retryAfterMs: 0,
      duration_ms: 0,
      status_code: null,
      ...createAttemptError(
        'internal_error',
        'The sender failed with an internal error. Its log has the cause.',
      ),
      response_body: null,
    }
  }
}
