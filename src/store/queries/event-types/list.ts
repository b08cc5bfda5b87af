import type { Engine } from '../../engine.ts'
import type { Page, PageQuery } from '../../interfaces/pagination.ts'
import type { EventTypeRow } from '../../schema/tables.ts'
import { toPage } from '../shared/pagination.ts'

export async function listEventTypes(
  { db }: Engine,
  { cursor = '', limit }: PageQuery,
): Promise<Page<EventTypeRow>> {
  const query = db.selectFrom('event_types').selectAll().where('name', '>', cursor).orderBy('name')
  return toPage(await query.limit(limit + 1).execute(), limit, ({ name }) => name)
}
