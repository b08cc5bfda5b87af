import type { AuditRow, KeyRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery } from './pagination.ts'

/** API keys and portal links. */
export interface KeyStore {
  createKey(key: KeyRow, now: number, audit?: AuditRow): Promise<void>
  /** Stores `key` and returns true only if no admin key exists, even when several nodes call it concurrently. */
  createFirstAdminKey(key: KeyRow): Promise<boolean>
  getKeyByHash(hash: string): Promise<KeyRow | undefined>
  /** Returns false if no key matches `kind`, `id` and, if it is defined, `tenant`. */
  deleteKey(kind: KeyRow['kind'], id: string, tenant?: string, audit?: AuditRow): Promise<boolean>
}

export interface KeyReader {
  listKeys(kind: KeyRow['kind'], query: TenantPageQuery): Promise<Page<KeyRow>>
}
