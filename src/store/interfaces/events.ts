import type { EventRecord } from '../../domain/event.ts'
import type { CommitResult, EventCommit } from '../engine.ts'
import type { TraceRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery, TimeRange } from './pagination.ts'

/** An idempotency key, and the size of the `data` that is being published under it. */
export interface KeyLookup {
  key: string
  size: number
}

export interface KeyedEvent extends Omit<EventRecord, 'data' | 'timestamp'> {
  /** Null if `size` differs from that of every lookup of the event's key. */
  data: string | null
}

export interface EventQuery extends TenantPageQuery, TimeRange {
  type?: string | undefined
}

export interface EventStore {
  /** Stores events with their deliveries and new tenants, atomically. */
  commitEvents(commit: EventCommit): Promise<CommitResult>
  /** Loads `data` only where the sizes match, so the result is never larger than the events being published. */
  findEventsByKeys(tenant: string, lookups: KeyLookup[]): Promise<KeyedEvent[]>
  /** An event that already has a trace keeps it. */
  addTraces(rows: TraceRow[]): Promise<void>
  listTraces(eventIds: string[]): Promise<TraceRow[]>
}

export interface EventReader {
  /** A page has fewer than `limit` rows if their payloads would exceed `LIMITS.pageBytes`. */
  listEvents(query: EventQuery): Promise<Page<EventRecord>>
  getEvent(id: string): Promise<EventRecord | undefined>
  countEvents(tenant: string, range: TimeRange): Promise<number>
}
