import { createTestPayload } from '../../delivery/test-request.ts'
import type { AttemptResult } from '../../domain/delivery.ts'
import { Problem } from '../../domain/problem.ts'
import type { CallContext } from '../service.ts'
import { assertKind, findEndpoint } from './find.ts'

/** Test requests bypass the endpoint queues, so they need their own limit. */
const MAX_CONCURRENT_TESTS_PER_TENANT = 32

export async function testEndpoint(call: CallContext, id: string): Promise<AttemptResult & { ok: boolean }> {
  const { executor, store, clock, settings, activeTestCounts } = call.service
  const endpoint = assertKind(await findEndpoint(call, id), 'push')
  const { tenant } = endpoint
  const activeCount = activeTestCounts.get(tenant) ?? 0
  if (activeCount === MAX_CONCURRENT_TESTS_PER_TENANT)
    throw new Problem('too_many_tests', { limit: MAX_CONCURRENT_TESTS_PER_TENANT })

  activeTestCounts.set(tenant, activeCount + 1)
  const payload = createTestPayload(id, clock.now())
  const { resultClass, retryAfterMs, ...result } = await executor.executeAttempt(endpoint, null, payload)
  const remainingCount = (activeTestCounts.get(tenant) ?? 1) - 1
  if (remainingCount === 0) activeTestCounts.delete(tenant)
  else activeTestCounts.set(tenant, remainingCount)

  const ok = resultClass === 'success'
  if (ok && settings.retryOnRecovery) await store.endOutage(id)
  if (ok) await store.clearFailing(id)
  return { ok, ...result }
}
