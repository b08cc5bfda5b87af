import { Button, Drawer, Group, Stack } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import type { DeliveryDetail } from '../api.ts'
import { getEndpointName, useEndpoint } from '../endpoints/endpoint-summary.tsx'
import { formatMilliseconds, formatTime } from '../format.ts'
import { describeAttempt } from '../i18n/attempt-message.ts'
import { getEndpointPath } from '../paths.ts'
import { createRefetchInterval, FAST_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { Collapsible, DescriptionList } from '../ui/card.tsx'
import { useRestoreFocus } from '../ui/dialog.tsx'
import { Payload } from '../ui/payload.tsx'
import { ProblemNotice, QueryResult } from '../ui/query-result.tsx'
import { RelativeTime } from '../ui/time.tsx'
import { AttemptResult } from './attempt-result.tsx'
import { DeliveryStatus } from './delivery-status.tsx'

function AttemptList({ attempts }: Pick<DeliveryDetail, 'attempts'>): ReactNode {
  const { t } = useTranslation()
  if (attempts.length === 0) return <p className="muted">{t('deliveries.noAttempt')}</p>
  return (
    <div className="card attempts">
      {attempts.toReversed().map((attempt, index) => (
        <div key={`${attempt.started_at} ${attempt.number}`} data-tone={attempt.error ? 'danger' : 'success'}>
          <Collapsible
            open={index === 0}
            title={describeAttempt(attempt).title}
            description={[
              // A manual retry restarts `number` at 1, so it needs a distinct label.
              attempt.number === 1 && attempt !== attempts[0]
                ? t('deliveries.resent')
                : t('deliveries.attempt', { number: attempt.number }),
              formatTime(attempt.started_at),
              formatMilliseconds(attempt.duration_ms),
            ].join(' · ')}
          >
            <div className="card-body">
              {!attempt.error && <p>{describeAttempt(attempt).advice}</p>}
              <AttemptResult result={attempt} />
            </div>
          </Collapsible>
        </div>
      ))}
    </div>
  )
}

function DeliveryDetails({ delivery, onClose }: { delivery: DeliveryDetail; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api, canManage, isOperator } = useSession()
  const { id, status, next_attempt_at: nextAttemptAt } = delivery
  const endpoint = useEndpoint(delivery.endpoint_id)
  const retryMutation = useMutation({ mutationFn: () => api.deliveries.retry(id) })
  return (
    <div className="section-stack">
      <Group justify="space-between">
        <Group gap={10}>
          <DeliveryStatus status={status} />
          <code className="wrap-anywhere">{delivery.event_type}</code>
        </Group>
        {canManage && status !== 'succeeded' && (
          <Button
            leftSection={<RotateCw size={15} />}
            loading={retryMutation.isPending}
            onClick={() => retryMutation.mutate()}
          >
            {t('deliveries.retry')}
          </Button>
        )}
      </Group>
      <ProblemNotice error={retryMutation.error} />
      {status === 'failed' && <p>{t('deliveries.retriesExhausted')}</p>}
      <DescriptionList
        entries={[
          [
            t('deliveries.nextAttempt'),
            status === 'pending' && nextAttemptAt && (
              <>
                {formatTime(nextAttemptAt)} (<RelativeTime time={nextAttemptAt} />)
              </>
            ),
          ],
          [t('common.created'), formatTime(delivery.created_at)],
          [
            t('deliveries.endpoint'),
            endpoint.data ? (
              <Link key="endpoint" href={getEndpointPath(endpoint.data.id)} onClick={onClose}>
                {getEndpointName(endpoint.data)}
              </Link>
            ) : (
              delivery.endpoint_id
            ),
          ],
          [t('common.tenant'), isOperator && delivery.tenant],
          [t('deliveries.eventId'), <code key="event">{delivery.event_id}</code>],
          [t('deliveries.id'), <code key="delivery">{id}</code>],
        ]}
      />
      <Stack gap={8}>
        <h3>{t('deliveries.attempts')}</h3>
        <AttemptList attempts={delivery.attempts} />
      </Stack>
      <Payload title={t('deliveries.payload')} json={delivery.body} />
    </div>
  )
}

export function DeliveryDrawer({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  useRestoreFocus()
  const query = useQuery({
    queryKey: ['delivery', id],
    queryFn: () => api.deliveries.get(id),
    refetchInterval: (query) =>
      query.state.data?.status !== 'succeeded' && createRefetchInterval(FAST_POLL_MS)(query),
  })
  return (
    <Drawer opened onClose={onClose} title={t('deliveries.drawerTitle')}>
      <QueryResult query={query}>
        {(delivery) => <DeliveryDetails delivery={delivery} onClose={onClose} />}
      </QueryResult>
    </Drawer>
  )
}
