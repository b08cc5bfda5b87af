import type { Attempt } from '../../domain/delivery.ts'
import type { Endpoint } from '../../domain/endpoint.ts'
import { CoalescingRunner } from '../../lib/async/coalescing-runner.ts'
import { countWhile } from '../../lib/collections.ts'
import { ErrorStateLogger } from '../../lib/error-state-logger.ts'
import type { NodeContext } from '../context.ts'
import { type ActiveLease, LEASE_MS, type LeaseQueue } from '../leases/active-lease.ts'
import type { LeaseManager } from '../leases/lease-manager.ts'
import { disableFailingEndpoints, ignoreSupersededFailures } from './endpoint-health.ts'
import { type AttemptReport, buildOutcome, type FinishedAttempt } from './outcome.ts'

const MAX_BATCH_SIZE = 2048
/** A failure costs about ten times as much to store as a success, and on SQLite it blocks publishes meanwhile. */
const MAX_FAILURES_PER_BATCH = 64
/** Successes are buffered for a delay that grows with the size of the previous batch, since large batches are cheaper. */
const FLUSH_DELAY_MS = { min: 20, max: 200, perAttempt: 0.25 }
const WRITE_RETRY_MS = 250

/** Buffers the results of attempts and stores them in batches, independently of the group commit. */
export class BatchCompleter {
  readonly runner: CoalescingRunner
  readonly errorState: ErrorStateLogger
  /** Results that are not stored yet, including those being written. */
  bufferedCount = 0
  readonly #context: NodeContext
  readonly #leases: LeaseManager
  #buffer: FinishedAttempt[] = []
  #timer: NodeJS.Timeout | undefined
  #nextFlushAt = 0

  constructor(context: NodeContext, leases: LeaseManager) {
    this.#context = context
    this.#leases = leases
    this.errorState = new ErrorStateLogger(context.log, 'record attempts')
    this.runner = new CoalescingRunner(context.clock, () => this.#storeNextBatch())
  }

  addAttempt(lease: ActiveLease, endpoint: Endpoint, report: AttemptReport): void {
    const finished = this.#buildFinishedAttempt(lease, endpoint, report)
    lease.isEnding = true
    lease.payload = null
    this.bufferedCount++
    const isFull = this.#buffer.push(finished) >= MAX_BATCH_SIZE
    // A retry, or the next delivery of an exclusive endpoint, cannot start until this result is stored.
    const isUrgent = report.result.resultClass !== 'success' || lease.isExclusive
    if ((isUrgent || isFull) && !this.errorState.isFailing) void this.runner.requestRun()
    else this.#timer ??= this.#scheduleFlush(this.#nextFlushAt - performance.now())
    this.#recordTelemetry(finished)
  }

  /** Discards the results that cannot be written. Their leases expire, and the deliveries are sent again. */
  async stop(): Promise<void> {
    await this.runner.requestRun()
    clearTimeout(this.#timer)
  }

  #buildFinishedAttempt(
    lease: ActiveLease,
    endpoint: Endpoint,
    { startedAt, result, failure }: AttemptReport,
  ): FinishedAttempt {
    const attempt: Attempt = {
      delivery_id: lease.id,
      lease_version: lease.lease_version,
      number: lease.attemptCount + 1,
      started_at: startedAt,
      duration_ms: result.duration_ms,
      status_code: result.status_code,
      error: result.error,
      error_reason: result.error_reason,
      error_detail: result.error_detail,
      response_body: result.response_body,
    }
    const outcome = buildOutcome(
      this.#context,
      endpoint.settings,
      attempt,
      result.retryAfterMs,
      lease.scheduledAt,
    )
    // A failure at an endpoint's previous URL says nothing about its current URL.
    if (attempt.error !== null && this.#hasUrlChanged(endpoint)) outcome.affectsHealth = false
    else if (failure) {
      if (failure.pausedUntil !== undefined)
        outcome.pause = { url: endpoint.settings.url, until: failure.pausedUntil }
      if (this.#context.settings.retryOnRecovery)
        outcome.outageEvidence = {
          isInFailureRun: failure.isInFailureRun,
          isEarlyRetry: lease.scheduledAt !== undefined,
        }
    }
    outcome.delivery = {
      id: lease.id,
      tenant: endpoint.tenant,
      endpoint_id: endpoint.id,
      event_id: lease.eventId,
      event_type: lease.eventType,
      size: lease.size,
    }
    return { lease, endpoint, resultClass: result.resultClass, outcome }
  }

  #hasUrlChanged(endpoint: Endpoint): boolean {
    const { settings } = this.#context.endpointCache.getCachedEndpoint(endpoint) ?? endpoint
    return settings.url !== endpoint.settings.url
  }

  #recordTelemetry({ lease, endpoint, outcome }: FinishedAttempt): void {
    const { metrics, tracing, attemptStats, failureLogger } = this.#context
    const { attempt, retryAt } = outcome
    attemptStats.countAttempt(endpoint, attempt)
    tracing?.recordAttempt(lease.eventId, endpoint, attempt)
    // A manual retry also has the number 1, but a higher lease version.
    if (attempt.number === 1 && attempt.lease_version === 1) metrics.recordFirstAttempt(attempt)
    if (attempt.error === null) return
    if (retryAt === null) metrics.exhaustedDeliveries.inc()
    failureLogger.logFailure(lease.eventId, endpoint, outcome)
  }

  #scheduleFlush(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => this.runner.requestRun(), Math.max(Math.ceil(delayMs), 1))
  }

  #takeBatch(): FinishedAttempt[] {
    clearTimeout(this.#timer)
    this.#timer = undefined
    let failureCount = 0
    const batchSize = countWhile(
      this.#buffer,
      ({ resultClass }, index) =>
        index < MAX_BATCH_SIZE && (resultClass === 'success' || ++failureCount <= MAX_FAILURES_PER_BATCH),
    )
    const { min, max, perAttempt } = FLUSH_DELAY_MS
    this.#nextFlushAt = performance.now() + Math.min(Math.max(batchSize * perAttempt, min), max)
    return this.#buffer.splice(0, batchSize)
  }

  async #storeNextBatch(): Promise<void> {
    const { store, clock } = this.#context
    const batch = this.#takeBatch()
    if (batch.length === 0) return
    const hasMore = this.#buffer.length > 0
    try {
      ignoreSupersededFailures(batch)
      const failingEndpoints = await store.completeAttempts(
        batch.map(({ outcome }) => outcome),
        clock.now() + LEASE_MS,
      )
      await disableFailingEndpoints(this.#context, batch, failingEndpoints)
      this.errorState.recordSuccess()
      this.#endLeases(batch)
      if (hasMore) void this.runner.requestRun()
    } catch (error) {
      this.errorState.recordFailure(error)
      // The write may have succeeded. `completeAttempts` is idempotent, so the whole batch is retried.
      this.#buffer = [...batch, ...this.#buffer]
      this.#timer ??= this.#scheduleFlush(WRITE_RETRY_MS)
    }
  }

  #endLeases(batch: FinishedAttempt[]): void {
    this.bufferedCount -= batch.length
    const queues = new Set<LeaseQueue>()
    for (const { lease, endpoint, outcome } of batch) {
      this.#leases.removeLease(lease)
      queues.add(lease.queue)
      if (endpoint.settings.ordered) lease.queue.setNextDueAt(this.#context.clock.now())
      else if (outcome.retryAt !== null) lease.queue.setNextDueAt(outcome.retryAt)
    }
    for (const queue of queues) queue.dispatchReady()
  }
}
