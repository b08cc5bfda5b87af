import type { ReactNode } from 'react'
import { Redirect, Route, Switch } from 'wouter'
import { decodePathId } from '../paths.ts'
import { AlertsPage } from './alerts-page.tsx'
import { AuditPage } from './audit-page.tsx'
import { EventsPage } from './events-page.tsx'
import { KeysPage } from './keys-page.tsx'
import { OverviewPage } from './overview-page.tsx'
import { TenantPage } from './tenant-page.tsx'
import { TenantsPage } from './tenants-page.tsx'

export function OperatorRoutes(): ReactNode {
  return (
    <Switch>
      <Route path="/overview" component={OverviewPage} />
      <Route path="/tenants" component={TenantsPage} />
      <Route path="/tenants/:id">{({ id }) => <TenantPage key={id} id={decodePathId(id)} />}</Route>
      <Route path="/events" component={EventsPage} />
      <Route path="/keys" component={KeysPage} />
      <Route path="/alerts" component={AlertsPage} />
      <Route path="/audit" component={AuditPage} />
      <Redirect to="/overview" replace />
    </Switch>
  )
}
