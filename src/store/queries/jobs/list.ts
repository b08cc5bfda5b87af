import type { Engine } from '../../engine.ts'
import type { JobQuery } from '../../interfaces/jobs.ts'
import type { Page } from '../../interfaces/pagination.ts'
import type { JobRow } from '../../schema/tables.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'

export async function listJobs(
  { db }: Engine,
  { tenant, endpoint_id, ...page }: JobQuery,
): Promise<Page<JobRow>> {
  const query = whereEqual(db.selectFrom('jobs').selectAll(), { tenant, endpoint_id })
  return toPage(await paginateNewestFirst(query, 'job', page).execute(), page.limit, getId)
}
