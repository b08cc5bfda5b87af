import { Type } from '@sinclair/typebox'
import { AUDIT_ACTIONS, listAudit } from '../../service/audit.ts'
import { ADMIN_ROLES, defineRoute } from '../route.ts'
import {
  createEnumSchema,
  createIdSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  IdFilter,
  PaginationParameters,
  TenantFilter,
  Text,
  Time,
  TimeRangeParameters,
} from '../schema.ts'
import { Role } from './keys.ts'

const AuditEntry = createObjectSchema(
  {
    id: createIdSchema('entry'),
    tenant: createNullableSchema(Text, 'The tenant of the changed object, if it has one.'),
    actor: describeField(
      Text,
      'The id of the key or portal link, or `LACRE_API_KEY`, `command line` or `library`.',
    ),
    actor_role: Role,
    action: createEnumSchema(AUDIT_ACTIONS, { description: 'What was done.' }),
    target: describeField(Text, 'The id of the changed object.'),
    fields: Type.Array(Text, { description: 'The names of the fields in the request, never their values.' }),
    created_at: describeField(Time, 'When the change was made.'),
  },
  'AuditEntry',
  'One change in the audit trail.',
)

export const auditRoutes = [
  defineRoute({
    id: 'listAudit',
    method: 'GET',
    path: '/v1/audit',
    summary: 'List audit entries',
    description: 'Returns who created, changed, rotated, retried or deleted what, newest first.',
    roles: ADMIN_ROLES,
    query: createObjectSchema({
      ...TenantFilter,
      target: describeField(IdFilter, 'Filters by the id of the changed object.'),
      ...TimeRangeParameters,
      ...PaginationParameters,
    }),
    response: createListSchema(AuditEntry),
    handle: (call) => listAudit(call, call.query),
  }),
]
