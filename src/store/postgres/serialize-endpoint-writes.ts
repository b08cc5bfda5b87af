import { Problem } from '../../domain/problem.ts'
import type { RunQuery } from '../bind-queries.ts'
import type { Store } from '../store.ts'

/** Any tenant can send these in bursts, and each takes the row lock of the revision counter. */
const ENDPOINT_WRITES: readonly string[] = [
  'createEndpoint',
  'updateEndpoint',
  'deleteEndpoint',
] satisfies (keyof Store)[]

/** Queues endpoint writes in this process, so that they do not wait for that lock on connections that publishes need. */
export function serializeEndpointWrites(runQuery: RunQuery): RunQuery {
  let lastWrite: Promise<unknown> | undefined
  return (name, args) => {
    if (!ENDPOINT_WRITES.includes(name)) return runQuery(name, args)
    const runWrite = (): Promise<unknown> => runQuery(name, args)
    // If the database is unavailable, the queued writes fail at once instead of each waiting for a timeout.
    const handleFailure = (error: unknown): Promise<unknown> =>
      error instanceof Problem && error.reason === 'database_unavailable' ? Promise.reject(error) : runWrite()
    const write = lastWrite?.then(runWrite, handleFailure) ?? runWrite()
    lastWrite = write
    return write.finally(() => {
      if (lastWrite === write) lastWrite = undefined
    })
  }
}
