import type { ServerResponse } from 'node:http'
import { Problem } from '../domain/problem.ts'
import { KIB, MIB } from '../lib/bytes.ts'
import { SECOND } from '../lib/clock.ts'
import { onResponseEnd } from './response-end.ts'

/** A smaller body bypasses the limiter, so that large bodies cannot delay ordinary publishing. */
export const LARGE_BODY_THRESHOLD_BYTES = 32 * KIB
const CAPACITY_BYTES = 20 * MIB
/** A tenant that has acquired this many bytes waits for its own requests to end. */
const MAX_BYTES_PER_TENANT = 2 * MIB
const ACQUIRE_TIMEOUT_MS = 5 * SECOND

interface Waiter {
  tenant: string | null
  byteCount: number
  onAcquired(): void
}

/** A FIFO semaphore that counts bytes. It skips the waiters of a tenant that is at `MAX_BYTES_PER_TENANT`. */
class ByteSemaphore {
  #availableBytes = CAPACITY_BYTES
  readonly #waiters = new Set<Waiter>()
  readonly #acquiredBytesByTenant = new Map<string, number>()

  acquire(tenant: string | null, byteCount: number, response: ServerResponse): Promise<void> {
    return new Promise((resolve, reject) => {
      let acquiredBytes = 0
      const releaseOrCancel = (): void => {
        clearTimeout(timer)
        this.#addUsage(tenant, -acquiredBytes)
        acquiredBytes = 0
        if (this.#waiters.delete(waiter)) reject(new Problem('request_buffer_full'))
        this.#wakeWaiters()
      }
      const waiter = {
        tenant,
        byteCount,
        onAcquired: (): void => {
          clearTimeout(timer)
          acquiredBytes = byteCount
          resolve()
        },
      }
      const timer = setTimeout(releaseOrCancel, ACQUIRE_TIMEOUT_MS)
      this.#waiters.add(waiter)
      onResponseEnd(response, releaseOrCancel)
      this.#wakeWaiters()
    })
  }

  /** A negative `deltaBytes` releases capacity. */
  #addUsage(tenant: string | null, deltaBytes: number): void {
    this.#availableBytes -= deltaBytes
    if (tenant === null) return
    const tenantBytes = (this.#acquiredBytesByTenant.get(tenant) ?? 0) + deltaBytes
    if (tenantBytes === 0) this.#acquiredBytesByTenant.delete(tenant)
    else this.#acquiredBytesByTenant.set(tenant, tenantBytes)
  }

  #wakeWaiters(): void {
    for (const waiter of this.#waiters) {
      const { tenant, byteCount } = waiter
      if (tenant !== null && (this.#acquiredBytesByTenant.get(tenant) ?? 0) >= MAX_BYTES_PER_TENANT) continue
      if (byteCount > this.#availableBytes) return
      this.#waiters.delete(waiter)
      this.#addUsage(tenant, byteCount)
      waiter.onAcquired()
    }
  }
}

/**
 * Bounds the memory used by large request bodies. A body that waits for capacity stays unread in its socket.
 * Keys that are bound to a tenant use a separate semaphore, so that their stalled uploads never block the operator.
 */
export class RequestBodyLimiter {
  readonly #operatorSemaphore = new ByteSemaphore()
  readonly #tenantSemaphore = new ByteSemaphore()

  /** Resolves when a body of `byteCount` bytes may be read. The capacity is released when `response` ends. */
  acquire(tenant: string | null, byteCount: number, response: ServerResponse): Promise<void> {
    const semaphore = tenant === null ? this.#operatorSemaphore : this.#tenantSemaphore
    return semaphore.acquire(tenant, byteCount, response)
  }
}
