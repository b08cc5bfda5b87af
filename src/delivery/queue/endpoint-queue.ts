import {
  type Endpoint,
  type EndpointRef,
  type EndpointSettings,
  requiresExclusiveOwner,
} from '../../domain/endpoint.ts'
import type { EventPayload } from '../../domain/event-payload.ts'
import { SECOND } from '../../lib/clock.ts'
import type { ClaimRequest } from '../../store/index.ts'
import type { TransportResult } from '../../transports/transport.ts'
import type { AttemptReport, FailureAssessment } from '../completion/outcome.ts'
import type { NodeContext } from '../context.ts'
import {
  type ActiveLease,
  LEASE_MS,
  LEASE_RENEWAL_INTERVAL_MS,
  type LeaseQueue,
} from '../leases/active-lease.ts'
import { AdaptiveConcurrencyLimiter } from '../limits/adaptive-concurrency-limiter.ts'
import type { AttemptScheduler } from '../limits/attempt-scheduler.ts'
import {
  CONNECTION_OVERHEAD_BYTES,
  DELIVERY_OVERHEAD_BYTES,
  type MemoryLimiter,
  type MemoryUsage,
} from '../limits/memory-limiter.ts'
import { OutageDetector } from '../limits/outage-detector.ts'
import { RateLimiter } from '../limits/rate-limiter.ts'
import { EndpointThrottle } from './endpoint-throttle.ts'

const ENDPOINT_LOAD_RETRY_MS = 250
const LOCAL_ERROR_RETRY_MS = 500
/** An older lease might expire before its next renewal, so no attempt starts on it. */
const MAX_LEASE_AGE_AT_START_MS = LEASE_MS - 2 * LEASE_RENEWAL_INTERVAL_MS
/** `setTimeout` overflows at 2^31 ms. */
const MAX_TIMER_DELAY_MS = 2 ** 30

/** What an endpoint queue needs from the dispatcher. */
export interface QueueHost {
  context: NodeContext
  memoryLimiter: MemoryLimiter
  scheduler: AttemptScheduler
  isStopping: boolean
  /** The queue has capacity, and the database has a due delivery for it. */
  requestClaim(queue: EndpointQueue): void
  completeAttempt(lease: ActiveLease, endpoint: Endpoint, report: AttemptReport): void
  releaseLeases(leases: ActiveLease[]): void
  /** Does nothing if the database shows that the endpoint is enabled. */
  failPendingDeliveries(endpointId: string): void
}

/** The leased deliveries of one endpoint on this node. A slow or failing endpoint blocks only its own queue. */
export class EndpointQueue implements LeaseQueue, MemoryUsage {
  readonly endpointRef: EndpointRef
  usedBytes = 0
  /** Deliveries that are reserved, queued, in flight, or waiting for their result to be stored. */
  leaseCount = 0
  /** When the next delivery in the database is due; null if none is known. */
  nextDueAt: number | null = null
  /** When an attempt last ended, or started with none in flight, on the monotonic clock. */
  lastActivityAt: number
  readonly throttle: EndpointThrottle
  readonly #host: QueueHost
  readonly #tenantUsage: MemoryUsage
  readonly #concurrency = new AdaptiveConcurrencyLimiter()
  readonly #rateLimiter = new RateLimiter()
  readonly #outageDetector = new OutageDetector()
  /** The database may have a due manual retry, for which a paused queue must claim. */
  #isManualRetryExpected = false
  #queued: ActiveLease[] = []
  #payloadBytes = 0
  #inFlightCount = 0
  #isLoadingEndpoint = false
  #endpointVersion: number | undefined
  #timer: { firesAt: number; cancel(): void } | undefined

  constructor({ id, tenant }: EndpointRef, host: QueueHost) {
    this.endpointRef = { id, tenant }
    this.#host = host
    this.throttle = new EndpointThrottle(host.context.clock)
    this.#tenantUsage = host.memoryLimiter.getTenantUsage(tenant)
    this.lastActivityAt = host.context.clock.monotonic()
  }

