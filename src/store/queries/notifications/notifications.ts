import type { Engine } from '../../engine.ts'
import type { NotificationRow } from '../../schema/tables.ts'

export function markNotificationRead(
  { db }: Engine,
  id: string,
  tenant: string | undefined,
  now: number,
): Promise<NotificationRow | undefined> {
  return db
    .updateTable('notifications')
    .set((builder) => ({ read_at: builder.fn.coalesce('read_at', builder.val(now)) }))
    .where((builder) => builder.and({ id, tenant }))
    .returningAll()
    .executeTakeFirst()
}
