import { assertTenantAccess, resolveTenantFilter } from '../domain/access.ts'
import { formatTime } from '../lib/time-format.ts'
import { NOTIFICATION_TYPES, type NotificationRow } from '../store/index.ts'
import { assertIdFormat, formatCreatedAt } from './ids.ts'
import { type List, type PageInput, parsePageQuery, toList } from './pagination.ts'
import type { CallContext } from './service.ts'

export { NOTIFICATION_TYPES }

interface NotificationView
  extends Pick<
    NotificationRow,
    'id' | 'tenant' | 'type' | 'endpoint_id' | 'endpoint_url' | 'disabled_reason'
  > {
  read_at: string | null
  created_at: string
}

function toNotificationView(row: NotificationRow): NotificationView {
  const { id, tenant, type, endpoint_id, endpoint_url, disabled_reason } = row
  return {
    id,
    tenant,
    type,
    endpoint_id,
    endpoint_url,
    disabled_reason,
    read_at: formatTime(row.read_at),
    created_at: formatCreatedAt(row),
  }
}

export async function listNotifications(
  { service, caller }: CallContext,
  query: PageInput & { tenant?: string; unread?: boolean },
): Promise<List<NotificationView>> {
  const filters = { unread: query.unread, tenant: resolveTenantFilter(caller, query.tenant) }
  return toList(
    await service.store.reader.listNotifications({ ...filters, ...parsePageQuery(query, 'ntf') }),
    toNotificationView,
  )
}

export async function markNotificationRead(
  { service: { store, clock }, caller }: CallContext,
  id: string,
): Promise<NotificationView> {
  const row = await store.markNotificationRead(
    assertIdFormat(id, 'ntf', 'notification'),
    caller.tenant ?? undefined,
    clock.now(),
  )
  return toNotificationView(assertTenantAccess(caller, row, 'notification'))
}
