import { Button } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Endpoint } from '../api.ts'
import { config } from '../config.ts'
import { formatDuration, formatTime } from '../format.ts'
import { describeAttempt } from '../i18n/attempt-message.ts'
import { createRefetchInterval, SLOW_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { ProblemNotice } from '../ui/query-result.tsx'
import { Notice } from '../ui/status.tsx'

function LatestFailure({ endpoint_id }: { endpoint_id: string }): ReactNode {
  const { api } = useSession()
  const { data } = useQuery({
    queryKey: ['latest', endpoint_id],
    queryFn: () => api.deliveries.list({ endpoint_id, limit: 10 }).page(),
    refetchInterval: createRefetchInterval(SLOW_POLL_MS),
  })
  const attempt = data?.data.find(({ last_attempt }) => last_attempt?.error)?.last_attempt
  if (!attempt) return null
  const { title, advice } = describeAttempt(attempt)
  return (
    <p>
      <b>{title}.</b> {advice}
    </p>
  )
}

/** Shows why the endpoint is failing or disabled, and how to recover. */
export function HealthNotice({ endpoint, onResend }: { endpoint: Endpoint; onResend(): void }): ReactNode {
  const { t } = useTranslation()
  const { api, canManage } = useSession()
  const { id, disabled_reason: reason, failing_since } = endpoint
  const enableMutation = useMutation({ mutationFn: () => api.endpoints.update(id, { status: 'enabled' }) })
  const period = formatDuration(config.disable_after_seconds)

  if (reason) {
    return (
      <Notice tone={reason === 'manual' ? 'neutral' : 'danger'} title={t(`health.${reason}`, { period })}>
        {reason === 'failing' && <LatestFailure endpoint_id={id} />}
        <p>
          {t('health.notQueued')}{' '}
          {t(!canManage ? 'health.viewerHint' : reason === 'manual' ? 'health.enableHint' : 'health.fixHint')}
        </p>
        <ProblemNotice error={enableMutation.error} />
        {canManage && (
          <div>
            <Button
              variant="default"
              size="xs"
              loading={enableMutation.isPending}
              onClick={() => enableMutation.mutate()}
            >
              {t('health.enable')}
            </Button>
          </div>
        )}
      </Notice>
    )
  }
  if (failing_since) {
    return (
      <Notice tone="warning" title={t('health.failingSince', { time: formatTime(failing_since) })}>
        <LatestFailure endpoint_id={id} />
        {endpoint.kind === 'push' && <p>{t('health.willDisable', { period })}</p>}
      </Notice>
    )
  }
  return (
    enableMutation.isSuccess && (
      <Notice tone="success" role="status" title={t('health.enabled')}>
        <p>{t('health.enabledHint')}</p>
        <div>
          <Button variant="default" size="xs" onClick={onResend}>
            {t('resend.open')}
          </Button>
        </div>
      </Notice>
    )
  )
}
