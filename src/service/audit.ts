import type { Role } from '../domain/access.ts'
import type { IdGenerator } from '../domain/ids.ts'
import type { Clock } from '../lib/clock.ts'
import type { AuditRow } from '../store/index.ts'
import { formatCreatedAt } from './ids.ts'
import {
  type List,
  type PageInput,
  parsePageQuery,
  parseTimeRange,
  type RangeInput,
  toList,
} from './pagination.ts'
import type { CallContext } from './service.ts'

export const AUDIT_ACTIONS = [
  'endpoint.created',
  'endpoint.updated',
  'endpoint.rotated',
  'endpoint.deleted',
  'endpoint.recovered',
  'endpoint.replayed',
  'delivery.retried',
  'api_key.created',
  'api_key.deleted',
  'portal_link.created',
  'portal_link.deleted',
  'event_type.saved',
  'event_type.deleted',
  'refusal.retried',
  'refusal.discarded',
  'tenant.updated',
  'tenant.erased',
  'encryption_key.changed',
] as const
export type AuditAction = (typeof AUDIT_ACTIONS)[number]

interface AuditView {
  id: string
  tenant: string | null
  actor: string
  actor_role: Role
  action: AuditAction
  target: string
  fields: string[]
  created_at: string
}

/** Stores only the keys of `input`, because its values may be secret. */
export function createAuditEntry(
  {
    service: { ids, clock },
    caller,
  }: { service: { ids: IdGenerator; clock: Clock }; caller: CallContext['caller'] },
  action: AuditAction,
  { id: target, tenant }: { id: string; tenant: string | null },
  input: object = {},
): AuditRow {
  const fields = JSON.stringify(Object.keys(input))
  return {
    id: ids.generateId('aud', clock.now()),
    tenant,
    actor: caller.id,
    actor_role: caller.role,
    action,
    target,
    fields,
  }
}

export async function listAudit(
  { service }: CallContext,
  query: PageInput & RangeInput & { tenant?: string; target?: string },
): Promise<List<AuditView>> {
  const page = await service.store.reader.listAudit({
    ...query,
    ...parsePageQuery(query, 'aud'),
    ...parseTimeRange(query),
  })
  return toList(page, (row) => ({
    ...row,
    action: row.action as AuditAction,
    fields: JSON.parse(row.fields),
    created_at: formatCreatedAt(row),
  }))
}
