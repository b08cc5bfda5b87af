import type { AuditRow, TenantRow } from '../schema/tables.ts'
import type { Page, PageQuery } from './pagination.ts'

export type TenantChanges = Partial<Pick<TenantRow, 'name' | 'contacts'>>

export interface TenantQuery extends PageQuery {
  /** A case-insensitive substring of the id or the name. */
  search?: string | undefined
}

/** A tenant is created by its first use. */
export interface TenantStore {
  getTenant(id: string): Promise<TenantRow | undefined>
  updateTenant(id: string, changes: TenantChanges, now: number, audit?: AuditRow): Promise<TenantRow>
  /**
   * Deletes the tenant's keys, endpoints and unsent notifications, and schedules the deletion of its history by
   * `eraseTenantBatch`. Returns false if the tenant does not exist.
   */
  beginErasure(tenant: string, audit?: AuditRow): Promise<boolean>
  /** Returns the ids of the tenants for which `eraseTenantBatch` has work. */
  listDueErasures(now: number): Promise<string[]>
  /** Deletes one batch of the tenant's history. Returns false when none is left; the id can then be reused. */
  eraseTenantBatch(tenant: string, now: number, hasOutbox: boolean): Promise<boolean>
}

export interface TenantReader {
  listTenants(query: TenantQuery): Promise<Page<TenantRow>>
}
