import { createUnavailableProblem, type RunQuery } from './bind-queries.ts'

/** Lets a store's active queries finish before its connections close, and rejects later queries. */
export class ActiveCallTracker {
  readonly #activeCalls = new Set<Promise<unknown>>()
  #closed: Promise<unknown> | undefined

  trackCalls(runQuery: RunQuery): RunQuery {
    return async (name, args) => {
      if (this.#closed) throw createUnavailableProblem('The database is closed.')
      const call = runQuery(name, args)
      this.#activeCalls.add(call)
      return call.finally(() => this.#activeCalls.delete(call))
    }
  }

  /** Idempotent: `closeConnections` is called once. */
  async close(closeConnections: () => Promise<unknown>): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#activeCalls).then(closeConnections)
    await this.#closed
  }
}
