import type { Engine } from '../../engine.ts'
import type { EndpointQuery, EndpointWithHealth } from '../../interfaces/endpoints.ts'
import type { Page } from '../../interfaces/pagination.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'
import { selectEndpointsWithHealth } from './health.ts'

export async function listEndpoints(
  { db }: Engine,
  { tenant, health, ...page }: EndpointQuery,
): Promise<Page<EndpointWithHealth>> {
  let query = whereEqual(selectEndpointsWithHealth(db), { tenant })
  if (health) query = query.where('disabled_reason', health === 'disabled' ? 'is not' : 'is', null)
  if (health === 'failing')
    query = query.where('id', 'in', db.selectFrom('failing_endpoints').select('endpoint_id'))
  return toPage(await paginateNewestFirst(query, 'whe', page).execute(), page.limit, getId)
}
