import type { AuditRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery, TimeRange } from './pagination.ts'

export interface AuditQuery extends TenantPageQuery, TimeRange {
  target?: string | undefined
}

/** There is no audit writer: a method that takes `audit` stores that entry in the transaction of its change. */
export interface AuditReader {
  listAudit(query: AuditQuery): Promise<Page<AuditRow>>
}
