import { Counter, Histogram, Registry } from 'prom-client'
import { ATTEMPT_ERRORS } from '../domain/attempt-errors.ts'
import type { Attempt } from '../domain/delivery.ts'
import { getIdTime } from '../domain/ids.ts'
import { PROBLEM_CODES } from '../domain/problem-codes.ts'
import { SECOND } from '../lib/clock.ts'

/** The counters and histograms of one node, in a registry of its own: a host process may run several nodes. */
export class Metrics {
  readonly registry = new Registry()
  readonly #acceptedEvents = this.#createCounter('lacre_events_accepted_total', 'Events stored.')
  readonly #attempts = this.#createCounter('lacre_attempts_total', 'Attempts, by outcome.', 'outcome', [
    'success',
    ...ATTEMPT_ERRORS,
  ])
  readonly exhaustedDeliveries = this.#createCounter(
    'lacre_deliveries_exhausted_total',
    'Deliveries whose last attempt failed.',
  )
  readonly rejectedRequests = this.#createCounter(
    'lacre_requests_refused_total',
    'Error responses of the API, by code.',
    'code',
    PROBLEM_CODES,
  )
  readonly #attemptDuration = this.#createHistogram(
    'lacre_attempt_duration_seconds',
    'Duration of attempts.',
    [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
  )
  readonly #firstAttemptDelay = this.#createHistogram(
    'lacre_first_attempt_delay_seconds',
    'Time from the creation of a delivery to its first attempt.',
    [0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 15, 60, 300],
  )
  readonly #commitDuration = this.#createHistogram(
    'lacre_commit_duration_seconds',
    'Duration of group commits.',
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
  )

  recordCommit(eventCount: number, durationMs: number): void {
    this.#acceptedEvents.inc(eventCount)
    this.#commitDuration.observe(durationMs / SECOND)
  }

  recordAttempt({ error, duration_ms }: Attempt): void {
    this.#attempts.inc({ outcome: error ?? 'success' })
    this.#attemptDuration.observe(duration_ms / SECOND)
  }

  recordFirstAttempt({ delivery_id, started_at }: Attempt): void {
    this.#firstAttemptDelay.observe(Math.max(started_at - getIdTime(delivery_id), 0) / SECOND)
  }

  /** Every label value starts at 0, so that `rate()` sees its first increment. */
  #createCounter(name: string, help: string, label?: string, labelValues: readonly string[] = []): Counter {
    const counter = new Counter({ name, help, labelNames: label ? [label] : [], registers: [this.registry] })
    for (const value of labelValues) counter.labels(value).inc(0)
    return counter
  }

  #createHistogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name, help, buckets, registers: [this.registry] })
  }
}
