import type { Locale, Role } from '../../domain/access.ts'
import type { Attempt, DeliveryRecord } from '../../domain/delivery.ts'
import type { DisabledReason } from '../../domain/endpoint.ts'
import type { EventRecord } from '../../domain/event.ts'
import type { ProblemCode } from '../../domain/problem-codes.ts'
import type { ProblemReason } from '../../domain/problem-reasons.ts'

// Times are milliseconds since the Unix epoch. A row's id encodes its creation time.

export interface TenantRow {
  id: string
  name: string | null
  /** JSON. */
  contacts: string
  created_at: number
  erasing: 0 | 1
}

export interface EndpointRow {
  id: string
  tenant: string
  disabled_reason: DisabledReason | null
  version: number
  updated_at: number
  /** JSON. */
  settings: string
  /** The credentials, encrypted. */
  encrypted_credentials: string
}

/** Exists only while an endpoint's last attempt was a failure. */
export interface FailingEndpointRow {
  endpoint_id: string
  since: number
  notified: 0 | 1
}

/** Exists from the start of an outage until the retries that waited for its end have been made due. */
export interface EndpointOutageRow {
  endpoint_id: string
  /** When the next batch of retries is made due. Null until the outage ends. */
  next_step_at: number | null
  /** The cursor: pending deliveries up to this id have been processed. */
  last_delivery_id: string
  /** The number of retries that were made due, which sets the size of the next batch. */
  advanced_count: number
}

/** The deliveries that one commit leased, until each has a row of its own. See lease-batches/index.ts. */
export interface LeaseBatchRow {
  /** The id of the first delivery. */
  id: string
  /** The id of the last delivery. */
  last_id: string
  oldest_event_id: string
  /** When the leases expire. */
  due_at: number
  /** The number of deliveries that have no row yet. */
  remaining_count: number
  /** JSON. */
  deliveries: string
}

export interface PendingDeliveryRow extends Omit<DeliveryRecord, 'status' | 'due_at'> {
  due_at: number
  /** The position in an ordered endpoint's queue. Rows with 0 are ordered by id. */
  position: number
  /** When a receiver pulled the delivery; null unless that pull is awaiting acknowledgement. */
  pulled_at: number | null
  /** The original `due_at` of a retry that was made due early, after an outage. Null once its attempt is stored. */
  scheduled_at?: number | null
  /** The time of a manual retry, which overrides a pause. Null once its attempt is stored. */
  retried_at?: number | null
}

export interface CompletedDeliveryRow extends Omit<DeliveryRecord, 'status' | 'leased' | 'due_at'> {
  status: 'succeeded' | 'failed'
  /** This and the next three columns hold the successful attempt, if it took the fast path. */
  started_at?: number | null
  duration_ms?: number | null
  status_code?: number | null
  response_body?: string | null
}

export const NOTIFICATION_TYPES = ['endpoint.failing', 'endpoint.disabled'] as const

export interface NotificationRow {
  id: string
  tenant: string
  type: (typeof NOTIFICATION_TYPES)[number]
  endpoint_id: string
  endpoint_url: string | null
  disabled_reason: DisabledReason | null
  read_at: number | null
}

/** A notification queued for one recipient. `payload` is self-contained. The row is deleted once it is sent. */
export interface NotificationMessageRow extends Pick<NotificationRow, 'id' | 'tenant' | 'type'> {
  channel: 'webhook' | 'email'
  /** An email address, or the operator's tenant. */
  recipient: string
  locale: Locale | null
  /** JSON. */
  payload: string
  attempt_count: number
  due_at: number
}

export interface KeyRow {
  id: string
  hash: string
  kind: 'api_key' | 'portal_link'
  role: Role
  tenant: string | null
  description: string | null
  locale: Locale | null
  expires_at: number | null
}

export interface EventTypeRow {
  name: string
  description: string | null
  /** JSON. */
  schema: string | null
  /** JSON. */
  example: string | null
  updated_at: number
}

export const JOB_STATUSES = ['running', 'done', 'cancelled'] as const

export interface JobRow {
  id: string
  tenant: string
  endpoint_id: string
  kind: 'recover' | 'replay'
  status: (typeof JOB_STATUSES)[number]
  since: number
  until: number
  only_missing: 0 | 1
  /** The id of the last processed delivery or event. */
  cursor: string
  total: number
  processed: number
  queued: number
  finished_at: number | null
}

export interface AttemptCountRow {
  /** Empty, like `tenant`, in the rows that hold the totals of all endpoints. */
  endpoint_id: string
  tenant: string
  /** The duration of the time bucket. */
  width: number
  /** The start of the time bucket. */
  start: number
  succeeded: number
  failed: number
  duration_ms: number
}

export interface AuditRow {
  id: string
  tenant: string | null
  /** The id of a key or a portal link, or the name of a caller that has none. */
  actor: string
  actor_role: Role
  action: string
  target: string
  /** JSON: the names of the submitted fields, never their values. */
  fields: string
}

/** The span that published an event. Stored only while an OpenTelemetry SDK is loaded. */
export interface TraceRow {
  /** The event id. */
  id: string
  /** JSON. */
  parent: string
}

export interface OutboxEvent
  extends Pick<EventRecord, 'id' | 'tenant' | 'type' | 'idempotency_key' | 'data'> {
  occurred_at: number
}

export interface OutboxRow extends OutboxEvent {
  position: number
}

/** An outbox event that failed a validation that can run only after the application's commit. */
export interface RefusalRow extends OutboxEvent {
  code: ProblemCode
  /** Null in rows stored by schema version 1. */
  reason: ProblemReason | null
  /** JSON. */
  params: string | null
  detail: string
  refused_at: number
}

export interface Tables {
  meta: { name: string; value: string }
  cache_revisions: { scope: string; revision: number }
  node_locks: { name: string; owner: string; expires_at: number }
  tenants: TenantRow
  endpoints: EndpointRow
  failing_endpoints: FailingEndpointRow
  endpoint_outages: EndpointOutageRow
  /** The pauses that receivers requested. */
  endpoint_pauses: { endpoint_id: string; url: string | null; paused_until: number }
  events: EventRecord
  lease_batches: LeaseBatchRow
  pending_deliveries: PendingDeliveryRow
  completed_deliveries: CompletedDeliveryRow
  attempts: Attempt
  notifications: NotificationRow
  notification_messages: NotificationMessageRow
  api_keys: KeyRow
  event_types: EventTypeRow
  jobs: JobRow
  attempt_counts: AttemptCountRow
  audit: AuditRow
  traces: TraceRow
  /** The tenants that are being erased, and when the next pass is due. */
  erasures: { tenant: string; due_at: number }
  /** On PostgreSQL only. */
  outbox: OutboxRow
  refusals: RefusalRow
}
