import { setTimeout as delay } from 'node:timers/promises'
import type { Endpoint } from '../domain/endpoint.ts'
import { Problem } from '../domain/problem.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { SECOND } from '../lib/clock.ts'
import type { AuditRow, RetryRequest, Store } from '../store/index.ts'
import { BatchCompleter } from './completion/batch-completer.ts'
import type { AttemptReport } from './completion/outcome.ts'
import { PendingDeliveryFailer } from './completion/pending-delivery-failer.ts'
import type { NodeContext } from './context.ts'
import { type ActiveLease, LEASE_MS, LEASE_RENEWAL_INTERVAL_MS } from './leases/active-lease.ts'
import { LeaseManager } from './leases/lease-manager.ts'
import { AttemptScheduler } from './limits/attempt-scheduler.ts'
import { BatchLimiter } from './limits/batch-limiter.ts'
import { MemoryLimiter } from './limits/memory-limiter.ts'
import { Claimer } from './queue/claimer.ts'
import type { EndpointQueue, QueueHost } from './queue/endpoint-queue.ts'
import { QueueRegistry } from './queue/queue-registry.ts'

/** A node whose commit, claim or poll has made no progress for this long is not ready. */
export const STALL_TIMEOUT_MS = 15 * SECOND
/** At shutdown, how long results may wait for an unavailable database after the last attempt has ended. */
const COMPLETION_GRACE_MS = 5 * SECOND
const CLUSTER_POLL_INTERVAL_MS = SECOND / 2
/** A single node already knows of all its deliveries, so its poll is only a fallback. */
const SINGLE_NODE_POLL_INTERVAL_MS = 5 * SECOND

/** Connects the endpoint queues, the claimer, the lease manager and the completer of a node. */
export class Dispatcher implements QueueHost {
  readonly context: NodeContext
  readonly memoryLimiter = new MemoryLimiter()
  readonly scheduler = new AttemptScheduler()
  readonly batchLimiter: BatchLimiter
  readonly queues: QueueRegistry
  readonly pendingFailer: PendingDeliveryFailer
  isStopping = false
  readonly #leases: LeaseManager<EndpointQueue>
  readonly #completer: BatchCompleter
  readonly #claimer: Claimer
  #polledAt: number

  constructor(context: NodeContext) {
    this.context = context
    this.batchLimiter = new BatchLimiter(this.scheduler, context.clock)
    this.#leases = new LeaseManager(context)
    this.queues = new QueueRegistry(this, this.#leases)
    this.pendingFailer = new PendingDeliveryFailer(context)
    this.#claimer = new Claimer(context, this.#leases)
    this.#completer = new BatchCompleter(context, this.#leases)
    this.#polledAt = context.clock.monotonic()
    context.workNotifier.onAnyEndpoint((endpoint) => this.queues.handleNotification(endpoint))
  }

  createPollTask(): PeriodicTask {
    const { store, clock } = this.context
    const intervalMs = store.cluster ? CLUSTER_POLL_INTERVAL_MS : SINGLE_NODE_POLL_INTERVAL_MS
    return {
      name: 'poll for due deliveries',
      intervalMs,
      run: async () => {
        // Pauses first, so that a node that has just started claims nothing for a paused endpoint.
        for (const pause of await store.listPauses(clock.now())) this.queues.applyPause(pause)
        for (const backlog of await store.listBacklogsDueBy(clock.now() + intervalMs))
          this.queues.wakeEndpoint(backlog, backlog.due_at)
        this.#polledAt = clock.monotonic()
      },
    }
  }

  createLeaseRenewalTask(): PeriodicTask {
    return {
      name: 'renew leases',
      intervalMs: LEASE_RENEWAL_INTERVAL_MS,
      run: () => this.#leases.renewLeases().then(() => this.queues.removeIdleQueues()),
    }
  }

  /** Throws a 503 `Problem` if deliveries are not making progress. */
  assertReady(): void {
    const { clock, settings } = this.context
    const { runner, errorState, bufferedCount } = this.#completer
    if (this.isStopping) throw new Problem('shutting_down')
    if (runner.getRunDurationMs() > STALL_TIMEOUT_MS) throw new Problem('commit_stalled')
    // The completer retries on its own, which clears this state.
    if (errorState.isFailing) throw new Problem('attempt_write_failed', { count: bufferedCount })
    const pollAgeMs = settings.isDeliveryEnabled ? clock.monotonic() - this.#polledAt : 0
    if (Math.max(pollAgeMs, this.#claimer.runner.getRunDurationMs()) > STALL_TIMEOUT_MS)
      throw new Problem('dispatcher_stalled')
  }

  /**
   * Starts no more attempts, releases the queued leases, and resolves when the attempts in flight are recorded.
   * `lastCommit` settles when no further commit can lease a delivery.
   */
  async stop(lastCommit: Promise<void>): Promise<void> {
    this.isStopping = true
    await Promise.all([lastCommit, this.#claimer.stop()])
    const queues = this.queues.listQueues()
    for (const queue of queues) queue.cancelTimer()
    await this.#leases.releaseLeases(queues.flatMap((queue) => queue.takeQueued()))

    await this.context.executor.waitUntilIdle()
    const graceTimer = new AbortController()
    await Promise.race([
      this.#leases.waitUntilEmpty(),
      delay(COMPLETION_GRACE_MS, undefined, graceTimer).catch(() => {}),
    ])
    graceTimer.abort()
    await this.#completer.stop()
  }

  /** Retries a delivery manually. One that is queued on this node is leased, but its attempt is not in flight. */
  async retryNow(delivery: RetryRequest, now: number, audit: AuditRow): ReturnType<Store['retryNow']> {
    const lease = this.#leases.getLease(delivery.id)
    // Releases the whole queue, so that this delivery is claimed first.
    const queued = lease?.queue.hasQueued(lease) ? lease.queue.takeQueued() : []
    const unstartedLease =
      lease && queued.length > 0 ? { lease_version: lease.lease_version, dueBy: now - LEASE_MS } : undefined
    try {
      return await this.context.store.retryNow({ ...delivery, unstartedLease }, now, audit)
    } finally {
      await this.#leases.releaseLeases(queued)
    }
  }

  requestClaim(queue: EndpointQueue): void {
    this.#claimer.addQueue(queue)
  }

  completeAttempt(lease: ActiveLease, endpoint: Endpoint, report: AttemptReport): void {
    this.#completer.addAttempt(lease, endpoint, report)
  }

  releaseLeases(leases: ActiveLease[]): void {
    void this.#leases.releaseLeases(leases)
  }

  failPendingDeliveries(endpointId: string): void {
    void this.pendingFailer.tryFailPending(endpointId)
  }
}
