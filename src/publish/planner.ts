import type { TenantEntry } from '../cache/endpoint-cache.ts'
import { createSchemaCache, type GetValidator } from '../cache/schema-cache.ts'
import type { NodeContext } from '../delivery/context.ts'
import type { PlannedEvents } from '../delivery/queue/queue-registry.ts'
import type { Receipt } from '../domain/event.ts'
import { createLazyParser } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { Problem } from '../domain/problem.ts'
import { formatTime } from '../lib/time-format.ts'
import type { NewEvent } from '../store/index.ts'
import { assertDeliveryLimit } from './delivery-limit.ts'
import { assertNoKeyConflict, type EventsByKey, getScopedKey, loadEventsByKey } from './idempotency.ts'
import { getFieldPath, type PublishRequest } from './publish-request.ts'
import { findSchemaViolations } from './schema-validation.ts'

/** What one group commit will insert. */
export interface Plan extends PlannedEvents {
  /** The cache revision that the plan used; null if the caches were synchronized after the requests arrived. */
  revision: number | null
  newTenants: Map<string, TenantEntry>
  /** The accepted requests, each with its result. */
  results: [PublishRequest, Receipt[]][]
}

function assertNoTenantErasing(request: PublishRequest, tenants: Map<string, TenantEntry>): void {
  const index = request.events.findIndex(({ tenant }) => tenants.get(tenant)?.isErasing)
  if (index >= 0) throw new Problem('tenant_erasing', { field: getFieldPath(request, index, 'tenant') })
}

/** Turns publish requests into events and deliveries: schema validation, idempotency and endpoint matching. */
export class Planner {
  readonly #context: NodeContext
  readonly #loadSchemas: () => Promise<GetValidator>

  constructor(context: NodeContext) {
    this.#context = context
    this.#loadSchemas = createSchemaCache(context.store, context.cacheInvalidator)
  }

  /** Assumes that the caches are current and that every idempotency key is new. The commit verifies both. */
  planFromCache(requests: PublishRequest[]): Promise<Plan> {
    return this.#buildPlan(requests, this.#context.cacheInvalidator.revision, new Map())
  }

  /** Synchronizes the caches and looks up the idempotency keys. Only such a plan rejects a request. */
  async planFromDatabase(requests: PublishRequest[]): Promise<Plan> {
    const { cacheInvalidator, store } = this.#context
    await cacheInvalidator.syncChanges()
    return this.#buildPlan(requests, null, await loadEventsByKey(store, requests))
  }

  async #buildPlan(
    requests: PublishRequest[],
    revision: number | null,
    eventsByKey: EventsByKey,
  ): Promise<Plan> {
    const plan: Plan = { revision, newTenants: new Map(), events: [], endpoints: [], results: [] }
    const isFromCache = revision !== null
    const tenantIds = new Set<string>()
    for (const { events } of requests) for (const { tenant } of events) tenantIds.add(tenant)
    const isNewEvent = (event: TenantEvent): boolean => !eventsByKey.has(getScopedKey(event) ?? '')
    const violations = findSchemaViolations(requests, await this.#loadSchemas(), isNewEvent)
    // The cached schema may be stale, or the event may repeat one that was accepted under an earlier schema.
    if (violations.size > 0 && isFromCache) return this.planFromDatabase(requests)
    const tenants = await this.#context.endpointCache.getTenants(tenantIds)
    const now = this.#context.clock.now()
    const acceptedAt = formatTime(now)
    const isAnyTenantErasing = [...tenants.values()].some(({ isErasing }) => isErasing)

    for (const request of requests) {
      try {
        if (isAnyTenantErasing) assertNoTenantErasing(request, tenants)
        assertNoKeyConflict(request, eventsByKey)
        if (violations.has(request)) throw violations.get(request)
        assertDeliveryLimit(request.events, tenants, isNewEvent)
      } catch (error) {
        // The first event with this key in the group may itself conflict with a stored event.
        if (isFromCache) return this.planFromDatabase(requests)
        request.reject(error)
        continue
      }
      const receipts = request.events.map((draft) => {
        const key = getScopedKey(draft)
        let event = key === null ? undefined : eventsByKey.get(key)
        if (!event) {
          event = this.#addEvent(plan, draft, tenants.get(draft.tenant) as TenantEntry, now, acceptedAt)
          if (key !== null) eventsByKey.set(key, event)
        }
        return { id: event.id, deliveries: event.delivery_count }
      })
      plan.results.push([request, receipts])
    }
    return plan
  }

  #addEvent(plan: Plan, draft: TenantEvent, tenant: TenantEntry, now: number, acceptedAt: string): NewEvent {
    const { ids } = this.#context
    const event: NewEvent = {
      id: draft.id ?? ids.generateId('evt', now),
      tenant: draft.tenant,
      type: draft.type,
      timestamp: draft.timestamp ?? acceptedAt,
      idempotency_key: draft.idempotency_key,
      delivery_count: 0,
      size: draft.size,
      data: draft.data,
      deliveries: [],
    }
    const getData = createLazyParser(draft.data)
    for (const { endpoint, matchesEvent } of tenant.subscribers) {
      if (!matchesEvent(draft.type, getData)) continue
      event.deliveries.push({
        id: ids.generateId('dlv', now),
        endpoint_id: endpoint.id,
        leased: false,
        ordered: endpoint.settings.ordered,
      })
      plan.endpoints.push(endpoint)
    }
    event.delivery_count = event.deliveries.length
    if (!tenant.exists) plan.newTenants.set(draft.tenant, tenant)
    plan.events.push(event)
    return event
  }
}
