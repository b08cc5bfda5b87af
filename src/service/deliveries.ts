import { assertTenantAccess, resolveTenantFilter } from '../domain/access.ts'
import type { AttemptError, AttemptErrorReason } from '../domain/attempt-errors.ts'
import type { DeliveryRecord, DeliveryStatus } from '../domain/delivery.ts'
import { EventPayload } from '../domain/event-payload.ts'
import { Problem } from '../domain/problem.ts'
import { formatTime } from '../lib/time-format.ts'
import type { AttemptSummary } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { assertIdFormat, formatCreatedAt } from './ids.ts'
import {
  type List,
  type PageInput,
  parsePageQuery,
  parseTimeRange,
  type RangeInput,
  toList,
} from './pagination.ts'
import type { CallContext } from './service.ts'

interface AttemptView {
  number: number
  started_at: string
  duration_ms: number
  status_code: number | null
  error: AttemptError | null
  error_reason: AttemptErrorReason | null
  error_detail: string | null
}

interface DeliveryView {
  id: string
  tenant: string
  event_id: string
  event_type: string
  endpoint_id: string
  status: DeliveryStatus
  attempt_count: number
  next_attempt_at: string | null
  last_attempt: AttemptView | null
  created_at: string
}

interface DeliveryDetail extends DeliveryView {
  body: string
  attempts: (AttemptView & { response_body: string | null })[]
}

interface DeliveryFilters extends PageInput, RangeInput {
  tenant?: string
  endpoint_id?: string
  event_id?: string
  type?: string
  status?: DeliveryStatus
}

function toAttemptView({
  number,
  started_at,
  duration_ms,
  status_code,
  error,
  error_reason,
  error_detail,
}: AttemptSummary): AttemptView {
  return {
    number,
    started_at: formatTime(started_at),
    duration_ms,
    status_code,
    error,
    error_reason,
    error_detail,
  }
}

function toDeliveryView(
  delivery: DeliveryRecord,
  lastAttempt: AttemptSummary | null | undefined,
  now: number,
): DeliveryView {
  const { id, tenant, event_id, event_type, endpoint_id, status, attempt_count, leased, due_at } = delivery
  return {
    id,
    tenant,
    event_id,
    event_type,
    endpoint_id,
    status,
    attempt_count,
    // For a leased delivery, `due_at` is the lease expiry and the attempt is in progress.
    next_attempt_at: formatTime(leased ? now : due_at),
    last_attempt: lastAttempt ? toAttemptView(lastAttempt) : null,
    created_at: formatCreatedAt(delivery),
  }
}

export async function listDeliveries(
  { service, caller }: CallContext,
  query: DeliveryFilters,
): Promise<List<DeliveryView>> {
  const tenant = resolveTenantFilter(caller, query.tenant)
  const page = await service.store.reader.listDeliveries({
    ...query,
    tenant,
    ...parseTimeRange(query),
    ...parsePageQuery(query, 'dlv'),
  })
  const now = service.clock.now()
  return toList(page, (row) => toDeliveryView(row, row.last_attempt, now))
}

export async function getDelivery({ service, caller }: CallContext, id: string): Promise<DeliveryDetail> {
  const { store, endpointCache, clock } = service
  const delivery = assertTenantAccess(
    caller,
    await store.reader.getDelivery(assertIdFormat(id, 'dlv', 'delivery')),
    'delivery',
  )
  const [event, tenants] = await Promise.all([
    store.reader.getEvent(delivery.event_id),
    endpointCache.getTenants([delivery.tenant]),
  ])
  if (!event) throw new Problem('resource_not_found', { resource: 'delivery' })
  const endpoint = tenants.get(delivery.tenant)?.endpointsById.get(delivery.endpoint_id)
  return {
    ...toDeliveryView(delivery, delivery.attempts.at(-1), clock.now()),
    body: new EventPayload(event).getBody(endpoint?.settings.envelope ?? true).toString(),
    attempts: delivery.attempts.map((attempt) => ({
      ...toAttemptView(attempt),
      response_body: attempt.response_body,
    })),
  }
}

export async function retryDelivery(call: CallContext, id: string): Promise<DeliveryView> {
  const { store, clock, dispatcher } = call.service
  const storedDelivery = await store.reader.getDelivery(assertIdFormat(id, 'dlv', 'delivery'))
  const { attempts, ...delivery } = assertTenantAccess(call.caller, storedDelivery, 'delivery')
  const now = clock.now()
  const rejection = await dispatcher.retryNow(
    delivery,
    now,
    createAuditEntry(call, 'delivery.retried', delivery),
  )
  if (rejection === 'not_found') throw new Problem('resource_not_found', { resource: 'delivery' })
  if (rejection) {
    const reason =
      rejection === 'endpoint_disabled' && !(await store.getEndpoint(delivery.endpoint_id))
        ? 'endpoint_deleted'
        : rejection
    throw new Problem(reason)
  }
  call.service.workNotifier.notifyEndpoint({ id: delivery.endpoint_id, tenant: delivery.tenant })
  return toDeliveryView(
    { ...delivery, status: 'pending', attempt_count: 0, due_at: now },
    attempts.at(-1),
    now,
  )
}
