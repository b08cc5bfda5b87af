import type { DisabledReason, EndpointRef } from '../../domain/endpoint.ts'
import type { AuditRow, EndpointRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery } from './pagination.ts'

export interface EndpointWithHealth extends EndpointRow {
  /** Null unless the endpoint is failing. */
  failing_since: number | null
}

export interface TenantEndpoints {
  /** The ids of the requested tenants that exist. */
  existing: string[]
  /** The subset of `existing` that is being erased. */
  erasing: string[]
  endpoints: EndpointRow[]
}

export interface DisableRequest {
  endpoint: EndpointRef
  reason: Exclude<DisabledReason, 'manual'>
  /** The endpoint is disabled only if it has been failing since this time or earlier. */
  failingBy: number
  notificationId: string
  now: number
}

export interface EndpointQuery extends TenantPageQuery {
  health?: 'failing' | 'disabled' | undefined
}

/** A write whose credentials are encrypted with a replaced key throws the problem `encryption_key_changed`. */
export interface EndpointStore {
  /** Returns false if the tenant already has `maxEndpoints`. */
  createEndpoint(endpoint: EndpointRow, maxEndpoints: number, audit?: AuditRow): Promise<boolean>
  getEndpoint(id: string): Promise<EndpointWithHealth | undefined>
  loadTenantEndpoints(tenantIds: string[]): Promise<TenantEndpoints>
  /** Returns false, and changes nothing, unless the stored version is `endpoint.version - 1`. */
  updateEndpoint(endpoint: EndpointRow, clearsFailing: boolean, audit?: AuditRow): Promise<boolean>
  /** Cancels the endpoint's jobs and keeps its deliveries. */
  deleteEndpoint(endpoint: EndpointRef, now: number, audit?: AuditRow): Promise<void>
  clearFailing(endpointId: string): Promise<void>
  /** Disables a failing endpoint and notifies its tenant. Of several concurrent calls, at most one returns true. */
  disableEndpoint(request: DisableRequest): Promise<boolean>
  /** Returns the enabled endpoints that have been failing since `failingBy` or earlier, and have no pending delivery. */
  listIdleFailingEndpoints(failingBy: number): Promise<EndpointRow[]>
  /** Throws `encryption_key_changed` unless `keyCheck` belongs to the key that the credentials are encrypted with. */
  assertEncryptionKey(keyCheckValue: string): Promise<void>
  /** Re-encrypts the credentials of all endpoints, atomically. Returns the number of endpoints. */
  reencryptCredentials(oldKey: string, newKey: string, audit?: AuditRow): Promise<number>
}

export interface EndpointReader {
  listEndpoints(query: EndpointQuery): Promise<Page<EndpointWithHealth>>
}
