import type { Engine } from '../../engine.ts'
import type { RefusalSummary } from '../../interfaces/outbox.ts'
import type { Page, TenantPageQuery } from '../../interfaces/pagination.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'

export async function listRefusals(
  { db }: Engine,
  { tenant, ...page }: TenantPageQuery,
): Promise<Page<RefusalSummary>> {
  const query = db
    .selectFrom('refusals')
    .select([
      'id',
      'tenant',
      'type',
      'occurred_at',
      'idempotency_key',
      'code',
      'reason',
      'params',
      'detail',
      'refused_at',
    ])
  return toPage(
    await paginateNewestFirst(whereEqual(query, { tenant }), 'evt', page).execute(),
    page.limit,
    getId,
  )
}
