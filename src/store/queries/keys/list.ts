import type { Engine } from '../../engine.ts'
import type { Page, TenantPageQuery } from '../../interfaces/pagination.ts'
import type { KeyRow } from '../../schema/tables.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'

export async function listKeys(
  { db }: Engine,
  kind: KeyRow['kind'],
  { tenant, ...page }: TenantPageQuery,
): Promise<Page<KeyRow>> {
  const query = whereEqual(db.selectFrom('api_keys').selectAll(), { kind, tenant })
  return toPage(await paginateNewestFirst(query, 'key', page).execute(), page.limit, getId)
}
