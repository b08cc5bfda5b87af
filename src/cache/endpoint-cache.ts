import { LRUCache } from 'lru-cache'
import type { Endpoint, EndpointRef } from '../domain/endpoint.ts'
import { compileMatcher, type Matcher } from '../domain/matching.ts'
import type { CredentialCipher } from '../lib/cipher.ts'
import { groupBy, splitIntoChunks } from '../lib/collections.ts'
import { fromEndpointRow, type Store } from '../store/index.ts'
import type { CacheInvalidator } from './cache-invalidator.ts'

/** Tenants and endpoints together. */
const MAX_CACHED_ITEMS = 50_000
const MAX_TENANTS_PER_QUERY = 200
const TENANT_SCOPE_PREFIX = 'tenant:'

export interface TenantEntry {
  exists: boolean
  isErasing: boolean
  /** The enabled endpoints. */
  subscribers: { endpoint: Endpoint; matchesEvent: Matcher }[]
  endpointsById: Map<string, Endpoint>
}

/** Caches the decrypted endpoints of each tenant. */
export class EndpointCache {
  readonly #store: Store
  readonly #cipher: CredentialCipher
  readonly #invalidator: CacheInvalidator
  readonly #tenants = new LRUCache<string, TenantEntry>({
    maxSize: MAX_CACHED_ITEMS,
    sizeCalculation: ({ endpointsById }) => Math.min(endpointsById.size + 1, MAX_CACHED_ITEMS),
  })
  readonly #pendingLoads = new Map<string, Promise<Map<string, TenantEntry>>>()

  constructor(store: Store, cipher: CredentialCipher, invalidator: CacheInvalidator) {
    this.#store = store
    this.#cipher = cipher
    this.#invalidator = invalidator
    invalidator.onInvalidate((scope) => {
      if (!scope.startsWith(TENANT_SCOPE_PREFIX)) return
      const tenant = scope.slice(TENANT_SCOPE_PREFIX.length)
      this.#tenants.delete(tenant)
      this.#pendingLoads.delete(tenant)
    })
  }

  /** Null if the endpoint was deleted. Undefined if it is not cached or may be stale: call `refreshTenant`. */
  getCachedEndpoint({ id, tenant }: EndpointRef): Endpoint | null | undefined {
    const entry = this.#invalidator.isFresh() ? this.#tenants.get(tenant) : undefined
    return entry && (entry.endpointsById.get(id) ?? null)
  }

  /** The number of enabled endpoints of `tenant`; 1 if it is not cached. */
  estimateFanOut(tenant: string): number {
    return this.#tenants.peek(tenant)?.subscribers.length ?? 1
  }

  async refreshTenant(tenant: string): Promise<void> {
    await this.#invalidator.ensureFresh()
    await this.getTenants([tenant])
  }

  /** Loads the tenants that are not cached. */
  async getTenants(tenantIds: Iterable<string>): Promise<Map<string, TenantEntry>> {
    const entries = new Map<string, TenantEntry>()
    const missingIds: string[] = []
    for (const id of tenantIds) {
      const entry = this.#tenants.get(id)
      if (entry) entries.set(id, entry)
      else missingIds.push(id)
    }
    if (missingIds.length === 0) return entries

    const idsToLoad = missingIds.filter((id) => !this.#pendingLoads.has(id))
    for (const chunk of splitIntoChunks(idsToLoad, MAX_TENANTS_PER_QUERY)) this.#startLoad(chunk)
    await Promise.all(
      missingIds.map(async (id) =>
        entries.set(id, (await this.#pendingLoads.get(id))?.get(id) as TenantEntry),
      ),
    )
    return entries
  }

  #startLoad(tenantIds: string[]): void {
    const load = this.#readTenants(tenantIds)
    for (const id of tenantIds) this.#pendingLoads.set(id, load)
    // A tenant that was invalidated during the load may have been read before its change, so it is not cached.
    const takeValidIds = (): string[] =>
      tenantIds.filter((id) => this.#pendingLoads.get(id) === load && this.#pendingLoads.delete(id))
    load.then((entries) => {
      for (const id of takeValidIds()) this.#tenants.set(id, entries.get(id))
    }, takeValidIds)
  }

  async #readTenants(tenantIds: string[]): Promise<Map<string, TenantEntry>> {
    const { existing, erasing, endpoints: rows } = await this.#store.loadTenantEndpoints(tenantIds)
    const endpointsByTenant = groupBy(
      rows.map((row) => fromEndpointRow(row, this.#cipher)),
      ({ tenant }) => tenant,
    )
    const buildEntry = (id: string, endpoints = endpointsByTenant.get(id) ?? []): TenantEntry => ({
      exists: existing.includes(id),
      isErasing: erasing.includes(id),
      subscribers: endpoints
        .filter(({ disabled_reason }) => disabled_reason === null)
        .map((endpoint) => ({ endpoint, matchesEvent: compileMatcher(endpoint.settings) })),
      endpointsById: new Map(endpoints.map((endpoint) => [endpoint.id, endpoint])),
    })
    return new Map(tenantIds.map((id) => [id, buildEntry(id)]))
  }
}
