import { DEFAULT_TENANT, OPERATOR_TENANT } from './event.ts'
import { Problem } from './problem.ts'
import type { ResourceName } from './problem-reasons.ts'

export const ROLES = ['admin', 'publish', 'manager', 'viewer'] as const
export type Role = (typeof ROLES)[number]

export const LOCALES = ['pt-BR', 'en'] as const
export type Locale = (typeof LOCALES)[number]

/** The authenticated API key or portal link. */
export interface Caller {
  id: string
  role: Role
  tenant: string | null
  locale: Locale | null
  expires_at: number | null
}

/** The tenant to which a list is restricted; undefined means all tenants. */
export function resolveTenantFilter(caller: Caller, requestedTenant: string | undefined): string | undefined {
  if (caller.tenant === null) return requestedTenant
  if (requestedTenant !== undefined && requestedTenant !== caller.tenant) {
    throw new Problem('tenant_not_allowed', { field: 'tenant' })
  }
  return caller.tenant
}

export function resolveTargetTenant(caller: Caller, requestedTenant: string | undefined): string {
  return resolveTenantFilter(caller, requestedTenant) ?? DEFAULT_TENANT
}

/**
 * The operator's tenant accepts no published event and no key. `path` is a field prefix, such as
 * `events[3].`.
 */
export function assertTenantNotReserved(tenant: string | null | undefined, path = ''): void {
  if (tenant === OPERATOR_TENANT) throw new Problem('tenant_reserved', { field: `${path}tenant` })
}

/**
 * Returns `entity`. Another tenant's entity gives the same 404 as a missing one, so its existence is not
 * disclosed.
 */
export function assertTenantAccess<Entity extends { tenant: string }>(
  caller: Caller,
  entity: Entity | undefined,
  resource: ResourceName,
): Entity {
  if (!entity || (caller.tenant !== null && entity.tenant !== caller.tenant))
    throw new Problem('resource_not_found', { resource })
  return entity
}
