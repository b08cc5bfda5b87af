import { Button } from '@mantine/core'
import { ChevronRight, Plus, Webhook } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import type { OperationQuery } from '../api.ts'
import { getEndpointPath, getNewEndpointPath } from '../paths.ts'
import { useSession } from '../session/session.ts'
import { EmptyState } from '../ui/card.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { Table } from '../ui/table.tsx'
import { EventTypeTags, getEndpointAddress, HealthBadge } from './endpoint-summary.tsx'

export function AddEndpointButton({ tenant }: { tenant?: string }): ReactNode {
  const { t } = useTranslation()
  return (
    useSession().canManage && (
      <Button component={Link} href={getNewEndpointPath(tenant)} leftSection={<Plus size={16} />}>
        {t('endpoints.add')}
      </Button>
    )
  )
}

interface EndpointListProps {
  filters?: OperationQuery<'listEndpoints'>
  pageSize?: number
  empty?: ReactNode
}

export function EndpointList({ filters = {}, pageSize, empty }: EndpointListProps): ReactNode {
  const { t } = useTranslation()
  const { api, isOperator } = useSession()
  return (
    <PaginatedList
      queryKey={['endpoints', filters]}
      listItems={(page) => api.endpoints.list({ ...filters, ...page })}
      pageSize={pageSize}
      empty={
        empty ?? (
          <EmptyState icon={Webhook} title={t('endpoints.empty')} description={t('endpoints.emptyHint')} />
        )
      }
    >
      {(rows) => (
        <Table
          rows={rows}
          columns={[
            {
              title: 'Endpoint',
              renderCell: (endpoint) => (
                <>
                  <Link className="row-link" href={getEndpointPath(endpoint.id)}>
                    {getEndpointAddress(endpoint)}
                  </Link>
                  <div className="muted small truncate">{endpoint.description}</div>
                </>
              ),
            },
            {
              title: t('common.status'),
              width: 140,
              renderCell: (endpoint) => <HealthBadge endpoint={endpoint} />,
            },
            isOperator &&
              !filters.tenant && {
                title: t('common.tenant'),
                isLabelled: true,
                width: '16%',
                mobileLayout: 'full',
                renderCell: ({ tenant }) => tenant,
              },
            {
              title: t('endpoints.events'),
              width: '26%',
              mobileLayout: 'full',
              renderCell: ({ event_types }) => <EventTypeTags types={event_types} maxCount={2} />,
            },
            {
              title: t('common.open'),
              isTitleHidden: true,
              width: 46,
              mobileLayout: 'hidden',
              renderCell: () => <ChevronRight size={16} className="muted" />,
            },
          ]}
        />
      )}
    </PaginatedList>
  )
}
