import type { Kysely, RawBuilder, SelectQueryBuilder } from 'kysely'
import type { Attempt, DeliveryIdentity } from '../domain/delivery.ts'
import type { EventRecord } from '../domain/event.ts'
import type { Tables } from './schema/tables.ts'

export type Database = Kysely<Tables>

export interface NewDelivery {
  id: string
  endpoint_id: string
  /** Leased to this node by the commit, so that its attempt needs no claim. */
  leased: boolean
  ordered: boolean
}

export interface NewEvent extends Omit<EventRecord, 'data'> {
  data: Buffer
  deliveries: NewDelivery[]
}

export interface BatchedAttempt extends DeliveryIdentity {
  /** The lease batch that holds it. Pass it to `completeOnFastPath` at most once, even if that call fails. */
  batchId: string | null
}

export type SuccessfulAttempt = BatchedAttempt &
  Omit<Attempt, 'delivery_id' | 'error' | 'error_reason' | 'error_detail'>

/** A group of publishes, stored in one transaction. */
export interface EventCommit {
  now: number
  leaseUntil: number
  /** The cache revision at which the events were matched to endpoints; null skips the check. */
  revision: number | null
  newTenants: string[]
  events: NewEvent[]
}

/** A group of finished attempts, stored in one transaction. */
export interface FastPathOutcomes {
  /** When the leases of `batchedFailures` expire. */
  leaseUntil: number
  successes: SuccessfulAttempt[]
  /** These get rows in `pending_deliveries`, which `applyOutcomes` then updates. */
  batchedFailures: BatchedAttempt[]
  /** The endpoints of `successes`, which are no longer failing. */
  succeededEndpoints: string[]
}

export interface CommitResult {
  revision: number
  /** False, with no event stored, if the revision has changed or an idempotency key is taken. */
  accepted: boolean
}

export interface DueQuery {
  endpointId: string
  limit: number
}

export interface DueRow {
  id: string
  endpoint_id: string
  size: number
  due_at: number
}

/** What differs between databases. All other SQL is in queries/, written once. */
export interface Engine {
  db: Database
  /** A qualified table name for raw SQL, to which the query builder adds no schema. */
  qualifyTable(name: keyof Tables): RawBuilder<unknown>
  /** A column in lower case, including accented letters. */
  toLowerCase(column: string): RawBuilder<unknown>
  commitEvents(commit: EventCommit): Promise<CommitResult>
  /** Returns the ids of the successes whose lease version is not current. They need `applyOutcomes`. */
  completeOnFastPath(outcomes: FastPathOutcomes): Promise<string[]>
  /** Runs in a transaction that may write. */
  transaction<Result>(runBody: (db: Database) => Promise<Result>): Promise<Result>
  /** Locks the selected rows until the transaction ends; `skip` omits those that are already locked. */
  lock<Query extends SelectQueryBuilder<Tables, never, unknown>>(query: Query, onLocked?: 'skip'): Query
  /** Each endpoint's earliest pending rows that are not pulled, due or not, in order of `due_at`. */
  listEarliestPending(db: Database, queries: DueQuery[]): Promise<DueRow[]>
}
