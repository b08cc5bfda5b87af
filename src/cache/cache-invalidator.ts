import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { type Clock, SECOND } from '../lib/clock.ts'
import type { CacheScope, Store } from '../store/index.ts'

/** With several nodes, the caches may be used for this long after the revision was last read. */
const MAX_STALENESS_MS = SECOND

/**
 * Invalidates this node's caches. Each change to an endpoint, a key or an event type increments one revision
 * counter in the database, and records the scope that it changed.
 */
export class CacheInvalidator {
  /** Every change up to this revision has been applied. */
  revision: number | null = null
  readonly #store: Store
  readonly #clock: Clock
  readonly #listeners: ((scope: CacheScope) => void)[] = []
  #verifiedAt = Number.NEGATIVE_INFINITY
  #pendingSync: Promise<void> | undefined

  constructor(store: Store, clock: Clock) {
    this.#store = store
    this.#clock = clock
  }

  onInvalidate(listener: (scope: CacheScope) => void): void {
    this.#listeners.push(listener)
  }

  /** Applies every change that was committed before this call. */
  async syncChanges(): Promise<void> {
    const requestedAt = this.#clock.monotonic()
    const { revision, scopes } = await this.#store.listChangesSince(this.revision)
    for (const scope of scopes) this.#invalidateScope(scope)
    this.revision = Math.max(this.revision ?? 0, revision)
    this.recordRevision(this.revision, requestedAt)
  }

  /** Records that the database had `revision` at `readAt`, on the monotonic clock. */
  recordRevision(revision: number, readAt: number): void {
    if (revision === this.revision) this.#verifiedAt = Math.max(this.#verifiedAt, readAt)
  }

  /** Invalidates `scope` when `write` settles. A write that rejects may still have been committed. */
  invalidateAfter<Result>(scope: CacheScope, write: Promise<Result>): Promise<Result> {
    return write.finally(() => this.#invalidateScope(scope))
  }

  /** Whether the caches may be used without reading the database first. */
  isFresh(): boolean {
    return this.#store.cluster === null || this.#clock.monotonic() - this.#verifiedAt < MAX_STALENESS_MS
  }

  async ensureFresh(): Promise<void> {
    if (this.isFresh()) return
    this.#pendingSync ??= this.syncChanges().finally(() => {
      this.#pendingSync = undefined
    })
    await this.#pendingSync
  }

  createSyncTask(): PeriodicTask {
    const intervalMs = this.#store.cluster ? MAX_STALENESS_MS / 4 : SECOND
    return { name: 'synchronize caches', intervalMs, run: () => this.syncChanges() }
  }

  #invalidateScope(scope: CacheScope): void {
    for (const listener of this.#listeners) listener(scope)
  }
}
