import type { Contact } from '../domain/notification.ts'
import { Problem } from '../domain/problem.ts'
import { SECOND } from '../lib/clock.ts'
import { formatTime } from '../lib/time-format.ts'
import { eraseTenantBatch } from '../maintenance/erase-tenants-task.ts'
import type { TenantRow } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { type List, type PageInput, parsePageQuery, toList } from './pagination.ts'
import type { CallContext } from './service.ts'

/** How long the request itself erases rows. A periodic task erases the remainder. */
const INLINE_ERASURE_TIMEOUT_MS = 2 * SECOND

interface TenantView {
  id: string
  name: string | null
  contacts: Contact[]
  erasing: boolean
  created_at: string
}

function toTenantView({ id, name, contacts, erasing, created_at }: TenantRow): TenantView {
  return {
    id,
    name,
    contacts: JSON.parse(contacts),
    erasing: erasing === 1,
    created_at: formatTime(created_at),
  }
}

export async function listTenants(
  { service }: CallContext,
  query: PageInput & { search?: string },
): Promise<List<TenantView>> {
  return toList(
    await service.store.reader.listTenants({ ...query, ...parsePageQuery(query, /^\d{1,15} [^\0]+$/) }),
    toTenantView,
  )
}

export async function getTenant({ service, caller }: CallContext, id: string): Promise<TenantView> {
  const row = (caller.tenant ?? id) === id ? await service.store.getTenant(id) : undefined
  if (!row) throw new Problem('resource_not_found', { resource: 'tenant' })
  return toTenantView(row)
}

export async function updateTenant(
  call: CallContext,
  id: string,
  input: Partial<Pick<TenantView, 'name' | 'contacts'>>,
): Promise<TenantView> {
  const { store, clock } = call.service
  const { contacts, ...otherFields } = input
  const changes = { ...otherFields, ...(contacts && { contacts: JSON.stringify(contacts) }) }
  return toTenantView(
    await store.updateTenant(
      id,
      changes,
      clock.now(),
      createAuditEntry(call, 'tenant.updated', { id, tenant: id }, input),
    ),
  )
}

export async function eraseTenant(call: CallContext, id: string): Promise<void> {
  const { service } = call
  const { store, cacheInvalidator, clock, shutdownSignal } = service
  const erasureStart = store.beginErasure(id, createAuditEntry(call, 'tenant.erased', { id, tenant: id }))
  const isFound = await cacheInvalidator.invalidateAfter(
    'api_keys',
    cacheInvalidator.invalidateAfter(`tenant:${id}`, erasureStart),
  )
  if (!isFound) throw new Problem('resource_not_found', { resource: 'tenant' })
  const deadline = clock.monotonic() + INLINE_ERASURE_TIMEOUT_MS
  let hasMoreRows = true
  while (hasMoreRows && clock.monotonic() < deadline && !shutdownSignal.aborted)
    hasMoreRows = await eraseTenantBatch(service, id)
}
