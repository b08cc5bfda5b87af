import { disableEndpoint } from '../delivery/completion/disable-endpoint.ts'
import type { NodeContext } from '../delivery/context.ts'
import { TenantWorkerPool } from '../delivery/limits/tenant-worker-pool.ts'
import { createTestPayload } from '../delivery/test-request.ts'
import type { EndpointRef } from '../domain/endpoint.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { MINUTE } from '../lib/clock.ts'
import { ErrorStateLogger } from '../lib/error-state-logger.ts'
import { fromEndpointRow } from '../store/index.ts'

const MAX_CONCURRENT_TESTS = { total: 128, perTenant: 16 }

/**
 * Sends one test request to each failing endpoint that has no pending delivery, and disables it if the test fails.
 * One that has any is disabled by its next failed attempt instead, so that downtime of the sender disables no endpoint.
 */
export function createDisableIdleEndpointsTask(
  context: NodeContext,
  shutdownSignal: AbortSignal,
): PeriodicTask {
  const { store, clock, settings, cipher, backgroundExecutor, log } = context
  const errorState = new ErrorStateLogger(log, 'test a failing endpoint')
  const getFailingBy = (): number => clock.getTrustedTime() - settings.disableAfter

  async function testAndDisable({ id }: EndpointRef): Promise<void> {
    if (shutdownSignal.aborted) return
    // The endpoint may have changed while it waited in the pool.
    const row = await store.getEndpoint(id)
    if (row?.disabled_reason !== null || row.failing_since === null) return
    if (row.failing_since > getFailingBy() || shutdownSignal.aborted) return
    const endpoint = fromEndpointRow(row, cipher)
    const result = await backgroundExecutor.executeAttempt(endpoint, null, createTestPayload(id, clock.now()))
    // Shutdown ends the test early, so its result says nothing. The next leader repeats the test.
    if (shutdownSignal.aborted) return
    if (result.resultClass === 'success') await store.clearFailing(id)
    else if (result.resultClass !== 'local_error' && result.error_reason !== 'internal_error')
      await disableEndpoint(context, endpoint, 'failing')
  }

  const pool = new TenantWorkerPool(MAX_CONCURRENT_TESTS, (endpoint) =>
    testAndDisable(endpoint).then(
      () => errorState.recordSuccess(),
      (error) => {
        if (!shutdownSignal.aborted) errorState.recordFailure(error)
      },
    ),
  )
  return {
    name: 'disable failing endpoints',
    intervalMs: Math.min(settings.disableAfter / 10, MINUTE) / 2,
    async run() {
      for (const { id, tenant } of await store.listIdleFailingEndpoints(getFailingBy()))
        pool.addEndpoint({ id, tenant })
    },
  }
}
