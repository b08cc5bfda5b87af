import type { NodeContext } from '../delivery/context.ts'
import { type Dispatcher, STALL_TIMEOUT_MS } from '../delivery/dispatcher.ts'
import { LEASE_MS } from '../delivery/leases/active-lease.ts'
import type { Receipt } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { Problem } from '../domain/problem.ts'
import { CoalescingRunner } from '../lib/async/coalescing-runner.ts'
import { KIB } from '../lib/bytes.ts'
import { ErrorStateLogger } from '../lib/error-state-logger.ts'
import { CommitQueue, type QueuedItem } from './commit-queue.ts'
import { type Plan, Planner } from './planner.ts'
import type { PublishRequest } from './publish-request.ts'

/** The cost of a request is its payload bytes, plus this for each event and each delivery that it may create. */
const ROW_COST_BYTES = KIB
const MAX_PLANS_PER_GROUP = 20

/**
 * Stores published events by group commit. A commit starts as soon as the previous one ends, with the queued
 * requests, so an idle node adds no latency and a busy node shares each fsync among many requests.
 */
export class Publisher {
  readonly errorState: ErrorStateLogger
  readonly #context: NodeContext
  readonly #dispatcher: Dispatcher
  readonly #planner: Planner
  readonly #runner: CoalescingRunner
  readonly #queue = new CommitQueue<PublishRequest & QueuedItem>()
  #isClosed = false

  constructor(context: NodeContext, dispatcher: Dispatcher) {
    this.#context = context
    this.#dispatcher = dispatcher
    this.#planner = new Planner(context)
    this.errorState = new ErrorStateLogger(context.log, 'write to the database')
    this.#runner = new CoalescingRunner(context.clock, () => this.#commitNextGroup())
  }

  /** Resolves when all `events` and their deliveries are durable. If it rejects with a 4xx, none was stored. */
  publishEvents(events: TenantEvent[], isBatch: boolean): Promise<Receipt[]> {
    const { tracing } = this.#context
    return tracing
      ? tracing.tracePublish(events, () => this.#enqueueRequest(events, isBatch))
      : this.#enqueueRequest(events, isBatch)
  }

  isStalled(): boolean {
    return this.#runner.getRunDurationMs() > STALL_TIMEOUT_MS
  }

  /** Rejects further requests, and resolves when the queued ones have settled. */
  close(): Promise<void> {
    this.#isClosed = true
    return this.#runner.requestRun()
  }

  #enqueueRequest(events: TenantEvent[], isBatch: boolean): Promise<Receipt[]> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new Problem('shutting_down')
      const { tenant, costBytes, payloadBytes } = this.#estimateCost(events)
      if (!this.#queue.tryEnqueue({ events, isBatch, resolve, reject, tenant, costBytes, payloadBytes }))
        throw new Problem('commit_queue_full')
      void this.#runner.requestRun()
    })
  }

  /** A batch for several tenants uses the share of the tenant of its most costly event. */
  #estimateCost(events: TenantEvent[]): QueuedItem {
    const estimate = { tenant: '', costBytes: 0, payloadBytes: 0 }
    let maxEventCostBytes = 0
    for (const { size, tenant } of events) {
      const eventCostBytes = size + ROW_COST_BYTES * (1 + this.#context.endpointCache.estimateFanOut(tenant))
      estimate.costBytes += eventCostBytes
      estimate.payloadBytes += size
      if (eventCostBytes <= maxEventCostBytes) continue
      maxEventCostBytes = eventCostBytes
      estimate.tenant = tenant
    }
    return estimate
  }

  async #commitNextGroup(): Promise<void> {
    const requests = this.#queue.takeGroup()
    if (requests.length === 0) return
    try {
      await this.#planAndCommit(requests)
      this.errorState.recordSuccess()
      if (!this.#queue.isEmpty) void this.#runner.requestRun()
    } catch (error) {
      this.errorState.recordFailure(error)
      // The queued requests would wait for the same failure. Rejecting a settled request has no effect.
      for (const { reject } of [...requests, ...this.#queue.takeAll()]) reject(error)
    }
  }

  async #planAndCommit(requests: PublishRequest[]): Promise<void> {
    let plan = await this.#planner.planFromCache(requests)
    for (let planCount = 1; !(await this.#commitPlan(plan)); planCount++) {
      if (planCount === MAX_PLANS_PER_GROUP) throw new Problem('idempotency_contention')
      plan = await this.#planner.planFromDatabase(plan.results.map(([request]) => request))
    }
  }

  /** Returns false, with nothing stored, if the cache revision was stale or an idempotency key was taken. */
  async #commitPlan(plan: Plan): Promise<boolean> {
    const { store, clock, cacheInvalidator, metrics } = this.#context
    const [now, requestedAt] = [clock.now(), clock.monotonic()]
    const reservation = this.#dispatcher.queues.reserveDeliveries(plan, now, requestedAt)
    const result = await store
      .commitEvents({
        now,
        leaseUntil: now + LEASE_MS,
        revision: plan.revision,
        newTenants: [...plan.newTenants.keys()],
        events: plan.events,
      })
      .catch((error) => {
        reservation.cancel()
        throw error
      })
    cacheInvalidator.recordRevision(result.revision, requestedAt)
    if (!result.accepted) {
      reservation.cancel()
      return false
    }
    metrics.recordCommit(plan.events.length, clock.monotonic() - requestedAt)
    for (const tenant of plan.newTenants.values()) tenant.exists = true
    for (const [{ resolve }, receipts] of plan.results) resolve(receipts)
    reservation.startDeliveries()
    return true
  }
}
