import { assertTenantNotReserved, type Locale, type Role } from '../domain/access.ts'
import { Problem } from '../domain/problem.ts'
import { type Clock, HOUR, SECOND } from '../lib/clock.ts'
import { formatTime } from '../lib/time-format.ts'
import type { KeyRow } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { generateKey, hashKey } from './authenticator.ts'
import { assertIdFormat, formatCreatedAt } from './ids.ts'
import { type List, type PageInput, parsePageQuery, toList } from './pagination.ts'
import type { CallContext, Service } from './service.ts'

export const DEFAULT_LINK_TTL_SECONDS = HOUR / SECOND

/** The subset of `CallContext` that the CLI can build without a running server. */
type KeyCallContext = Pick<CallContext, 'caller'> & {
  service: Pick<Service, 'store' | 'ids'> & { clock: Clock }
}

interface KeyView {
  id: string
  role: Role
  tenant: string | null
  description: string | null
  created_at: string
}

interface LinkView {
  id: string
  role: 'manager' | 'viewer'
  tenant: string
  locale: Locale | null
  expires_at: string
  created_at: string
}

interface LinkInput {
  role?: LinkView['role']
  locale?: Locale
  expires_in_seconds?: number
}

type KeyAttributes = Pick<KeyRow, 'kind' | 'role'> & Partial<Omit<KeyRow, 'id' | 'hash'>>

function toKeyView(row: KeyRow): KeyView {
  return {
    id: row.id,
    role: row.role,
    tenant: row.tenant,
    description: row.description,
    created_at: formatCreatedAt(row),
  }
}

function toLinkView(row: KeyRow): LinkView {
  const { id, role, tenant, locale } = row as KeyRow & Pick<LinkView, 'role' | 'tenant'>
  return {
    id,
    role,
    tenant,
    locale,
    expires_at: formatTime(row.expires_at as number),
    created_at: formatCreatedAt(row),
  }
}

function generateKeyRow(
  { ids, clock }: KeyCallContext['service'],
  attributes: KeyAttributes,
): { key: string; row: KeyRow } {
  const key = generateKey(attributes.kind)
  const defaults = { tenant: null, description: null, locale: null, expires_at: null }
  return {
    key,
    row: { ...defaults, ...attributes, id: ids.generateId('key', clock.now()), hash: hashKey(key) },
  }
}

async function issueKey(
  call: KeyCallContext,
  attributes: KeyAttributes,
): Promise<{ key: string; row: KeyRow }> {
  assertTenantNotReserved(attributes.tenant)
  const { store, clock } = call.service
  const { key, row } = generateKeyRow(call.service, attributes)
  await store.createKey(row, clock.now(), createAuditEntry(call, `${attributes.kind}.created`, row))
  return { key, row }
}

export async function createKey(
  call: KeyCallContext,
  {
    role,
    tenant = null,
    description = null,
  }: { role: Role; tenant?: string | null; description?: string | null },
): Promise<KeyView & { key: string }> {
  if (role === 'admin' && tenant !== null)
    throw new Problem('tenant_not_allowed_for_role', { field: 'tenant', role })
  if ((role === 'manager' || role === 'viewer') && tenant === null)
    throw new Problem('tenant_required_for_role', { field: 'tenant', role })
  const { key, row } = await issueKey(call, { kind: 'api_key', role, tenant, description })
  return { ...toKeyView(row), key }
}

/** Returns the new key, or null if there is an admin key already. */
export async function createFirstAdminKey(service: Service): Promise<string | null> {
  const { key, row } = generateKeyRow(service, {
    kind: 'api_key',
    role: 'admin',
    description: 'Made at the first start',
  })
  return (await service.store.createFirstAdminKey(row)) ? key : null
}

export async function listKeys(
  { service }: KeyCallContext,
  query: PageInput & { tenant?: string },
): Promise<List<KeyView>> {
  return toList(
    await service.store.reader.listKeys('api_key', { ...query, ...parsePageQuery(query, 'key') }),
    toKeyView,
  )
}

export async function createLink(
  call: CallContext,
  tenant: string,
  { role = 'manager', locale, expires_in_seconds = DEFAULT_LINK_TTL_SECONDS }: LinkInput,
  baseUrl: string,
): Promise<LinkView & { url: string }> {
  const expires_at = call.service.clock.now() + expires_in_seconds * SECOND
  const { key, row } = await issueKey(call, {
    kind: 'portal_link',
    role,
    tenant,
    locale: locale ?? null,
    expires_at,
  })
  // Browsers do not send the fragment, so the token appears in no access log or Referer header.
  return { ...toLinkView(row), url: `${baseUrl}/portal/#token=${key}${locale ? `&locale=${locale}` : ''}` }
}

export async function listLinks(
  { service }: CallContext,
  tenant: string,
  query: PageInput,
): Promise<List<LinkView>> {
  return toList(
    await service.store.reader.listKeys('portal_link', { tenant, ...parsePageQuery(query, 'key') }),
    toLinkView,
  )
}

export async function deleteKey(
  call: CallContext,
  kind: KeyRow['kind'],
  id: string,
  tenant?: string,
): Promise<void> {
  const { store, cacheInvalidator } = call.service
  const auditEntry = createAuditEntry(call, `${kind}.deleted`, {
    id: assertIdFormat(id, 'key', kind),
    tenant: null,
  })
  if (!(await cacheInvalidator.invalidateAfter('api_keys', store.deleteKey(kind, id, tenant, auditEntry))))
    throw new Problem('resource_not_found', { resource: kind })
}
