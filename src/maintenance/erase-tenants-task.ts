import type { NodeContext } from '../delivery/context.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { SECOND } from '../lib/clock.ts'

/** Deletes one batch of an erased tenant's data. Returns false when none is left. */
export function eraseTenantBatch(
  { store, cacheInvalidator, clock }: NodeContext,
  tenant: string,
): Promise<boolean> {
  return cacheInvalidator.invalidateAfter(
    `tenant:${tenant}`,
    store.eraseTenantBatch(tenant, clock.now(), store.capabilities.outbox),
  )
}

/** Deletes one batch for each tenant, round-robin, so that a large tenant does not delay a small one. */
export function createEraseTenantsTask(context: NodeContext): PeriodicTask {
  return {
    name: 'erase tenants',
    intervalMs: 2 * SECOND,
    async run() {
      const tenants = await context.store.listDueErasures(context.clock.now())
      for (const tenant of tenants) await eraseTenantBatch(context, tenant)
      return tenants.length > 0
    },
  }
}
