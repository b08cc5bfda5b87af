import type { Attempt } from '../domain/delivery.ts'
import type { EndpointRef } from '../domain/endpoint.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { HOUR, MINUTE, SECOND } from '../lib/clock.ts'
import { splitIntoChunks } from '../lib/collections.ts'
import type { AttemptCountRow, Store } from '../store/index.ts'
import type { Metrics } from './metrics.ts'

const MAX_ROWS_PER_INSERT = 500
/** Bounds the cost of a flush. The other endpoints are flushed by later runs, oldest first. */
const MAX_ENDPOINTS_PER_FLUSH = 500

function mergeRow(rows: Map<string, AttemptCountRow>, row: AttemptCountRow): void {
  const key = `${row.width} ${row.start} ${row.endpoint_id}`
  const sum = rows.get(key) ?? { ...row, succeeded: 0, failed: 0, duration_ms: 0 }
  sum.succeeded += row.succeeded
  sum.failed += row.failed
  sum.duration_ms += row.duration_ms
  rows.set(key, sum)
}

/** Counts attempts for `GET /v1/stats`. The counts are buffered, so a crash can lose the last few seconds of them. */
export class AttemptStatsBuffer {
  readonly #store: Store
  readonly #metrics: Metrics
  readonly #minuteRowsByEndpoint = new Map<string, AttemptCountRow[]>()

  constructor(store: Store, metrics: Metrics) {
    this.#store = store
    this.#metrics = metrics
  }

  countAttempt({ id, tenant }: EndpointRef, attempt: Attempt): void {
    this.#metrics.recordAttempt(attempt)
    const { started_at, duration_ms, error } = attempt
    const start = started_at - (started_at % MINUTE)
    const minuteRows = this.#minuteRowsByEndpoint.get(id) ?? []
    if (minuteRows.length === 0) this.#minuteRowsByEndpoint.set(id, minuteRows)
    let row = minuteRows.at(-1)
    if (row?.start !== start) {
      row = { endpoint_id: id, tenant, width: MINUTE, start, succeeded: 0, failed: 0, duration_ms: 0 }
      minuteRows.push(row)
    }
    if (error === null) row.succeeded++
    else row.failed++
    row.duration_ms += duration_ms
  }

  createFlushTask(): PeriodicTask {
    return {
      name: 'store attempt counts',
      intervalMs: SECOND,
      run: () => this.flushCounts(MAX_ENDPOINTS_PER_FLUSH),
    }
  }

  /** Adds each count to its minute and its hour, for its endpoint and for the total of all endpoints. */
  async flushCounts(maxEndpoints = Number.POSITIVE_INFINITY): Promise<void> {
    const rows = new Map<string, AttemptCountRow>()
    for (const [id, minuteRows] of [...this.#minuteRowsByEndpoint].slice(0, maxEndpoints)) {
      this.#minuteRowsByEndpoint.delete(id)
      for (const minuteRow of minuteRows) {
        const hourRow = { ...minuteRow, width: HOUR, start: minuteRow.start - (minuteRow.start % HOUR) }
        for (const row of [minuteRow, hourRow]) {
          mergeRow(rows, row)
          mergeRow(rows, { ...row, endpoint_id: '', tenant: '' })
        }
      }
    }
    for (const chunk of splitIntoChunks([...rows.values()], MAX_ROWS_PER_INSERT))
      await this.#store.addAttemptCounts(chunk)
  }
}
