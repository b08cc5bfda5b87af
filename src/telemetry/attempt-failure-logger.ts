import type { Outcome } from '../domain/delivery.ts'
import type { EndpointRef } from '../domain/endpoint.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { MINUTE } from '../lib/clock.ts'
import type { Logger } from '../lib/logger.ts'

const MAX_WARNINGS_PER_MINUTE = 10

/** Rate-limits the log of failed attempts: one warning a minute for each of a few endpoints, and a count of the rest. */
export class AttemptFailureLogger {
  readonly #log: Logger
  readonly #warnedEndpointIds = new Set<string>()
  #suppressedCount = 0
  #hasLoggedLocalError = false

  constructor(log: Logger) {
    this.#log = log
  }

  logFailure(eventId: string, endpoint: EndpointRef, { attempt, retryAt }: Outcome): void {
    const shouldWarn =
      this.#warnedEndpointIds.size < MAX_WARNINGS_PER_MINUTE && !this.#warnedEndpointIds.has(endpoint.id)
    if (shouldWarn) this.#warnedEndpointIds.add(endpoint.id)
    else this.#suppressedCount++
    // The URL and the response body are omitted, since either may contain a secret.
    this.#log[shouldWarn ? 'warn' : 'debug'](
      {
        delivery_id: attempt.delivery_id,
        event_id: eventId,
        endpoint_id: endpoint.id,
        tenant: endpoint.tenant,
        attempt: attempt.number,
        error: attempt.error,
        error_reason: attempt.error_reason,
        // The detail of a redirect has the path of its `Location`.
        reason: attempt.error_reason === 'redirect' ? null : attempt.error_detail,
      },
      retryAt === null ? 'The last attempt of a delivery failed' : 'An attempt failed',
    )
  }

  logLocalError(reason: string | null): void {
    if (!this.#hasLoggedLocalError) this.#log.error({ reason }, 'Cannot open connections, so deliveries wait')
    this.#hasLoggedLocalError = true
  }

  createSummaryTask(): PeriodicTask {
    return {
      name: 'summarize failed attempts',
      intervalMs: MINUTE,
      run: async () => {
        if (this.#suppressedCount > 0)
          this.#log.warn({ count: this.#suppressedCount }, 'More attempts failed in the last minute')
        this.#suppressedCount = 0
        this.#hasLoggedLocalError = false
        this.#warnedEndpointIds.clear()
      },
    }
  }
}
