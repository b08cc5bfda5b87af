import { hash, randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { NodeContext } from '../delivery/context.ts'
import type { Caller } from '../domain/access.ts'
import { Problem } from '../domain/problem.ts'
import type { KeyRow } from '../store/index.ts'

const KEY_PREFIXES = { api_key: 'lacre_key_', portal_link: 'lacre_link_' }
const STORED_KEY_PATTERN = /^lacre_(key|link)_[\da-f]{48}$/

export interface BearerKey {
  key: string
  keyHash: string
}

/** A generated key has 192 random bits, so a fast unsalted hash is sufficient. */
export function hashKey(key: string): string {
  return hash('sha256', key)
}

export function generateKey(kind: KeyRow['kind']): string {
  return KEY_PREFIXES[kind] + randomBytes(24).toString('hex')
}

/** An admin that has no row in the database. `id` names it in the audit trail. */
export function createBuiltInAdmin(id: string): Caller {
  return { id, role: 'admin', tenant: null, locale: null, expires_at: null }
}

/** Resolves a key to its caller. The cache is cleared whenever a key is deleted on any node. */
export class Authenticator {
  readonly #context: NodeContext
  readonly #builtInCallers = new Map<string, Caller>()
  #callerCache = new LRUCache<string, Caller>({ max: 10_000 })
  #invalidationCount = 0

  constructor(context: NodeContext) {
    this.#context = context
    context.cacheInvalidator.onInvalidate((scope) => {
      if (scope !== 'api_keys') return
      this.#invalidationCount++
      this.#callerCache.clear()
    })
  }

  /** Registers an admin key for the lifetime of this process. `name` identifies it in the audit trail. */
  addBuiltInKey(key: string, name: string): void {
    this.#builtInCallers.set(hashKey(key), createBuiltInAdmin(name))
  }

  /** Returns synchronously for a cached key, which is the hot path. */
  authenticateKey({ key, keyHash }: BearerKey): Caller | Promise<Caller> {
    // A node that was paused or partitioned may have missed revocations, so a stale cache is bypassed.
    const cachedCaller = this.#context.cacheInvalidator.isFresh() ? this.#callerCache.get(keyHash) : undefined
    const caller = this.#builtInCallers.get(keyHash) ?? cachedCaller
    return caller ? this.#assertNotExpired(caller) : this.#loadCaller(key, keyHash)
  }

  async #loadCaller(key: string, keyHash: string): Promise<Caller> {
    const invalidationCount = this.#invalidationCount
    const row = STORED_KEY_PATTERN.test(key) ? await this.#context.store.getKeyByHash(keyHash) : undefined
    if (!row) throw new Problem('invalid_key')
    const { id, role, tenant, locale, expires_at } = row
    const caller = { id, role, tenant, locale, expires_at }
    if (invalidationCount === this.#invalidationCount) this.#callerCache.set(keyHash, caller)
    return this.#assertNotExpired(caller)
  }

  #assertNotExpired(caller: Caller): Caller {
    if (caller.expires_at === null || caller.expires_at > this.#context.clock.now()) return caller
    throw new Problem('link_expired')
  }
}
