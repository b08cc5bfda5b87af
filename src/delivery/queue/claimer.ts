import { EventPayload } from '../../domain/event-payload.ts'
import { CoalescingRunner } from '../../lib/async/coalescing-runner.ts'
import { MIB } from '../../lib/bytes.ts'
import { ErrorStateLogger } from '../../lib/error-state-logger.ts'
import type { ClaimRequest } from '../../store/index.ts'
import type { NodeContext } from '../context.ts'
import { LEASE_MS } from '../leases/active-lease.ts'
import type { LeaseManager } from '../leases/lease-manager.ts'
import type { EndpointQueue } from './endpoint-queue.ts'

// The waiting queues share these limits, which keep a claim short enough not to delay the commits behind it.
const MAX_DELIVERIES_PER_CLAIM = 512
/** Lower for failing endpoints, whose retries must not delay publishes. */
const MAX_RETRIES_PER_CLAIM = 64
const MAX_BYTES_PER_CLAIM = 8 * MIB
const MAX_QUEUES_PER_CLAIM = 64
const BACKOFF_MS = 100

interface QueueClaim {
  queue: EndpointQueue
  request: ClaimRequest
  /** The queue's `nextDueAt` before the claim, restored if the claim fails. */
  previousDueAt: number
}

/** Leases due deliveries from the database for the queues that have capacity, first come, first served. */
export class Claimer {
  readonly runner: CoalescingRunner
  readonly #context: NodeContext
  readonly #leases: LeaseManager<EndpointQueue>
  readonly #errorState: ErrorStateLogger
  readonly #waitingQueues = new Set<EndpointQueue>()
  readonly #backoffQueues = new Set<EndpointQueue>()
  #cancelBackoff: (() => void) | undefined
  #isStopping = false

  constructor(context: NodeContext, leases: LeaseManager<EndpointQueue>) {
    this.#context = context
    this.#leases = leases
    this.#errorState = new ErrorStateLogger(context.log, 'claim deliveries')
    this.runner = new CoalescingRunner(context.clock, () => this.#claimNextBatch())
  }

  addQueue(queue: EndpointQueue): void {
    if (this.#backoffQueues.has(queue)) return
    this.#waitingQueues.add(queue)
    void this.runner.requestRun()
  }

  stop(): Promise<void> {
    this.#isStopping = true
    this.#cancelBackoff?.()
    return this.runner.requestRun()
  }

  #takeQueueClaims(): QueueClaim[] {
    const queueClaims: QueueClaim[] = []
    const queueCount = Math.min(this.#waitingQueues.size, MAX_QUEUES_PER_CLAIM)
    for (const queue of [...this.#waitingQueues]) {
      if (queueClaims.length === MAX_QUEUES_PER_CLAIM) break
      this.#waitingQueues.delete(queue)
      const request = queue.nextDueAt === null ? null : queue.buildClaimRequest()
      if (request === 'no_memory') this.#startBackoff(queue)
      // The queue requests another claim when it has capacity, or has loaded its endpoint.
      else if (request === null) queue.dispatchReady()
      else {
        const maxDeliveries = queue.isFailing ? MAX_RETRIES_PER_CLAIM : MAX_DELIVERIES_PER_CLAIM
        request.limit = Math.min(request.limit, Math.ceil(maxDeliveries / queueCount))
        request.bytes = Math.ceil(Math.min(request.bytes, MAX_BYTES_PER_CLAIM / queueCount))
        queueClaims.push({ queue, request, previousDueAt: queue.nextDueAt ?? 0 })
        // Cleared before the claim, so that a due time set during the claim is kept.
        // A claim during a pause reads only manual retries, so the backlog stays due.
        if (!request.isPaused) queue.nextDueAt = null
        queue.addUsage(request.limit, request.bytes)
      }
    }
    return queueClaims
  }

  async #claimNextBatch(): Promise<void> {
    const queueClaims = this.#isStopping ? [] : this.#takeQueueClaims()
    if (queueClaims.length === 0) return
    const { store, clock, nodeId } = this.#context
    const [now, leasedAt] = [clock.now(), clock.monotonic()]
    const results = await store
      .claimDeliveries(
        queueClaims.map(({ request }) => request),
        { owner: nodeId, now, until: now + LEASE_MS },
      )
      .catch((error) => this.#errorState.recordFailure(error))
    if (results) this.#errorState.recordSuccess()

    for (const [index, { queue, request, previousDueAt }] of queueClaims.entries()) {
      const { deliveries, nextDueAt } = results?.[index] ?? { deliveries: [], nextDueAt: previousDueAt }
      queue.addUsage(-request.limit, -request.bytes)
      for (const {
        id,
        lease_version,
        attemptCount,
        size,
        message,
        scheduledAt,
        isManualRetry,
      } of deliveries) {
        queue.addUsage(1, size)
        this.#leases.addLease({
          id,
          lease_version,
          attemptCount,
          size,
          scheduledAt,
          isManualRetry,
          eventId: message.id,
          eventType: message.type,
          payload: new EventPayload(message),
          queue,
          leasedAt,
          isExclusive: request.requiresOwnership,
          isEnding: false,
        })
      }
      if (nextDueAt !== null) queue.setNextDueAt(nextDueAt)
      if (request.isPaused && (!results || (nextDueAt !== null && nextDueAt <= now)))
        queue.expectManualRetry()
      if (!results) this.#startBackoff(queue)
      queue.dispatchReady()
    }
    if (this.#waitingQueues.size > 0) void this.runner.requestRun()
  }

  #startBackoff(queue: EndpointQueue): void {
    if (this.#isStopping) return
    this.#backoffQueues.add(queue)
    this.#cancelBackoff ??= this.#context.clock.setTimer(BACKOFF_MS, () => {
      const queues = [...this.#backoffQueues]
      this.#cancelBackoff = undefined
      this.#backoffQueues.clear()
      for (const backoffQueue of queues) backoffQueue.dispatchReady()
    })
  }
}
