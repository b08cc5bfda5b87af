import type { Receipt } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'

/** The events of one call, which are accepted all or none. */
export interface PublishRequest {
  events: TenantEvent[]
  /** Whether errors name an event by its index in `events`. */
  isBatch: boolean
  resolve(receipts: Receipt[]): void
  reject(error: unknown): void
}

/** The path of a field of the event at `index`, as an error shows it. */
export function getFieldPath({ isBatch }: PublishRequest, index: number, field: string): string {
  return isBatch ? `events[${index}].${field}` : field
}
