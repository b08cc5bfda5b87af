import { sql } from 'kysely'
import { OPERATOR_TENANT } from '../../../domain/event.ts'
import type { Engine } from '../../engine.ts'
import type { Overview } from '../../interfaces/stats.ts'
import { selectBatchedDeliveryCount, selectOldestBatchedDeliveryId } from '../../lease-batches/index.ts'
import { getOldestDueTimes } from '../deliveries/backlogs.ts'

export async function getOverview(engine: Engine, now: number): Promise<Overview> {
  const { db } = engine
  const rowCount = sql<number>`count(*)`.as('count')
  const endpointCount = db.selectFrom('endpoints').select(rowCount)
  const failingCount = endpointCount.innerJoin(
    'failing_endpoints',
    'failing_endpoints.endpoint_id',
    'endpoints.id',
  )
  const pendingRowCount = db.selectFrom('pending_deliveries').select(rowCount)
  const oldestRowId = db.selectFrom('pending_deliveries').select('id').orderBy('id').limit(1)
  const oldestIds = sql`SELECT ${oldestRowId} AS id UNION ALL SELECT ${selectOldestBatchedDeliveryId(db)}`
  const totals = await db
    .selectNoFrom([
      db.selectFrom('tenants').select(rowCount).where('id', '!=', OPERATOR_TENANT).as('tenants'),
      endpointCount.as('endpoints'),
      failingCount.where('disabled_reason', 'is', null).as('failing_endpoints'),
      endpointCount.where('disabled_reason', 'is not', null).as('disabled_endpoints'),
      sql<number>`${pendingRowCount} + ${selectBatchedDeliveryCount(db)}`.as('pending'),
      sql<string | null>`(SELECT min(id) FROM (${oldestIds}) AS oldest_ids)`.as('oldest_pending'),
    ])
    .$castTo<Omit<Overview, 'oldest_due_at'>>()
    .executeTakeFirstOrThrow()
  const dueTimes = [...(await getOldestDueTimes(engine, now)).values()]
  return {
    ...totals,
    oldest_due_at: dueTimes.length > 0 ? dueTimes.reduce((min, dueAt) => Math.min(min, dueAt)) : null,
  }
}
