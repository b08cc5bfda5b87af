import { sql } from 'kysely'
import type { Engine } from '../../engine.ts'
import type { AttemptCountQuery, AttemptCountSum } from '../../interfaces/stats.ts'
import type { AttemptCountRow } from '../../schema/tables.ts'
import { whereEqual } from '../shared/pagination.ts'

export async function sumAttemptCounts(
  { db }: Engine,
  { tenant = '', endpoint_id, width, starts }: AttemptCountQuery,
): Promise<AttemptCountSum[]> {
  if (starts.length === 0) return []
  const sumColumn = <Column extends keyof AttemptCountRow>(column: Column) =>
    sql<number>`CAST(sum(${sql.ref(column)}) AS BIGINT)`.as(column)
  const query = db
    .selectFrom('attempt_counts')
    .select(['start', sumColumn('succeeded'), sumColumn('failed'), sumColumn('duration_ms')])
  return whereEqual(query, { tenant, endpoint_id })
    .where('width', '=', width)
    .where('start', 'in', starts)
    .groupBy('start')
    .execute()
}
