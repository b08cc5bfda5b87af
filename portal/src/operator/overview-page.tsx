import { useQuery } from '@tanstack/react-query'
import { CircleCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Overview, Stats } from '../api.ts'
import { ActivityCard } from '../charts/activity-card.tsx'
import { EndpointList } from '../endpoints/endpoint-list.tsx'
import { formatNumber, formatRelativeTime } from '../format.ts'
import { createRefetchInterval } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { QueryResult } from '../ui/query-result.tsx'
import type { Tone } from '../ui/status.tsx'
import { OnboardingChecklist } from './onboarding-checklist.tsx'
import { PublishButton } from './publish-button.tsx'

function Tile({
  label,
  value,
  note,
  tone,
}: {
  label: string
  value: number
  note: string
  tone?: Tone
}): ReactNode {
  return (
    <div className="card">
      <dt>{label}</dt>
      <dd className="metric-value" data-tone={value > 0 ? tone : undefined}>
        {formatNumber(value)}
      </dd>
      <dd className="muted small">{note}</dd>
    </div>
  )
}

function Tiles({ overview, lastHour }: { overview: Overview; lastHour: Stats }): ReactNode {
  const { t } = useTranslation()
  const attemptCounts = lastHour.data.map(({ succeeded, failed }) => succeeded + failed)
  const { oldest_pending_at: oldestPendingAt } = overview
  return (
    <dl className="tiles">
      <Tile
        label={t('overview.throughput')}
        value={attemptCounts.reduce((sum, count) => sum + count, 0)}
        note={t('overview.lastMinute', { number: formatNumber(attemptCounts.at(-2) ?? 0) })}
      />
      <Tile
        label={t('overview.backlog')}
        value={overview.pending}
        note={
          oldestPendingAt
            ? t('overview.oldestPending', { time: formatRelativeTime(oldestPendingAt) })
            : t('overview.noBacklog')
        }
      />
      <Tile
        label={t('overview.failing')}
        value={overview.failing_endpoints}
        tone="warning"
        note={t('overview.disabled', { number: formatNumber(overview.disabled_endpoints) })}
      />
      <Tile
        label={t('nav.tenants')}
        value={overview.tenants}
        note={t('overview.endpoints', { number: formatNumber(overview.endpoints) })}
      />
    </dl>
  )
}

export function OverviewPage(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const query = useQuery({
    queryKey: ['overview'],
    queryFn: () => Promise.all([api.overview(), api.stats({ range: '1h' })]),
    refetchInterval: createRefetchInterval(5000),
  })
  return (
    <>
      <PageHeader title={t('nav.overview')} actions={<PublishButton />} />
      <OnboardingChecklist />
      <QueryResult query={query}>
        {([overview, lastHour]) => <Tiles overview={overview} lastHour={lastHour} />}
      </QueryResult>
      <ActivityCard />
      <Card title={t('overview.failing')}>
        <EndpointList
          filters={{ health: 'failing' }}
          pageSize={8}
          empty={<EmptyState icon={CircleCheck} title={t('overview.noFailingEndpoints')} />}
        />
      </Card>
    </>
  )
}