  get isFailing(): boolean {
    return this.#concurrency.isFailing
  }

  /** Reserves capacity for a delivery that is about to be committed. False if it could not start soon. */
  reserveCapacity(settings: EndpointSettings, payloadBytes: number, now: number, monotonic: number): boolean {
    if (this.throttle.getPauseMs(monotonic) > 0) return false
    // Half of the capacity is left for a due backlog, so that new events cannot starve it.
    const hasBacklog = this.nextDueAt !== null && this.nextDueAt <= now
    const capacity = this.#getCapacity(settings, monotonic) / (hasBacklog ? 2 : 1)
    if (this.leaseCount >= capacity || this.#getAvailableBytes() <= 0) return false
    this.addUsage(1, payloadBytes)
    return true
  }

  addUsage(leaseCount: number, payloadBytes: number): void {
    this.leaseCount += leaseCount
    this.#payloadBytes += payloadBytes
    const connectionCount = Math.min(this.leaseCount, this.#concurrency.limit)
    const totalBytes =
      this.#payloadBytes +
      this.leaseCount * DELIVERY_OVERHEAD_BYTES +
      connectionCount * CONNECTION_OVERHEAD_BYTES
    this.#host.memoryLimiter.addUsage(this, this.#tenantUsage, totalBytes - this.usedBytes)
  }

  enqueueLease(lease: ActiveLease): void {
    this.#queued.push(lease)
  }

  get queuedCount(): number {
    return this.#queued.length
  }

  hasQueued(lease: ActiveLease): boolean {
    return this.#queued.includes(lease)
  }

  setNextDueAt(dueAt: number): void {
    this.nextDueAt = Math.min(this.nextDueAt ?? dueAt, dueAt)
  }

  expectManualRetry(): void {
    this.#isManualRetryExpected = true
  }

  /** Null if the queue is full or paused, or its endpoint is not cached; `no_memory` if the caller should retry shortly. */
  buildClaimRequest(): ClaimRequest | 'no_memory' | null {
    const { endpointCache, clock } = this.#host.context
    const settings = endpointCache.getCachedEndpoint(this.endpointRef)?.settings
    const isPaused = this.throttle.getPauseMs(clock.monotonic()) > 0
    if (!settings || (isPaused && !this.#isManualRetryExpected)) return null
    const freeCapacity = this.#getCapacity(settings, clock.monotonic()) - this.leaseCount
    const bytes = this.#getAvailableBytes()
    if (freeCapacity <= 0) return null
    if (bytes <= 0) return 'no_memory'
    if (isPaused) this.#isManualRetryExpected = false
    const overheadBytes =
      DELIVERY_OVERHEAD_BYTES + (this.leaseCount < this.#concurrency.limit ? CONNECTION_OVERHEAD_BYTES : 0)
    return {
      endpointId: this.endpointRef.id,
      limit: Math.min(freeCapacity, Math.ceil(bytes / overheadBytes)),
      bytes,
      requiresOwnership: requiresExclusiveOwner(settings),
      ordered: settings.ordered,
      isPaused,
    }
  }

  takeQueued(leasedBefore = Number.POSITIVE_INFINITY): ActiveLease[] {
    const takenLeases = this.#queued.filter(({ leasedAt }) => leasedAt < leasedBefore)
    this.#queued = this.#queued.filter(({ leasedAt }) => leasedAt >= leasedBefore)
    return takenLeases
  }

  dispatchReady(): void {
    if (this.#host.isStopping || (this.#queued.length === 0 && this.nextDueAt === null)) return
    const { endpointCache, clock } = this.#host.context
    const endpoint = endpointCache.getCachedEndpoint(this.endpointRef)
    if (endpoint === undefined) this.#loadEndpoint()
    else if (endpoint === null || endpoint.disabled_reason !== null) this.#handleInactiveEndpoint()
    else if (endpoint.settings.kind === 'pull') this.nextDueAt = null
    else {
      const monotonic = clock.monotonic()
      this.throttle.setUrl(endpoint.settings.url)
      const pauseMs = this.throttle.getPauseMs(monotonic)
      if (pauseMs > 0) this.#releaseForPause()
      this.#startAttempts(endpoint, monotonic)
      if (this.nextDueAt === null) return
      const delayMs = this.nextDueAt - clock.now()
      const capacity = this.#getCapacity(endpoint.settings, monotonic)
      if (delayMs > 0) this.#scheduleDispatch(delayMs)
      else if (pauseMs > 0 && !this.#isManualRetryExpected) this.#scheduleDispatch(pauseMs)
      else if (this.#queued.length * 2 < capacity && this.leaseCount < capacity) this.#host.requestClaim(this)
    }
  }

  cancelTimer(): void {
    this.#timer?.cancel()
    this.#timer = undefined
  }

  #getConcurrencyLimit(settings: EndpointSettings): number {
    return settings.ordered ? 1 : this.#concurrency.getLimit(settings.max_concurrency)
  }

  /** The maximum of `leaseCount`: the attempts in flight, and those that could start within about a second. */
  #getCapacity(settings: EndpointSettings, monotonic: number): number {
    if (settings.ordered) return 1
    const concurrency = this.#getConcurrencyLimit(settings)
    const stalledMs = this.#inFlightCount > 0 ? monotonic - this.lastActivityAt : 0
    return Math.min(
      concurrency + this.#concurrency.getQueueCapacity(concurrency, stalledMs),
      this.#inFlightCount + (settings.rate_limit ?? Number.POSITIVE_INFINITY) + 1,
      this.#inFlightCount + Math.ceil(this.throttle.limiter.rate ?? Number.POSITIVE_INFINITY) + 1,
    )
  }

  #getAvailableBytes(): number {
    const { memoryLimiter } = this.#host
    const bytes = memoryLimiter.getAvailableBytes(this, this.#tenantUsage, this.isFailing)
    // An empty, healthy queue may lease one delivery, so that its tenant's hung endpoints cannot starve it.
    return bytes <= 0 && this.leaseCount === 0 && !this.isFailing && memoryLimiter.hasFreeMemory() ? 1 : bytes
  }

  /** A pause can last an hour, so only manual retries stay leased. */
  #releaseForPause(): void {
    const leases = this.takeQueued()
    this.#queued = leases.filter(({ isManualRetry }) => isManualRetry)
    if (this.#queued.length < leases.length)
      this.#host.releaseLeases(leases.filter(({ isManualRetry }) => !isManualRetry))
  }

  /** Takes a slot of each rate limit and returns 0, or returns the milliseconds to wait. */
  #acquireRateSlots({ rate_limit }: EndpointSettings, lease: ActiveLease, monotonic: number): number {
    const delayMs = rate_limit === null ? 0 : this.#rateLimiter.getDelayMs(monotonic)
    if (delayMs > 0) return delayMs
    const adaptiveDelayMs = lease.isManualRetry ? 0 : this.throttle.limiter.acquireSlot(monotonic)
    if (adaptiveDelayMs === 0 && rate_limit !== null) this.#rateLimiter.takeSlot(rate_limit, monotonic)
    return adaptiveDelayMs
  }

  #startAttempts(endpoint: Endpoint, monotonic: number): void {
    const { settings } = endpoint
    const isExclusive = requiresExclusiveOwner(settings)
    // The endpoint may have been disabled and enabled again, which failed the queued deliveries in the database.
    if ((this.#endpointVersion ?? endpoint.version) !== endpoint.version)
      this.#host.releaseLeases(this.takeQueued())
    this.#endpointVersion = endpoint.version
    while (this.#inFlightCount < this.#getConcurrencyLimit(settings)) {
      const lease = this.#queued[0]
      if (!lease) return
      if (lease.isExclusive !== isExclusive || monotonic - lease.leasedAt > MAX_LEASE_AGE_AT_START_MS) {
        this.#host.releaseLeases(this.takeQueued())
        return
      }
      if (!this.#host.scheduler.acquireSlot(this)) return
      const delayMs = this.#acquireRateSlots(settings, lease, monotonic)
      if (delayMs > 0) {
        this.#scheduleDispatch(delayMs)
        return
      }
      this.#queued.shift()
      if (this.#inFlightCount++ === 0) this.lastActivityAt = monotonic
      void this.#runAttempt(endpoint, lease, monotonic)
    }
  }

  async #runAttempt(endpoint: Endpoint, lease: ActiveLease, monotonicStart: number): Promise<void> {
    const { executor, clock, settings } = this.#host.context
    const { timeout_seconds } = endpoint.settings
    const startedAt = clock.now()
    const start = {
      startedAt: monotonicStart,
      timeoutMs: timeout_seconds === null ? settings.timeout : timeout_seconds * SECOND,
      successCount: this.#concurrency.successCount,
      wasAlone: this.#inFlightCount === 1,
    }
    const identity = { id: lease.eventId, attempt: lease.attemptCount + 1 }
    const result = await executor.executeAttempt(endpoint, identity, lease.payload as EventPayload)
    this.lastActivityAt = clock.monotonic()
    const isSaturated =
      this.#inFlightCount * 2 > this.#concurrency.limit &&
      (this.#queued.length > 0 || this.nextDueAt !== null)
    this.#concurrency.recordResult(result.resultClass, start, this.lastActivityAt, isSaturated)
    this.#inFlightCount--
    if (result.resultClass === 'local_error') return this.#requeueLease(lease, result)
    const isSuccess = result.resultClass === 'success'
    if (isSuccess) {
      this.throttle.limiter.recordSuccess(monotonicStart, this.lastActivityAt)
      this.#outageDetector.recordSuccess()
    }
    const failure = isSuccess ? null : this.#assessFailure(endpoint, result, monotonicStart)
    this.#host.completeAttempt(lease, endpoint, { startedAt, result, failure })
    this.dispatchReady()
  }

  #assessFailure({ settings }: Endpoint, result: TransportResult, monotonicStart: number): FailureAssessment {
    return {
      pausedUntil:
        result.resultClass === 'throttled'
          ? this.throttle.recordThrottle(settings.url, monotonicStart, result.retryAfterMs)
          : undefined,
      isInFailureRun: this.#outageDetector.recordFailure(this.#inFlightCount),
    }
  }

  /** Uses no attempt. The delivery starts again when another attempt ends, or after `LOCAL_ERROR_RETRY_MS`. */
  #requeueLease(lease: ActiveLease, { error_detail }: TransportResult): void {
    this.#host.context.failureLogger.logLocalError(error_detail)
    if (this.#host.isStopping) this.#host.releaseLeases([lease])
    else this.#queued.unshift(lease)
    this.#scheduleDispatch(LOCAL_ERROR_RETRY_MS)
  }

  /** The cache shows the endpoint as disabled or deleted. */
  #handleInactiveEndpoint(): void {
    this.nextDueAt = null
    this.#host.releaseLeases(this.takeQueued())
    this.#host.failPendingDeliveries(this.endpointRef.id)
  }

  #loadEndpoint(): void {
    if (this.#isLoadingEndpoint) return
    this.#isLoadingEndpoint = true
    this.#host.context.endpointCache
      .refreshTenant(this.endpointRef.tenant)
      .finally(() => {
        this.#isLoadingEndpoint = false
      })
      .then(
        () => this.dispatchReady(),
        () => this.#scheduleDispatch(ENDPOINT_LOAD_RETRY_MS),
      )
  }

  #scheduleDispatch(delayMs: number): void {
    const { clock } = this.#host.context
    const firesAt = clock.monotonic() + delayMs
    if (this.#host.isStopping || (this.#timer && this.#timer.firesAt <= firesAt + 1)) return
    this.cancelTimer()
    const cancel = clock.setTimer(Math.min(delayMs, MAX_TIMER_DELAY_MS), () => {
      this.#timer = undefined
      this.dispatchReady()
    })
    this.#timer = { firesAt, cancel }
  }
}
