import type { EndpointRef } from '../../domain/endpoint.ts'
import type { DisableRequest } from '../../store/index.ts'
import type { NodeContext } from '../context.ts'

/** Disables an endpoint if it is `gone`, or if the database shows it as failing for `--disable-after`. */
export async function disableEndpoint(
  { store, cacheInvalidator, clock, ids, settings, log }: NodeContext,
  { id, tenant }: EndpointRef,
  reason: DisableRequest['reason'],
): Promise<void> {
  const now = clock.now()
  const failingBy = reason === 'gone' ? Number.MAX_SAFE_INTEGER : now - settings.disableAfter
  const request = {
    endpoint: { id, tenant },
    reason,
    failingBy,
    notificationId: ids.generateId('ntf', now),
    now,
  }
  if (await cacheInvalidator.invalidateAfter(`tenant:${tenant}`, store.disableEndpoint(request))) {
    log.warn({ endpoint_id: id, tenant, reason }, 'Disabled an endpoint')
  }
}
