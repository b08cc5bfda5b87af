import { KIB, MIB } from '../../lib/bytes.ts'

const TOTAL_BYTES = 48 * MIB
/** The most of `TOTAL_BYTES` that one tenant can use. Its usage beyond this counts as overflow. */
const MAX_TENANT_SHARE_BYTES = TOTAL_BYTES / 3
/** Enough for each of one tenant's 100 endpoints to hang on a 1 MiB event. */
const MAX_OVERFLOW_BYTES = 96 * MIB
/** The estimated memory of a leased delivery, excluding its payload. */
export const DELIVERY_OVERHEAD_BYTES = KIB
export const CONNECTION_OVERHEAD_BYTES = 10 * KIB

export interface MemoryUsage {
  usedBytes: number
}

/**
 * Bounds the memory of leased deliveries. A tenant may use only as much as remains free, and an endpoint only as
 * much as its tenant could still use, so hung endpoints always leave memory for the next one.
 */
export class MemoryLimiter {
  readonly #usageByTenant = new Map<string, MemoryUsage>()
  #freeBytes = TOTAL_BYTES
  #overflowBytes = 0

  /** The usage that all queues of a tenant share. */
  getTenantUsage(tenant: string): MemoryUsage {
    const usage = this.#usageByTenant.get(tenant) ?? { usedBytes: 0 }
    this.#usageByTenant.set(tenant, usage)
    return usage
  }

  /** Removes the entries of all other tenants. */
  retainTenants(tenants: Set<string>): void {
    for (const tenant of this.#usageByTenant.keys())
      if (!tenants.has(tenant)) this.#usageByTenant.delete(tenant)
  }

  /** How much more a queue may use. Failing queues cannot use the last half of `TOTAL_BYTES`. */
  getAvailableBytes(queue: MemoryUsage, tenant: MemoryUsage, isFailing: boolean): number {
    const freeBytes = isFailing ? this.#freeBytes - TOTAL_BYTES / 2 : this.#freeBytes
    return (freeBytes - tenant.usedBytes - queue.usedBytes) / 3
  }

  hasFreeMemory(): boolean {
    return this.#freeBytes > 0 && this.#overflowBytes < MAX_OVERFLOW_BYTES
  }

  /** Negative `bytes` release memory. */
  addUsage(queue: MemoryUsage, tenant: MemoryUsage, bytes: number): void {
    const sharedBytes =
      Math.min(tenant.usedBytes + bytes, MAX_TENANT_SHARE_BYTES) -
      Math.min(tenant.usedBytes, MAX_TENANT_SHARE_BYTES)
    queue.usedBytes += bytes
    tenant.usedBytes += bytes
    this.#freeBytes -= sharedBytes
    this.#overflowBytes += bytes - sharedBytes
  }
}
