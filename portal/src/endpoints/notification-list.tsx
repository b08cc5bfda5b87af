import { BellOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import type { Notification } from '../api.ts'
import { getEndpointPath } from '../paths.ts'
import { useSession } from '../session/session.ts'
import { EmptyState } from '../ui/card.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { StatusBadge } from '../ui/status.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { getEndpointAddress } from './endpoint-summary.tsx'

export function NotificationList({ onOpen }: { onOpen?(notification: Notification): void }): ReactNode {
  const { t } = useTranslation()
  const { api, isOperator } = useSession()
  const renderNotification = (notification: Notification): ReactNode => {
    const kind = notification.type === 'endpoint.failing' ? 'failing' : 'disabled'
    return (
      <li key={notification.id}>
        <div className="wrap-anywhere">
          <Link
            className="row-link"
            href={getEndpointPath(notification.endpoint_id)}
            onClick={() => onOpen?.(notification)}
          >
            {t(`notifications.${kind}`)}
          </Link>
          <p className="small">{getEndpointAddress({ url: notification.endpoint_url })}</p>
          <p className="muted small">
            {isOperator ? notification.tenant : t(`notifications.${kind}Hint`)} ·{' '}
            <RelativeTime time={notification.created_at} />
          </p>
        </div>
        {!isOperator && !notification.read_at && (
          <StatusBadge tone="warning">{t('notifications.new')}</StatusBadge>
        )}
      </li>
    )
  }
  return (
    <PaginatedList
      queryKey={['notifications']}
      listItems={api.notifications.list}
      pageSize={10}
      empty={
        <EmptyState
          icon={BellOff}
          title={t('notifications.empty')}
          description={t('notifications.emptyHint')}
        />
      }
    >
      {(notifications) => <ul className="row-list">{notifications.map(renderNotification)}</ul>}
    </PaginatedList>
  )
}
