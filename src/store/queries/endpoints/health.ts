import type { SelectQueryBuilder } from 'kysely'
import type { Database } from '../../engine.ts'
import type { EndpointWithHealth } from '../../interfaces/endpoints.ts'
import type { Tables } from '../../schema/tables.ts'

export function selectEndpointsWithHealth(
  db: Database,
): SelectQueryBuilder<Tables, 'endpoints', EndpointWithHealth> {
  return db
    .selectFrom('endpoints')
    .selectAll()
    .select(({ selectFrom }) =>
      selectFrom('failing_endpoints')
        .select('since')
        .whereRef('endpoint_id', '=', 'endpoints.id')
        .as('failing_since'),
    )
}
