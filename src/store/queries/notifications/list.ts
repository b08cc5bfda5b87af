import type { Engine } from '../../engine.ts'
import type { NotificationQuery } from '../../interfaces/notifications.ts'
import type { Page } from '../../interfaces/pagination.ts'
import type { NotificationRow } from '../../schema/tables.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'

export async function listNotifications(
  { db }: Engine,
  { tenant, unread, ...page }: NotificationQuery,
): Promise<Page<NotificationRow>> {
  let query = whereEqual(db.selectFrom('notifications').selectAll(), { tenant })
  if (unread !== undefined) query = query.where('read_at', unread ? 'is' : 'is not', null)
  return toPage(await paginateNewestFirst(query, 'ntf', page).execute(), page.limit, getId)
}
