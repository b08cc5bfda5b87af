import { splitIntoChunks } from '../../lib/collections.ts'
import { type LeaseToken, MAX_ROWS_PER_STATEMENT } from '../../store/index.ts'
import type { NodeContext } from '../context.ts'
import { type ActiveLease, LEASE_MS, LEASE_RENEWAL_INTERVAL_MS, type LeaseQueue } from './active-lease.ts'

function toLeaseTokens(leases: ActiveLease[]): LeaseToken[] {
  return leases.map(({ id, lease_version }) => ({ id, lease_version }))
}

/** Tracks, renews and releases the leases of this node. */
export class LeaseManager<Queue extends LeaseQueue = LeaseQueue> {
  readonly #context: NodeContext
  readonly #leasesById = new Map<string, ActiveLease<Queue>>()
  #onEmpty: (() => void) | undefined

  constructor(context: NodeContext) {
    this.#context = context
  }

  /** Enqueues a lease. The caller has already added its usage to the queue. */
  addLease(lease: ActiveLease<Queue>): void {
    const previousLease = this.#leasesById.get(lease.id)
    // The previous lease expired and this node claimed the delivery again. Merging them avoids a second attempt.
    if (
      previousLease &&
      previousLease.lease_version + 1 === lease.lease_version &&
      previousLease.attemptCount === lease.attemptCount &&
      !previousLease.isEnding
    ) {
      previousLease.lease_version = lease.lease_version
      previousLease.leasedAt = lease.leasedAt
      lease.queue.addUsage(-1, -lease.size)
      return
    }
    this.#leasesById.set(lease.id, lease)
    lease.queue.enqueueLease(lease)
  }

  getLease(deliveryId: string): ActiveLease<Queue> | undefined {
    return this.#leasesById.get(deliveryId)
  }

  removeLease(lease: ActiveLease): void {
    lease.queue.addUsage(-1, -lease.size)
    if (this.#leasesById.get(lease.id) === lease) this.#leasesById.delete(lease.id)
    if (this.#leasesById.size === 0) this.#onEmpty?.()
  }

  /** Releases leases whose attempts never started. If the write fails, the leases expire instead. */
  async releaseLeases(leases: ActiveLease[]): Promise<void> {
    const { store, clock } = this.#context
    for (const lease of leases) lease.isEnding = true
    for (const chunk of splitIntoChunks(leases, MAX_ROWS_PER_STATEMENT)) {
      // Backdated to the time of the lease, which roughly preserves their order in the queue.
      const dueAt = clock.now() - Math.ceil(clock.monotonic() - (chunk[0] as ActiveLease).leasedAt)
      await store.releaseLeases(toLeaseTokens(chunk), dueAt).catch(() => {})
      for (const lease of chunk) {
        this.removeLease(lease)
        lease.queue.setNextDueAt(dueAt)
      }
      for (const queue of new Set(chunk.map((lease) => lease.queue))) queue.dispatchReady()
    }
  }

  /** Of the leases older than the renewal interval, releases those still queued and extends those in flight. */
  async renewLeases(): Promise<void> {
    const { store, clock, nodeId } = this.#context
    const requestedAt = clock.monotonic()
    const leasedBefore = requestedAt - LEASE_RENEWAL_INTERVAL_MS
    const listOldLeases = (): ActiveLease[] =>
      [...this.#leasesById.values()].filter(({ leasedAt }) => leasedAt < leasedBefore)
    const queues = new Set(listOldLeases().map(({ queue }) => queue))
    await this.releaseLeases([...queues].flatMap((queue) => queue.takeQueued(leasedBefore)))

    for (const chunk of splitIntoChunks(listOldLeases(), MAX_ROWS_PER_STATEMENT)) {
      const now = clock.now()
      const term = { owner: nodeId, now, until: now + LEASE_MS }
      // Endpoint locks first: a lock must not expire before the leases that were acquired under it.
      const endpointIds = new Set(
        chunk.filter(({ isExclusive }) => isExclusive).map(({ queue }) => queue.endpointRef.id),
      )
      if (endpointIds.size > 0) await store.acquireLocks([...endpointIds], term)
      const renewedIds = new Set(await store.renewLeases(toLeaseTokens(chunk), term.until))
      for (const lease of chunk) if (renewedIds.has(lease.id)) lease.leasedAt = requestedAt
    }
  }

  waitUntilEmpty(): Promise<void> {
    return new Promise((resolve) => {
      this.#onEmpty = resolve
      if (this.#leasesById.size === 0) resolve()
    })
  }
}
