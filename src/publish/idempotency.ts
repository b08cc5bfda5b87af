import type { EventRecord } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { Problem } from '../domain/problem.ts'
import { groupBy } from '../lib/collections.ts'
import type { Store } from '../store/index.ts'
import { getFieldPath, type PublishRequest } from './publish-request.ts'

/** `data` is null if it was not loaded, because its size differs from that of the data being published. */
type KeyOwner = Pick<EventRecord, 'id' | 'type' | 'delivery_count'> & { data: Buffer | null }

/** The event that first used each key, by `getScopedKey`. */
export type EventsByKey = Map<string, KeyOwner>

/** Idempotency keys are unique within a tenant. Null if the event has no key. */
export function getScopedKey({
  tenant,
  idempotency_key,
}: Pick<EventRecord, 'tenant' | 'idempotency_key'>): string | null {
  return idempotency_key === null ? null : `${tenant}\n${idempotency_key}`
}

/** Loads the stored events whose keys `requests` reuse. */
export async function loadEventsByKey(store: Store, requests: PublishRequest[]): Promise<EventsByKey> {
  const eventsByKey: EventsByKey = new Map()
  const keyedEvents = requests
    .flatMap(({ events }) => events)
    .filter(({ idempotency_key }) => idempotency_key !== null)
  for (const [tenant, events] of groupBy(keyedEvents, (event) => event.tenant)) {
    const lookups = events.map(({ idempotency_key, size }) => ({ key: idempotency_key as string, size }))
    for (const event of await store.findEventsByKeys(tenant, lookups))
      eventsByKey.set(getScopedKey(event) as string, {
        ...event,
        data: event.data === null ? null : Buffer.from(event.data),
      })
  }
  return eventsByKey
}

/** Throws if an event of `request` reuses a key with another type or other data. */
export function assertNoKeyConflict(request: PublishRequest, eventsByKey: EventsByKey): void {
  let eventsInRequest: Map<string, TenantEvent> | undefined
  for (const [index, event] of request.events.entries()) {
    const key = getScopedKey(event)
    if (key === null) continue
    eventsInRequest ??= new Map()
    const firstEvent = eventsByKey.get(key) ?? eventsInRequest.get(key)
    if (!firstEvent) eventsInRequest.set(key, event)
    else if (firstEvent.type !== event.type || !firstEvent.data?.equals(event.data)) {
      const params = { field: getFieldPath(request, index, 'idempotency_key') }
      throw firstEvent.type === event.type
        ? new Problem('idempotency_data_mismatch', params)
        : new Problem('idempotency_type_mismatch', params)
    }
  }
}
