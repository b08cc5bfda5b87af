import { sql } from 'kysely'
import type { Engine } from '../../engine.ts'
import type { Page } from '../../interfaces/pagination.ts'
import type { TenantQuery } from '../../interfaces/tenants.ts'
import type { TenantRow } from '../../schema/tables.ts'
import { buildContainsPattern, toPage } from '../shared/pagination.ts'

/** The cursor is the last tenant's `created_at` and `id`, separated by a space. */
export async function listTenants(
  { db, toLowerCase }: Engine,
  { cursor, limit, search }: TenantQuery,
): Promise<Page<TenantRow>> {
  let query = db.selectFrom('tenants').selectAll().orderBy('created_at', 'desc').orderBy('id', 'desc')
  if (cursor !== undefined) {
    const lastId = cursor.slice(cursor.indexOf(' ') + 1)
    query = query.where(sql<boolean>`(created_at, id) < (${Number.parseInt(cursor, 10)}, ${lastId})`)
  }
  if (search !== undefined) {
    const pattern = buildContainsPattern(search)
    const matchColumn = (column: string) =>
      sql<boolean>`${toLowerCase(column)} LIKE lower(${pattern}) ESCAPE '!' OR ${sql.ref(column)} LIKE ${pattern} ESCAPE '!'`
    query = query.where(sql<boolean>`(${matchColumn('id')} OR ${matchColumn('name')})`)
  }
  return toPage(await query.limit(limit + 1).execute(), limit, ({ created_at, id }) => `${created_at} ${id}`)
}
