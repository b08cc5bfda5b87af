/** A unit of cache invalidation. */
export type CacheScope = 'api_keys' | 'encryption_key' | 'event_types' | `tenant:${string}`

export interface CacheChanges {
  /** The latest revision. */
  revision: number
  scopes: CacheScope[]
}

/** The owner and the duration of a lease or a lock. */
export interface LeaseTerm {
  /** A node id. */
  owner: string
  now: number
  until: number
}

/** Cache invalidation and named locks, for nodes that share a database. */
export interface CoordinationStore {
  /** Returns the scopes that changed after `knownRevision`, or no scopes if it is null. */
  listChangesSince(knownRevision: number | null): Promise<CacheChanges>
  /** Acquires or extends locks. Returns the names of those that `term.owner` now holds. */
  acquireLocks(names: string[], term: LeaseTerm): Promise<string[]>
  releaseLocks(owner: string): Promise<void>
}
