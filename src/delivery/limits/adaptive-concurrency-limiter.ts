import { SECOND } from '../../lib/clock.ts'
import type { ResultClass } from '../../transports/transport.ts'

const INITIAL_LIMIT = 16
const MIN_LIMIT = 1
const MAX_LIMIT = 1024
/** The limit stops growing at the concurrency that would give this rate at the receiver's lowest latency. */
const TARGET_ATTEMPTS_PER_MS = 4
const MAX_QUEUE_LENGTH = 8192
/** As fractions of the timeout: the limit grows freely below the first latency, and shrinks above the second. */
const SAFE_LATENCY_RATIO = 0.25
const HIGH_LATENCY_RATIO = 0.45
/** A latency above this multiple of the lowest shows that requests wait in a queue at the receiver. */
const QUEUEING_LATENCY_FACTOR = 1.2
/** An increase that would cause a timeout at a saturated receiver needs this many successes since the last change. */
const SUCCESSES_BEFORE_UNSAFE_INCREASE = 16

/** The results that suggest an overloaded receiver or sender. */
const OVERLOAD_CLASSES: readonly ResultClass[] = ['retryable', 'throttled', 'local_error']

/** The state of an endpoint when an attempt started. */
export interface AttemptStart {
  /** On the monotonic clock. */
  startedAt: number
  timeoutMs: number
  /** The limiter's `successCount`. */
  successCount: number
  /** Whether no other attempt was in flight. */
  wasAlone: boolean
}

/**
 * An endpoint's concurrency limit, by additive increase and multiplicative decrease (AIMD). As latency approaches
 * the timeout, the limit drops to the number of requests that the receiver completes well within it.
 */
export class AdaptiveConcurrencyLimiter {
  limit = INITIAL_LIMIT
  /** Whether the last result suggested overload. */
  isFailing = false
  successCount = 0
  #minLatencyMs = Number.POSITIVE_INFINITY
  #averageLatencyMs = 10
  #decreasedAt = Number.NEGATIVE_INFINITY
  #successCountAtChange = 0
  #isLimitedByLatency = false

  /** `maxConcurrency` replaces the adaptive limit, unless the receiver is too slow for it. */
  getLimit(maxConcurrency: number | null): number {
    if (maxConcurrency === null) return this.limit
    return this.#isLimitedByLatency ? Math.min(maxConcurrency, this.limit) : maxConcurrency
  }

  /** `now` is on the monotonic clock. The limit grows only if it `isSaturated`. */
  recordResult(resultClass: ResultClass, start: AttemptStart, now: number, isSaturated: boolean): void {
    const latencyMs = now - start.startedAt
    const previousLimit = this.limit
    this.#averageLatencyMs += (latencyMs - this.#averageLatencyMs) / 8
    this.isFailing = OVERLOAD_CLASSES.includes(resultClass)
    if (resultClass === 'success') this.#recordSuccess(start, latencyMs, isSaturated)
    else if (this.isFailing) {
      // Attempts that started before the last decrease fail together, and do not halve the limit again.
      if (start.startedAt >= this.#decreasedAt) {
        this.limit = Math.max(Math.floor(this.limit / 2), MIN_LIMIT)
        this.#decreasedAt = now
      }
      if (latencyMs > start.timeoutMs * HIGH_LATENCY_RATIO) this.#limitToThroughput(start, latencyMs)
    }
    if (this.limit !== previousLimit) this.#successCountAtChange = this.successCount
  }

  #recordSuccess(start: AttemptStart, latencyMs: number, isSaturated: boolean): void {
    this.successCount++
    // The minimum drifts upward, so that it follows a receiver that has become slower.
    this.#minLatencyMs = Math.min(latencyMs, this.#minLatencyMs * 1.001 + 0.001)
    // At a limit of 1 nothing queues, so this latency is the receiver's own and earlier estimates are obsolete.
    if (this.limit === MIN_LIMIT && start.wasAlone) {
      this.#minLatencyMs = latencyMs
      this.#averageLatencyMs = latencyMs
    }
    const maxLimit = Math.min(
      Math.max(Math.ceil(this.#minLatencyMs * TARGET_ATTEMPTS_PER_MS), INITIAL_LIMIT),
      MAX_LIMIT,
    )
    const queueingLatencyMs = this.#minLatencyMs * QUEUEING_LATENCY_FACTOR
    if (latencyMs > Math.max(start.timeoutMs * HIGH_LATENCY_RATIO, queueingLatencyMs))
      this.#limitToThroughput(start, latencyMs)
    else if (this.limit > maxLimit) this.limit--
    else if (latencyMs > SECOND && latencyMs > 3 * this.#minLatencyMs)
      this.limit = Math.max(this.limit - 1, MIN_LIMIT)
    else if (isSaturated && this.limit < maxLimit && this.#canIncrease(start, latencyMs)) this.limit++
    else if (this.limit >= INITIAL_LIMIT) this.#isLimitedByLatency = false
  }

  #canIncrease({ timeoutMs }: AttemptStart, latencyMs: number): boolean {
    if (latencyMs < timeoutMs * SAFE_LATENCY_RATIO) return true
    if (Math.max(latencyMs, this.#averageLatencyMs) > this.#minLatencyMs * QUEUEING_LATENCY_FACTOR)
      return false
    return (
      (latencyMs * (this.limit + 1)) / this.limit < timeoutMs ||
      this.successCount - this.#successCountAtChange >= SUCCESSES_BEFORE_UNSAFE_INCREASE
    )
  }

  /** Little's law: concurrency is throughput times latency. One slow request at a fast receiver changes nothing. */
  #limitToThroughput({ timeoutMs, successCount, wasAlone }: AttemptStart, latencyMs: number): void {
    // An attempt that waited behind no other shows nothing about the receiver's throughput.
    if (wasAlone) return
    const successesPerMs = (this.successCount - successCount) / latencyMs
    const safeLimit = Math.max(Math.floor(successesPerMs * timeoutMs * HIGH_LATENCY_RATIO), MIN_LIMIT)
    if (safeLimit >= this.limit) return
    this.limit = safeLimit
    this.#isLimitedByLatency = true
  }

  /** How many queued deliveries could start within about a second. `stalledMs` is the time since the last result. */
  getQueueCapacity(concurrency: number, stalledMs: number): number {
    return Math.min(
      Math.floor((concurrency * SECOND) / Math.max(this.#averageLatencyMs, stalledMs, 1)),
      MAX_QUEUE_LENGTH,
    )
  }
}
