import type { TenantEntry } from '../cache/endpoint-cache.ts'
import { createLazyParser } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { LIMITS } from '../domain/limits.ts'
import { Problem } from '../domain/problem.ts'

/** Throws if the new events among `events` would create more deliveries than one request may. */
export function assertDeliveryLimit(
  events: TenantEvent[],
  tenants: Map<string, TenantEntry>,
  isNewEvent: (event: TenantEvent) => boolean,
): void {
  const limit = LIMITS.deliveriesPerRequest
  const getSubscribers = ({ tenant }: TenantEvent): TenantEntry['subscribers'] =>
    (tenants.get(tenant) as TenantEntry).subscribers
  // Matching is repeated by the planner, so it runs here only if the limit is within reach.
  if (events.reduce((sum, event) => sum + getSubscribers(event).length, 0) <= limit) return
  let deliveryCount = 0
  for (const event of events.filter(isNewEvent)) {
    const getData = createLazyParser(event.data)
    for (const { matchesEvent } of getSubscribers(event))
      if (matchesEvent(event.type, getData)) deliveryCount++
    if (deliveryCount > limit) throw new Problem('too_many_deliveries', { limit })
  }
}
