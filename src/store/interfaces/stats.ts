import type { AttemptCountRow } from '../schema/tables.ts'

export interface Overview {
  tenants: number
  endpoints: number
  failing_endpoints: number
  disabled_endpoints: number
  pending: number
  /** The id of the oldest pending delivery, or of one from the same commit. */
  oldest_pending: string | null
  /** The earliest due time among the deliveries that are due. */
  oldest_due_at: number | null
}

/** A due delivery of a `healthy` endpoint is delayed by Lacre. In any other state, it is delayed by its receiver. */
export type EndpointState = 'healthy' | 'failing' | 'limited' | 'pull'

export interface AttemptCountQuery {
  /** If undefined, the sums cover all tenants. */
  tenant?: string | undefined
  /** Requires `tenant`. */
  endpoint_id?: string | undefined
  /** The width of the time buckets. */
  width: number
  /** The start times of the buckets. */
  starts: number[]
}

export type AttemptCountSum = Pick<AttemptCountRow, 'start' | 'succeeded' | 'failed' | 'duration_ms'>

export interface StatsStore {
  /** Adds each row to the stored counts of its bucket. */
  addAttemptCounts(rows: AttemptCountRow[]): Promise<void>
}

export interface StatsReader {
  getOverview(now: number): Promise<Overview>
  /** Returns the milliseconds since the oldest due delivery became due, by the state of its endpoint. */
  getOldestDueAges(now: number): Promise<Record<EndpointState, number>>
  /** Omits the buckets that have no attempts. */
  sumAttemptCounts(query: AttemptCountQuery): Promise<AttemptCountSum[]>
}
