import { ActionIcon, Button, Drawer } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation, useQuery } from '@tanstack/react-query'
import { BellIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { NotificationList } from '../endpoints/notification-list.tsx'
import { createRefetchInterval, SLOW_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { ProblemNotice } from '../ui/query-result.tsx'

const MAX_UNREAD_COUNT = 9

export function NotificationBell(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [isOpen, { open, close }] = useDisclosure()
  const { data } = useQuery({
    queryKey: ['unread'],
    queryFn: () => api.notifications.list({ unread: true, limit: MAX_UNREAD_COUNT }).page(),
    refetchInterval: createRefetchInterval(SLOW_POLL_MS),
  })
  const markReadMutation = useMutation({ mutationFn: (id: string) => api.notifications.markRead(id) })
  const markAllReadMutation = useMutation({
    async mutationFn() {
      for await (const { id } of api.notifications.list({ unread: true }))
        await api.notifications.markRead(id)
    },
  })
  const unread = data?.data.length ? `${data.data.length}${data.next_cursor ? '+' : ''}` : null

  return (
    <>
      <span className="notification-bell">
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          aria-label={unread ? t('notifications.unread', { unread }) : t('notifications.title')}
          onClick={open}
        >
          <BellIcon size={18} />
        </ActionIcon>
        {unread && (
          <span className="unread-count" aria-hidden>
            {unread}
          </span>
        )}
      </span>
      <Drawer opened={isOpen} onClose={close} title={t('notifications.title')} size={460}>
        <div className="section-stack">
          {unread && (
            <Button
              variant="default"
              size="xs"
              loading={markAllReadMutation.isPending}
              onClick={() => markAllReadMutation.mutate()}
            >
              {t('notifications.markAllRead')}
            </Button>
          )}
          <ProblemNotice error={markAllReadMutation.error} />
          <div className="card">
            <NotificationList
              onOpen={({ id, read_at }) => {
                if (!read_at) markReadMutation.mutate(id)
                close()
              }}
            />
          </div>
        </div>
      </Drawer>
    </>
  )
}
