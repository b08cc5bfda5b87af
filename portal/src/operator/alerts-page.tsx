import { Webhook } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { AddEndpointButton, EndpointList } from '../endpoints/endpoint-list.tsx'
import { NotificationList } from '../endpoints/notification-list.tsx'
import { OPERATOR_TENANT } from '../paths.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { PageHeader } from '../ui/page-header.tsx'

export function AlertsPage(): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <PageHeader
        title={t('nav.alerts')}
        description={t('alerts.description')}
        actions={<AddEndpointButton tenant={OPERATOR_TENANT} />}
      />
      <Card title={t('alerts.endpoints')}>
        <EndpointList
          filters={{ tenant: OPERATOR_TENANT }}
          empty={
            <EmptyState icon={Webhook} title={t('endpoints.empty')} description={t('alerts.emptyHint')} />
          }
        />
      </Card>
      <Card title={t('alerts.recent')}>
        <NotificationList />
      </Card>
    </>
  )
}
