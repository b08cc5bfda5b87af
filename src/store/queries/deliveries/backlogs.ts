import { sql } from 'kysely'
import type { Engine } from '../../engine.ts'
import type { Backlog } from '../../interfaces/leases.ts'
import { listExpiredBatchedDeliveries } from '../../lease-batches/index.ts'

/** A loose index scan: it skips from one endpoint to the next, so its cost grows with endpoints and not with rows. */
export async function selectBacklogs({ db, qualifyTable }: Engine, dueBy: number): Promise<Backlog[]> {
  const pendingTable = qualifyTable('pending_deliveries')
  const selectFirst = (column: string, comparison: string) =>
    sql`(SELECT ${sql.ref(column)} FROM ${pendingTable} WHERE endpoint_id ${sql.raw(comparison)} ORDER BY endpoint_id, due_at LIMIT 1)`
  const { rows } = await sql<Backlog>`
    WITH RECURSIVE endpoint_ids (current_id) AS (
      SELECT ${selectFirst('endpoint_id', "> ''")}
      UNION ALL
      SELECT ${selectFirst('endpoint_id', '> current_id')} FROM endpoint_ids WHERE current_id IS NOT NULL
    )
    SELECT current_id AS id, ${selectFirst('tenant', '= current_id')} AS tenant,
      ${selectFirst('due_at', '= current_id')} AS due_at
    FROM endpoint_ids WHERE ${selectFirst('due_at', '= current_id')} <= ${dueBy}
  `.execute(db)
  return rows
}

/** Maps each endpoint that has a delivery due by `now` to its earliest due time. Read-only. */
export async function getOldestDueTimes(engine: Engine, now: number): Promise<Map<string, number>> {
  const expiredDeliveries = await listExpiredBatchedDeliveries(engine.db, now)
  const dueTimes = new Map((await selectBacklogs(engine, now)).map(({ id, due_at }) => [id, due_at]))
  for (const { endpoint_id, due_at } of expiredDeliveries)
    dueTimes.set(endpoint_id, Math.min(dueTimes.get(endpoint_id) ?? due_at, due_at))
  return dueTimes
}
