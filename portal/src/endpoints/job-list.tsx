import { Button, Group, Progress, Stack } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Job } from '../api.ts'
import { formatNumber, getPastTimestamp, HOUR_SECONDS } from '../format.ts'
import { createRefetchInterval, SLOW_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { ProblemNotice } from '../ui/query-result.tsx'
import { StatusBadge } from '../ui/status.tsx'

const TONE_BY_STATUS = { running: 'warning', done: 'success', cancelled: 'neutral' } as const

const isRunning = ({ status }: Job): boolean => status === 'running'

function JobRow({ job }: { job: Job }): ReactNode {
  const { t } = useTranslation()
  const { api, canManage } = useSession()
  const cancelMutation = useMutation({ mutationFn: () => api.jobs.cancel(job.id) })
  const [processed, total, queued] = [job.processed, job.total, job.queued].map((count) =>
    formatNumber(count),
  )
  const title = t(`jobs.${job.kind}`)
  return (
    <li>
      <Stack gap={8} flex={1}>
        <Group gap={10}>
          <b>{title}</b>
          <StatusBadge tone={TONE_BY_STATUS[job.status]}>{t(`jobs.${job.status}`)}</StatusBadge>
          <span className="muted">{t('jobs.progress', { processed, total, queued })}</span>
        </Group>
        <Progress
          size="sm"
          aria-label={title}
          value={job.status === 'done' ? 100 : (100 * job.processed) / (job.total || 1)}
        />
        <ProblemNotice error={cancelMutation.error} />
      </Stack>
      {canManage && isRunning(job) && (
        <Button
          variant="default"
          size="xs"
          loading={cancelMutation.isPending}
          onClick={() => cancelMutation.mutate()}
        >
          {t('jobs.stop')}
        </Button>
      )}
    </li>
  )
}

/** Lists the running recover and replay jobs, and the newest job if it finished within the last hour. */
export function JobList({ endpoint_id }: { endpoint_id: string }): ReactNode {
  const { api } = useSession()
  const { data } = useQuery({
    queryKey: ['jobs', endpoint_id],
    queryFn: async () => (await api.jobs.list({ endpoint_id, limit: 20 }).page()).data,
    refetchInterval: (query) =>
      createRefetchInterval(query.state.data?.some(isRunning) ? 1000 : SLOW_POLL_MS)(query),
  })
  const visibleJobs = data?.filter(
    (job, index) =>
      isRunning(job) || (index === 0 && (job.finished_at ?? '') > getPastTimestamp(HOUR_SECONDS)),
  )
  if (!visibleJobs?.length) return null
  return (
    <ul className="card row-list">
      {visibleJobs.map((job) => (
        <JobRow key={job.id} job={job} />
      ))}
    </ul>
  )
}
