import { ActionIcon, Button, Group, Menu } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { CirclePause, Ellipsis, KeyRound, Pencil, RotateCw, Send, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Link, useLocation } from 'wouter'
import type { Endpoint, TestResult } from '../api.ts'
import { ActivityCard } from '../charts/activity-card.tsx'
import { AttemptResult } from '../deliveries/attempt-result.tsx'
import { DeliveryHistory } from '../deliveries/delivery-history.tsx'
import { formatMilliseconds, getPastTimestamp } from '../format.ts'
import { describeAttempt } from '../i18n/attempt-message.ts'
import { getEditEndpointPath, getTenantPath } from '../paths.ts'
import { useSession } from '../session/session.ts'
import { ConfirmDialog } from '../ui/dialog.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { ProblemNotice, QueryResult } from '../ui/query-result.tsx'
import { Notice } from '../ui/status.tsx'
import { TabGroup } from '../ui/tab-group.tsx'
import { EndpointSettings } from './endpoint-settings.tsx'
import { getEndpointAddress, getEndpointName, HealthBadge, useEndpoint } from './endpoint-summary.tsx'
import { HealthNotice } from './health-notice.tsx'
import { JobList } from './job-list.tsx'
import { ResendDialog } from './resend-dialog.tsx'
import { RotateDialog } from './rotate-dialog.tsx'

function TestNotice({ result }: { result: TestResult }): ReactNode {
  const { t } = useTranslation()
  return (
    <Notice
      tone={result.ok ? 'success' : 'danger'}
      role="status"
      title={t(result.ok ? 'test.passed' : 'test.failed')}
    >
      <p>
        <b>{describeAttempt(result).title}</b> · {formatMilliseconds(result.duration_ms)}
      </p>
      <AttemptResult result={result} />
    </Notice>
  )
}

function EndpointDetails({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { t } = useTranslation()
  const { api, canManage, isOperator } = useSession()
  const [, navigate] = useLocation()
  const [dialog, setDialog] = useState<'rotate' | 'resend' | 'disable' | 'delete'>()
  const closeDialog = (): void => setDialog(undefined)
  const { id, tenant } = endpoint
  // Captured on mount: enabling the endpoint clears `failing_since` before the user can resend.
  const [outageStart] = useState(
    endpoint.failing_since ?? (endpoint.status === 'disabled' ? endpoint.updated_at : getPastTimestamp(0)),
  )
  const isFailing = endpoint.status === 'enabled' && endpoint.failing_since !== null
  const testMutation = useMutation({
    mutationFn: async () => ({ result: await api.endpoints.test(id), wasFailing: isFailing }),
  })
  // A successful delivery clears `failing_since`, which makes a failed test result stale.
  const isTestOutdated =
    testMutation.data?.wasFailing && !testMutation.data.result.ok && endpoint.failing_since === null
  const parentLink = isOperator
    ? { href: getTenantPath(tenant), label: tenant }
    : { href: '/endpoints', label: 'Endpoints' }

  const actions = (
    <>
      {endpoint.kind === 'push' && (
        <Button
          leftSection={<Send size={15} />}
          loading={testMutation.isPending}
          onClick={() => testMutation.mutate()}
        >
          {t('test.send')}
        </Button>
      )}
      <Button variant="default" leftSection={<KeyRound size={15} />} onClick={() => setDialog('rotate')}>
        {t('rotate.open')}
      </Button>
      <Menu>
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label={t('endpoints.moreActions')}>
            <Ellipsis size={17} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component={Link} href={getEditEndpointPath(id)} leftSection={<Pencil size={15} />}>
            {t('common.edit')}
          </Menu.Item>
          {endpoint.status === 'enabled' && (
            <>
              <Menu.Item leftSection={<RotateCw size={15} />} onClick={() => setDialog('resend')}>
                {t('resend.open')}
              </Menu.Item>
              <Menu.Item leftSection={<CirclePause size={15} />} onClick={() => setDialog('disable')}>
                {t('endpoints.disable')}
              </Menu.Item>
            </>
          )}
          <Menu.Divider />
          <Menu.Item c="var(--danger)" leftSection={<Trash2 size={15} />} onClick={() => setDialog('delete')}>
            {t('endpoints.delete')}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  )

  return (
    <>
      <PageHeader
        backLink={parentLink}
        title={getEndpointName(endpoint)}
        description={
          <Group gap={8}>
            <HealthBadge endpoint={endpoint} />
            {endpoint.description && <span>{getEndpointAddress(endpoint)}</span>}
          </Group>
        }
        actions={canManage && actions}
      />
      {testMutation.data && !isTestOutdated && <TestNotice result={testMutation.data.result} />}
      <ProblemNotice error={testMutation.error} />
      <HealthNotice endpoint={endpoint} onResend={() => setDialog('resend')} />
      <JobList endpoint_id={id} />
      <TabGroup
        tabs={[
          [t('deliveries.history'), <DeliveryHistory key="history" endpoint_id={id} />],
          [t('activity.title'), <ActivityCard key="activity" endpoint_id={id} />],
          [t('settings.title'), <EndpointSettings key="settings" endpoint={endpoint} />],
        ]}
      />
      {dialog === 'rotate' && <RotateDialog endpoint={endpoint} onClose={closeDialog} />}
      {dialog === 'resend' && <ResendDialog id={id} outageStart={outageStart} onClose={closeDialog} />}
      {dialog === 'disable' && (
        <ConfirmDialog
          title={t('endpoints.disableTitle')}
          submitLabel={t('endpoints.disable')}
          onConfirm={() => api.endpoints.update(id, { status: 'disabled' })}
          onClose={closeDialog}
        >
          {t('endpoints.disableDescription')}
        </ConfirmDialog>
      )}
      {dialog === 'delete' && (
        <ConfirmDialog
          title={t('endpoints.deleteTitle')}
          submitLabel={t('endpoints.delete')}
          onConfirm={() => api.endpoints.delete(id)}
          navigateAway={() => navigate(parentLink.href, { replace: true })}
          onClose={closeDialog}
        >
          {t('endpoints.deleteDescription', { name: getEndpointAddress(endpoint) })}
        </ConfirmDialog>
      )}
    </>
  )
}

export function EndpointPage({ id }: { id: string }): ReactNode {
  return (
    <QueryResult query={useEndpoint(id)}>{(endpoint) => <EndpointDetails endpoint={endpoint} />}</QueryResult>
  )
}
