import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Redirect, Route, Switch } from 'wouter'
import { CataloguePage } from '../catalogue/catalogue-page.tsx'
import { DeliveriesPage } from '../deliveries/delivery-history.tsx'
import { EndpointPage } from '../endpoints/endpoint-page.tsx'
import { EndpointsPage } from '../endpoints/endpoints-page.tsx'
import { getErrorMessage } from '../i18n/error-message.ts'
import { decodePathId } from '../paths.ts'
import { isSignedOut } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { Notice, StatusBadge } from '../ui/status.tsx'
import { Brand } from './brand.tsx'
import { createLazyPage } from './lazy-page.tsx'
import { Nav } from './nav.tsx'
import { NotificationBell } from './notification-bell.tsx'
import { Preferences } from './preferences.tsx'

const OperatorRoutes = createLazyPage(async () => (await import('../operator/routes.tsx')).OperatorRoutes)
const NewEndpointPage = createLazyPage(
  async () => (await import('../endpoints/form/pages.tsx')).NewEndpointPage,
)
const EditEndpointPage = createLazyPage(
  async () => (await import('../endpoints/form/pages.tsx')).EditEndpointPage,
)

function TenantName({ id }: { id: string }): ReactNode {
  const { api } = useSession()
  const { data } = useQuery({ queryKey: ['tenant', id], queryFn: () => api.tenants.get(id) })
  return <span className="muted truncate">{data?.name}</span>
}

export function Shell({ sessionError }: { sessionError: Error | null }): ReactNode {
  const { t } = useTranslation()
  const { caller, isOperator, canManage } = useSession()
  return (
    <>
      <header className="app-header">
        <div className="app-header-content">
          <Brand />
          <Nav />
          <div className="toolbar">
            {caller.tenant !== null && <TenantName id={caller.tenant} />}
            {!canManage && <StatusBadge tone="neutral">{t('shell.readOnly')}</StatusBadge>}
            {caller.role === 'manager' && <NotificationBell />}
            <Preferences canSignOut={caller.expires_at === null} />
          </div>
        </div>
      </header>
      <main className="page">
        {sessionError && (
          <div className="banner">
            <Notice tone={isSignedOut(sessionError) ? 'danger' : 'warning'} role="alert">
              {isSignedOut(sessionError) ? getErrorMessage(sessionError) : t('shell.reconnecting')}
            </Notice>
          </div>
        )}
        <Switch>
          <Route path="/endpoints" component={EndpointsPage} />
          <Route path="/endpoints/:id">{({ id }) => <EndpointPage key={id} id={id} />}</Route>
          {canManage && (
            <Route path="/endpoints/:id/edit">{({ id }) => <EditEndpointPage key={id} id={id} />}</Route>
          )}
          {canManage && (
            <Route path="/new-endpoint/:tenant?">
              {({ tenant }) => <NewEndpointPage key={tenant} tenant={tenant && decodePathId(tenant)} />}
            </Route>
          )}
          <Route path="/deliveries" component={DeliveriesPage} />
          <Route path="/catalogue" component={CataloguePage} />
          <Route>{isOperator ? <OperatorRoutes /> : <Redirect to="/endpoints" replace />}</Route>
        </Switch>
      </main>
    </>
  )
}
