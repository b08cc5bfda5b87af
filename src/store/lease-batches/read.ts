import { type Expression, type SqlBool, sql } from 'kysely'
import type { DeliveryRecord } from '../../domain/delivery.ts'
import { splitIntoChunks } from '../../lib/collections.ts'
import type { Database, Engine } from '../engine.ts'
import type { DeliveryQuery } from '../interfaces/deliveries.ts'
import { getDefinedEntries, toIdRange } from '../queries/shared/pagination.ts'
import { type BatchCondition, matchExpiredBy, matchIdRange, matchValue } from './conditions.ts'
import { type BatchMember, decodeMembers, filterBatched } from './members.ts'

// Call the `list` and `find` functions before reading the delivery tables (invariant 4 in index.ts).

const MEMBERS_PER_LOOKUP = 128

/** Newest first, including the members that are no longer batched. */
async function listMembers(db: Database, conditions: BatchCondition[]): Promise<BatchMember[]> {
  const batches = await db
    .selectFrom('lease_batches')
    .select(['deliveries', 'due_at'])
    .where((builder) => builder.and(conditions))
    .orderBy('id')
    .execute()
  return batches.flatMap(decodeMembers).reverse()
}

/** Returns the members that are still batched, in order. Stops after the lookup that reaches `minCount`. */
async function collectBatched(
  db: Database,
  members: BatchMember[],
  minCount = members.length,
): Promise<BatchMember[]> {
  const batched: BatchMember[] = []
  for (const chunk of splitIntoChunks(members, MEMBERS_PER_LOOKUP)) {
    if (batched.length < minCount) batched.push(...(await filterBatched(db, chunk)))
  }
  return batched
}

/** Returns the batched deliveries that can appear on the page of `query` or directly after it, newest first. */
export async function listBatchedDeliveries(db: Database, query: DeliveryQuery): Promise<DeliveryRecord[]> {
  const { status, tenant, endpoint_id, event_id, type, limit } = query
  if (status !== undefined && status !== 'pending') return []
  // Ordered by selectivity. SQL applies only the first filter.
  const filters = getDefinedEntries({ event_id, endpoint_id, tenant, event_type: type })
  const valueConditions = filters.slice(0, 1).map(([, value]) => matchValue(value))
  const { afterId = '', beforeId = '~' } = toIdRange('dlv', query)
  const members = (await listMembers(db, [matchIdRange(afterId, beforeId), ...valueConditions])).filter(
    (member) =>
      member.id > afterId &&
      member.id < beforeId &&
      filters.every(([column, value]) => member[column] === value),
  )
  // Without a status filter, the members that are no longer batched also fill the page.
  return collectBatched(db, status ? members : members.slice(0, limit + 1), limit + 1)
}

export async function findBatchedDelivery(db: Database, id: string): Promise<DeliveryRecord | undefined> {
  const members = await listMembers(db, [matchIdRange(id, id)])
  const [delivery] = await collectBatched(
    db,
    members.filter((member) => member.id === id),
  )
  return delivery
}

export async function listExpiredBatchedDeliveries(db: Database, now: number): Promise<BatchMember[]> {
  return collectBatched(db, await listMembers(db, [matchExpiredBy(now)]))
}

/** A scalar subquery. */
export function selectBatchedDeliveryCount(db: Database): Expression<unknown> {
  return db
    .selectFrom('lease_batches')
    .select(sql`CAST(coalesce(sum(remaining_count), 0) AS BIGINT)`.as('count'))
}

/** A scalar subquery: the id of the oldest batched delivery, or of an earlier one from the same commit. */
export function selectOldestBatchedDeliveryId(db: Database): Expression<unknown> {
  return db.selectFrom('lease_batches').select('id').orderBy('id').limit(1)
}

/** A condition on the outer query's `endpoint_id`: no batch lists a delivery to that endpoint. */
export function hasNoBatchedDeliveries({ qualifyTable }: Engine): Expression<SqlBool> {
  return sql`NOT EXISTS (SELECT 1 FROM ${qualifyTable('lease_batches')} WHERE deliveries LIKE '%' || endpoint_id || '%')`
}
