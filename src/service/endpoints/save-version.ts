import { isSecretValid } from '../../domain/endpoint.ts'
import { Problem } from '../../domain/problem.ts'
import { toEndpointRow } from '../../store/index.ts'
import { type AuditAction, createAuditEntry } from '../audit.ts'
import type { CallContext } from '../service.ts'
import { findEndpoint, type StoredEndpoint } from './find.ts'

const MAX_UPDATE_ATTEMPTS = 20

/** Updates an endpoint with optimistic locking. After a conflict, `applyChanges` runs again on the newer version. */
export async function saveEndpointVersion(
  call: CallContext,
  id: string,
  action: AuditAction,
  input: object,
  applyChanges: (currentEndpoint: StoredEndpoint, now: number) => StoredEndpoint | Promise<StoredEndpoint>,
): Promise<StoredEndpoint> {
  const { store, cacheInvalidator, cipher, clock } = call.service
  for (let attemptCount = 0; attemptCount < MAX_UPDATE_ATTEMPTS; attemptCount++) {
    const currentEndpoint = await findEndpoint(call, id)
    const now = clock.now()
    currentEndpoint.credentials.secrets = currentEndpoint.credentials.secrets.filter((secret) =>
      isSecretValid(secret, now),
    )
    const updated = {
      ...(await applyChanges(currentEndpoint, now)),
      version: currentEndpoint.version + 1,
      updated_at: now,
    }
    const shouldClearFailing = updated.failing_since !== currentEndpoint.failing_since
    const update = store.updateEndpoint(
      toEndpointRow(updated, cipher),
      shouldClearFailing,
      createAuditEntry(call, action, updated, input),
    )
    if (await cacheInvalidator.invalidateAfter(`tenant:${updated.tenant}`, update)) return updated
  }
  throw new Problem('concurrent_change')
}
