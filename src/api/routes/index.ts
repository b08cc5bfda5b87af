import type { Route } from '../route.ts'
import { auditRoutes } from './audit.ts'
import { deliveryRoutes } from './deliveries.ts'
import { endpointRoutes } from './endpoints.ts'
import { eventTypeRoutes } from './event-types.ts'
import { eventRoutes } from './events.ts'
import { jobRoutes } from './jobs.ts'
import { keyRoutes } from './keys.ts'
import { notificationRoutes } from './notifications.ts'
import { outboxRoutes } from './outbox.ts'
import { pullRoutes } from './pull.ts'
import { createServerRoutes } from './server.ts'
import { statsRoutes } from './stats.ts'
import { tenantRoutes } from './tenants.ts'

export const ROUTES: readonly Route[] = [
  ...endpointRoutes,
  ...pullRoutes,
  ...eventRoutes,
  ...outboxRoutes,
  ...deliveryRoutes,
  ...jobRoutes,
  ...notificationRoutes,
  ...eventTypeRoutes,
  ...tenantRoutes,
  ...keyRoutes,
  ...statsRoutes,
  ...auditRoutes,
  ...createServerRoutes(() => ROUTES),
]
