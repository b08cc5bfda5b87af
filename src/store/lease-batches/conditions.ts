import { type Expression, type SqlBool, sql } from 'kysely'
import { buildContainsPattern } from '../queries/shared/pagination.ts'

/** A condition on `lease_batches`. It may also match batches that hold none of the deliveries of interest. */
export type BatchCondition = Expression<SqlBool>

export function matchIdRange(firstDeliveryId: string, lastDeliveryId: string): BatchCondition {
  return sql`id <= ${lastDeliveryId} AND last_id >= ${firstDeliveryId}`
}

export function matchExpiredBy(time: number): BatchCondition {
  return sql`due_at <= ${time}`
}

export function matchEvents(sortedEventIds: string[]): BatchCondition {
  return sql`oldest_event_id <= ${sortedEventIds.at(-1) ?? ''}`
}

/** `value` is a tenant, an event type, an endpoint id or an event id. */
export function matchValue(value: string): BatchCondition {
  return sql`deliveries LIKE ${buildContainsPattern(JSON.stringify(value))} ESCAPE '!'`
}
