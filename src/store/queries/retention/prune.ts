import { type Expression, type SqlBool, sql } from 'kysely'
import { getIdBoundary } from '../../../domain/ids.ts'
import { LIMITS, takeWithinBytes } from '../../../domain/limits.ts'
import { KIB } from '../../../lib/bytes.ts'
import type { Engine } from '../../engine.ts'
import type { RetentionCutoffs } from '../../interfaces/retention.ts'
import { expandBatchesForEvents } from '../../lease-batches/index.ts'
import type { Tables } from '../../schema/tables.ts'
import { deleteBatch } from '../shared/delete-batch.ts'
import { getIds } from '../shared/rows.ts'

const EVENTS_PER_BATCH = 250
/** The cost of deleting a delivery and its attempts, as an equivalent payload size. */
const DELIVERY_COST_BYTES = 2 * KIB

export function pruneEvents(engine: Engine, cutoffTime: number, afterId: string): Promise<string | null> {
  return engine.transaction(async (db) => {
    const eventQuery = db
      .selectFrom('events')
      .select(['id', sql<number>`size + delivery_count * ${sql.lit(DELIVERY_COST_BYTES)}`.as('size')])
      .where('id', '>', afterId)
      .where('id', '<', getIdBoundary('evt', cutoffTime))
      .orderBy('id')
      .limit(EVENTS_PER_BATCH)
    const eventIds = getIds(
      takeWithinBytes(await engine.lock(eventQuery, 'skip').execute(), LIMITS.pageBytes),
    )
    if (eventIds.length === 0) return null
    await expandBatchesForEvents(engine, db, eventIds)

    const pendingQuery = db
      .selectFrom('pending_deliveries')
      .select(['event_id', 'id', sql<number>`1`.as('is_pending')])
    const completedQuery = db
      .selectFrom('completed_deliveries')
      .select(['event_id', 'id', sql<number>`0`.as('is_pending')])
    const deliveries = await pendingQuery
      .where('event_id', 'in', eventIds)
      .unionAll(completedQuery.where('event_id', 'in', eventIds))
      .execute()
    const cutoffId = getIdBoundary('dlv', cutoffTime)
    const retainedEventIds = new Set(
      deliveries.filter(({ is_pending, id }) => is_pending || id > cutoffId).map(({ event_id }) => event_id),
    )

    const expiredEventIds = eventIds.filter((id) => !retainedEventIds.has(id))
    if (expiredEventIds.length > 0) {
      const expiredDeliveryIds = db
        .selectFrom('completed_deliveries')
        .select('id')
        .where('event_id', 'in', expiredEventIds)
      await db.deleteFrom('attempts').where('delivery_id', 'in', expiredDeliveryIds).execute()
      await db.deleteFrom('completed_deliveries').where('event_id', 'in', expiredEventIds).execute()
      await db.deleteFrom('events').where('id', 'in', expiredEventIds).execute()
    }
    return eventIds.at(-1) ?? null
  })
}

export async function pruneRecords(
  engine: Engine,
  { cutoffTime, auditCutoffTime = 0, attemptCountCutoffs }: RetentionCutoffs,
): Promise<boolean> {
  const targets: [keyof Tables, Expression<SqlBool>][] = [
    ['notifications', sql`id < ${getIdBoundary('ntf', cutoffTime)}`],
    ['traces', sql`id < ${getIdBoundary('evt', cutoffTime)}`],
    ['audit', sql`id < ${getIdBoundary('aud', auditCutoffTime)}`],
    ['jobs', sql`finished_at < ${cutoffTime}`],
    ['api_keys', sql`expires_at < ${cutoffTime}`],
    ['node_locks', sql`expires_at < ${cutoffTime}`],
    // Orphaned by an attempt that failed after its endpoint was deleted.
    [
      'failing_endpoints',
      sql`NOT EXISTS (SELECT 1 FROM ${engine.qualifyTable('endpoints')} WHERE id = endpoint_id)`,
    ],
    ...attemptCountCutoffs.map(([width, start]): (typeof targets)[number] => [
      'attempt_counts',
      sql`width = ${width} AND start < ${start}`,
    ]),
  ]
  let hasDeletedRows = false
  for (const [tableName, isExpired] of targets)
    if (await deleteBatch(engine, tableName, isExpired)) hasDeletedRows = true
  return hasDeletedRows
}
