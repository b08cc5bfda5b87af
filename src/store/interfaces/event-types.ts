import type { AuditRow, EventTypeRow } from '../schema/tables.ts'
import type { Page, PageQuery } from './pagination.ts'

export interface EventSchema {
  name: string
  /** JSON. */
  schema: string
}

export interface EventTypeStore {
  /** Creates or replaces the event type. */
  putEventType(eventType: EventTypeRow, audit?: AuditRow): Promise<void>
  /** Returns false if the event type does not exist. */
  deleteEventType(name: string, audit?: AuditRow): Promise<boolean>
  getEventType(name: string): Promise<EventTypeRow | undefined>
  /** Omits the event types that have no schema. */
  listEventSchemas(): Promise<EventSchema[]>
}

export interface EventTypeReader {
  /** Ordered by name. */
  listEventTypes(query: PageQuery): Promise<Page<EventTypeRow>>
}
