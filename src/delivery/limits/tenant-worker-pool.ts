import type { EndpointRef } from '../../domain/endpoint.ts'

interface PoolLimits {
  total: number
  perTenant: number
}

/** Runs a background job for each added endpoint, with bounded concurrency, round-robin by tenant. */
export class TenantWorkerPool {
  readonly #limits: PoolLimits
  readonly #runJob: (endpoint: EndpointRef) => Promise<void>
  readonly #unfinishedIds = new Set<string>()
  readonly #waitingByTenant = new Map<string, EndpointRef[]>()
  readonly #running = new Set<EndpointRef>()

  /** `runJob` must not reject. */
  constructor(limits: PoolLimits, runJob: (endpoint: EndpointRef) => Promise<void>) {
    this.#limits = limits
    this.#runJob = runJob
  }

  /** Does nothing if the endpoint's job is waiting or running. */
  addEndpoint(endpoint: EndpointRef): void {
    if (this.#unfinishedIds.has(endpoint.id)) return
    this.#unfinishedIds.add(endpoint.id)
    const waiting = this.#waitingByTenant.get(endpoint.tenant) ?? []
    waiting.push(endpoint)
    this.#waitingByTenant.set(endpoint.tenant, waiting)
    this.#startJobs()
  }

  #startJobs(): void {
    for (const [tenant, waiting] of this.#waitingByTenant) {
      if (this.#running.size >= this.#limits.total) return
      const runningCount = [...this.#running].filter((endpoint) => endpoint.tenant === tenant).length
      if (runningCount >= this.#limits.perTenant) continue
      const endpoint = waiting.shift() as EndpointRef
      // Moves the tenant to the end of the map, which this loop then revisits.
      this.#waitingByTenant.delete(tenant)
      if (waiting.length > 0) this.#waitingByTenant.set(tenant, waiting)
      this.#running.add(endpoint)
      void this.#runJob(endpoint).then(() => {
        this.#running.delete(endpoint)
        this.#unfinishedIds.delete(endpoint.id)
        this.#startJobs()
      })
    }
  }
}
