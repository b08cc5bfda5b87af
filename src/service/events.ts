import {
  assertTenantAccess,
  assertTenantNotReserved,
  type Caller,
  resolveTargetTenant,
  resolveTenantFilter,
} from '../domain/access.ts'
import type { EventRecord, Receipt } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { type EventDraft, validateBatchLength } from '../domain/event-input.ts'
import { LIMITS } from '../domain/limits.ts'
import { Problem } from '../domain/problem.ts'
import { RawJson } from '../lib/raw-json.ts'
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

interface EventView {
  id: string
  tenant: string
  type: string
  timestamp: string
  idempotency_key: string | null
  deliveries: number
  created_at: string
  data: RawJson
}

function assignTenant(caller: Caller, draft: EventDraft, path: string): TenantEvent {
  assertTenantNotReserved(draft.tenant, path)
  draft.tenant = resolveTargetTenant(caller, draft.tenant)
  return draft as TenantEvent
}

export async function publishEvent({ service, caller }: CallContext, draft: EventDraft): Promise<Receipt> {
  return (await service.publisher.publishEvents([assignTenant(caller, draft, '')], false))[0] as Receipt
}

/** Publishes all of `items` or none. `createDraft` validates one item, and prefixes the invalid field with `path`. */
export async function publishBatch<Item>(
  { service, caller }: CallContext,
  items: readonly Item[],
  createDraft: (item: Item, path: string, maxDataBytes: number) => EventDraft,
): Promise<Receipt[]> {
  if (!Array.isArray(items))
    throw items === undefined
      ? new Problem('required', { field: 'events' })
      : new Problem('wrong_type', { field: 'events', types: ['array'] })
  if (items.length === 0) throw new Problem('empty', { field: 'events' })
  validateBatchLength(items.length)
  let totalBytes = 0
  const events = items.map((item, index) => {
    const path = `events[${index}].`
    const draft = createDraft(item, path, service.settings.maxDataSize)
    totalBytes += draft.size
    if (totalBytes > LIMITS.batchBytes)
      throw new Problem('batch_too_large', { field: 'events', limit: LIMITS.batchBytes })
    return assignTenant(caller, draft, path)
  })
  return service.publisher.publishEvents(events, true)
}

function toEventView(event: EventRecord): EventView {
  const { id, tenant, type, timestamp, idempotency_key, delivery_count: deliveries } = event
  return {
    id,
    tenant,
    type,
    timestamp,
    idempotency_key,
    deliveries,
    created_at: formatCreatedAt(event),
    data: new RawJson(event.data),
  }
}

export async function listEvents(
  { service, caller }: CallContext,
  query: PageInput & RangeInput & { tenant?: string; type?: string },
): Promise<List<EventView>> {
  const filters = {
    type: query.type,
    tenant: resolveTenantFilter(caller, query.tenant),
    ...parseTimeRange(query),
  }
  return toList(
    await service.store.reader.listEvents({ ...filters, ...parsePageQuery(query, 'evt') }),
    toEventView,
  )
}

export async function getEvent(
  { service, caller }: CallContext,
  id: string,
): Promise<EventView & { data_text: string }> {
  const event = assertTenantAccess(
    caller,
    await service.store.reader.getEvent(assertIdFormat(id, 'evt', 'event')),
    'event',
  )
  return { ...toEventView(event), data_text: event.data }
}
