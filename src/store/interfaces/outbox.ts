import type { AuditRow, OutboxEvent, OutboxRow, RefusalRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery } from './pagination.ts'

export type RefusalDetails = Omit<RefusalRow, keyof OutboxEvent>

export type RefusalSummary = Omit<RefusalRow, 'data'>

export interface OutboxStats {
  /** The age of the first event in the outbox; 0 if the outbox is empty. */
  oldestAgeMs: number
  refusalCount: number
}

/** The methods that use the `outbox` table require `capabilities.outbox`. Without it, there are no refusals. */
export interface OutboxStore {
  /** Stores the limit that the SQL function `lacre.publish` applies to `data`. */
  saveMaxDataSize(maxBytes: number): Promise<void>
  /** Returns the first rows by position: at most `limit`, and about `LIMITS.pageBytes` of data. */
  readOutbox(limit: number): Promise<OutboxRow[]>
  /** Call only after the events of these rows are stored. */
  deleteOutboxRows(positions: number[]): Promise<void>
  /** Returns false if another node has already published or moved the row. */
  moveToRefusals(position: number, details: RefusalDetails): Promise<boolean>
  getRefusal(id: string): Promise<RefusalRow | undefined>
  deleteRefusal(id: string, audit: AuditRow): Promise<void>
}

export interface OutboxReader {
  listRefusals(query: TenantPageQuery): Promise<Page<RefusalSummary>>
  getOutboxStats(now: number): Promise<OutboxStats>
}
