import { Type } from '@sinclair/typebox'
import { LOCALES } from '../../domain/access.ts'
import { eraseTenant, getTenant, listTenants, updateTenant } from '../../service/tenants.ts'
import { ADMIN_ROLES, defineRoute, READ_ROLES } from '../route.ts'
import {
  createEnumSchema,
  createLineSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  createPatternSchema,
  describeField,
  PaginationParameters,
  TenantId,
  Text,
  Time,
} from '../schema.ts'

export const TenantParams = createObjectSchema({ id: TenantId })
export const Locale = createEnumSchema(LOCALES, {
  title: 'Locale',
  description: 'The language of the portal or of an email.',
})

const Email = createPatternSchema("^[\\w.!#$%&'*+/=?^`{|}~-]+@[\\w.-]+$", 'invalid_email', {
  description: 'One email address.',
  maxLength: 254,
})
const Contact = createObjectSchema(
  { email: Email, locale: Type.Optional(Locale) },
  'Contact',
  'A recipient of notification emails. Without a `locale`, they are in English.',
)
const INPUT_FIELDS = {
  name: createNullableSchema(createLineSchema(200), 'The display name.'),
  contacts: Type.Array(Contact, {
    maxItems: 20,
    description: 'Who is emailed when an endpoint fails or is disabled.',
  }),
}
const TenantUpdate = Type.Partial(createObjectSchema(INPUT_FIELDS), {
  title: 'TenantUpdate',
  description: 'The attributes to change. An omitted field keeps its value.',
})
const Tenant = createObjectSchema(
  {
    id: describeField(Text, 'Your own id for the customer.'),
    ...INPUT_FIELDS,
    erasing: Type.Boolean({ description: 'True if it was deleted and its history is still being removed.' }),
    created_at: describeField(Time, 'When it was first used.'),
  },
  'Tenant',
  'One of your customers.',
)

export const tenantRoutes = [
  defineRoute({
    id: 'listTenants',
    method: 'GET',
    path: '/v1/tenants',
    summary: 'List tenants',
    description: 'Returns tenants, newest first. A tenant exists from the first use of its id.',
    roles: ADMIN_ROLES,
    query: createObjectSchema({
      search: Type.Optional(
        createLineSchema(255, { description: 'Filters by a substring of the id or the name.' }),
      ),
      ...PaginationParameters,
    }),
    response: createListSchema(Tenant),
    handle: (call) => listTenants(call, call.query),
  }),
  defineRoute({
    id: 'getTenant',
    method: 'GET',
    path: '/v1/tenants/{id}',
    summary: 'Get a tenant',
    description: 'Returns the name and the contacts of a tenant.',
    roles: READ_ROLES,
    params: TenantParams,
    response: Tenant,
    handle: (call) => getTenant(call, call.params.id),
  }),
  defineRoute({
    id: 'updateTenant',
    method: 'PATCH',
    path: '/v1/tenants/{id}',
    summary: 'Update a tenant',
    description: 'Sets the name and the contacts of a tenant, and creates the tenant if it does not exist.',
    roles: ADMIN_ROLES,
    params: TenantParams,
    body: TenantUpdate,
    response: Tenant,
    handle: (call) => updateTenant(call, call.params.id, call.body),
  }),
  defineRoute({
    id: 'eraseTenant',
    method: 'DELETE',
    path: '/v1/tenants/{id}',
    summary: 'Erase a tenant',
    description:
      'Erases a tenant with all its data. This cannot be undone. Its keys, portal links and endpoints are ' +
      'removed immediately, and a large history in the background. Until that finishes, a write to the ' +
      'tenant is a 409 `tenant_erasing`.',
    roles: ADMIN_ROLES,
    params: TenantParams,
    handle: (call) => eraseTenant(call, call.params.id),
  }),
]
