import type { Attempt, DeliveryRecord, DeliveryStatus, RetryConflict } from '../../domain/delivery.ts'
import type { AuditRow, PendingDeliveryRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery, TimeRange } from './pagination.ts'

export interface RetryRequest {
  id: string
  endpoint_id: string
  event_id: string
  /**
   * Set if the caller holds the lease `lease_version` and will not start its attempt. The other leases that it
   * releases are due after `dueBy`.
   */
  unstartedLease?: { lease_version: number; dueBy: number } | undefined
}

export type RetryRejection = RetryConflict | 'endpoint_disabled' | 'not_found'

export interface PullState
  extends Pick<PendingDeliveryRow, 'id' | 'lease_version' | 'attempt_count' | 'pulled_at'> {
  status: DeliveryStatus
}

export interface DueTimeShift {
  /** How far the clock moved backward. */
  shiftMs: number
  now: number
  /** Leases are shortened to this duration and never ended, since their attempts may be in flight. */
  maxLeaseMs: number
  /** The result of the previous call, or '' for the first call. */
  afterId: string
}

export interface DeliveryQuery extends TenantPageQuery, TimeRange {
  endpoint_id?: string | undefined
  event_id?: string | undefined
  type?: string | undefined
  status?: DeliveryStatus | undefined
}

export type AttemptSummary = Omit<Attempt, 'response_body'>

export interface ListedDelivery extends DeliveryRecord {
  last_attempt: AttemptSummary | null
}

export interface DeliveryWithAttempts extends DeliveryRecord {
  /** Oldest first. */
  attempts: Attempt[]
}

export interface DeliveryStore {
  /** Moves a delivery to the front of its endpoint's queue. Returns null, or the reason for rejecting the retry. */
  retryNow(request: RetryRequest, now: number, audit?: AuditRow): Promise<RetryRejection | null>
  /** Fails one batch of the pending deliveries of a disabled or deleted endpoint. Returns their count. */
  failPendingBatch(endpointId: string): Promise<number>
  /** Returns one batch of the unacknowledged deliveries that were pulled at or before `pulledBy`. */
  listExpiredPulls(pulledBy: number): Promise<PendingDeliveryRow[]>
  /** Omits the ids that are unknown, belong to another endpoint, or were retried without ever being pulled. */
  listDeliveriesToAcknowledge(endpointId: string, deliveryIds: string[]): Promise<PullState[]>
  /** Corrects one batch of due times after a backward clock jump. Returns the next `afterId`, or null when done. */
  shiftDueTimes(shift: DueTimeShift): Promise<string | null>
}

export interface DeliveryReader {
  listDeliveries(query: DeliveryQuery): Promise<Page<ListedDelivery>>
  getDelivery(id: string): Promise<DeliveryWithAttempts | undefined>
  countFailed(endpointId: string, range: TimeRange): Promise<number>
}
