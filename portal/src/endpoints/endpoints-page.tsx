import { SegmentedControl } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { ActivityCard } from '../charts/activity-card.tsx'
import { config } from '../config.ts'
import { useSession } from '../session/session.ts'
import { Card } from '../ui/card.tsx'
import { NoMatch } from '../ui/no-match.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { AddEndpointButton, EndpointList } from './endpoint-list.tsx'

const HEALTH_FILTERS = ['all', 'failing', 'disabled'] as const

export function EndpointsPage(): ReactNode {
  const { t } = useTranslation()
  const { isOperator } = useSession()
  const [health, setHealth] = useState<(typeof HEALTH_FILTERS)[number]>('all')
  return (
    <>
      <PageHeader
        title="Endpoints"
        description={t(isOperator ? 'endpoints.operatorDescription' : 'endpoints.description', {
          brand: config.name,
        })}
        actions={<AddEndpointButton />}
      />
      {isOperator && (
        <div>
          <SegmentedControl
            aria-label={t('common.status')}
            value={health}
            onChange={setHealth}
            data={HEALTH_FILTERS.map((value) => ({ value, label: t(`endpoints.${value}`) }))}
          />
        </div>
      )}
      <Card>
        {health === 'all' ? <EndpointList /> : <EndpointList filters={{ health }} empty={<NoMatch />} />}
      </Card>
      {!isOperator && <ActivityCard />}
    </>
  )
}
