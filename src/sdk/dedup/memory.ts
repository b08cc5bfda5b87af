import { validatePositive } from '../verify/arguments.ts'
import type { ClaimResult, DedupStore } from './store.ts'

interface Entry {
  token?: string
  expiresAt: number
}

class BoundedExpiringMap extends Map<string, Entry> {
  private readonly maxEntries: number
  /** Reused across evictions, because a new iterator must skip every slot that earlier evictions deleted. */
  private evictionIterator: Iterator<string> | undefined

  constructor(maxEntries: number) {
    super()
    this.maxEntries = maxEntries
  }

  hasUnexpired(id: string): boolean {
    return (this.get(id)?.expiresAt ?? 0) > Date.now()
  }

  setNewest(id: string, entry: Entry): void {
    this.delete(id)
    this.set(id, entry)
    // An idle iterator retains the map's previous hash tables, so it is dropped when no eviction is needed.
    this.evictionIterator = this.size > this.maxEntries ? (this.evictionIterator ?? this.keys()) : undefined
    if (this.evictionIterator) this.delete(this.evictionIterator.next().value)
  }
}

/** An in-memory store for one process, cleared on restart. Above `maxEntries`, it evicts the oldest ids. */
export function memoryStore({ maxEntries = 100_000 }: { maxEntries?: number } = {}): DedupStore {
  validatePositive('maxEntries', maxEntries)
  // Separate maps, so that a burst of completed events never evicts an active claim.
  const claims = new BoundedExpiringMap(maxEntries)
  const completedEvents = new BoundedExpiringMap(maxEntries)

  return {
    async claim(id, token, ttlMs): Promise<ClaimResult> {
      if (completedEvents.hasUnexpired(id)) return 'done'
      if (claims.hasUnexpired(id)) return 'busy'
      claims.setNewest(id, { token, expiresAt: Date.now() + ttlMs })
      return 'claimed'
    },
    async complete(id, ttlMs): Promise<void> {
      claims.delete(id)
      completedEvents.setNewest(id, { expiresAt: Date.now() + ttlMs })
    },
    async release(id, token): Promise<void> {
      if (claims.get(id)?.token === token) claims.delete(id)
    },
  }
}
