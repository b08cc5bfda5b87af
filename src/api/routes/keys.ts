import { Type } from '@sinclair/typebox'
import { ROLES } from '../../domain/access.ts'
import { formatTime } from '../../lib/time-format.ts'
import {
  createKey,
  createLink,
  DEFAULT_LINK_TTL_SECONDS,
  deleteKey,
  listKeys,
  listLinks,
} from '../../service/keys.ts'
import { ADMIN_ROLES, defineRoute } from '../route.ts'
import {
  CreatedAt,
  createEnumSchema,
  createIdParams,
  createIdSchema,
  createLineSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  OwnerTenant,
  PaginationParameters,
  TenantFilter,
  TenantId,
  Text,
  Time,
} from '../schema.ts'
import { Locale, TenantParams } from './tenants.ts'

export const Role = createEnumSchema(ROLES, {
  title: 'Role',
  description: 'The role of a key or portal link, which determines the operations that it may call.',
})
const LinkRole = createEnumSchema(['manager', 'viewer'], { description: 'The role that the link grants.' })
const BoundTenant = createNullableSchema(Text, 'The tenant that the key is bound to, if any.')
const KEY_DESCRIPTION = 'Free text that describes the key.'

const KEY_FIELDS = {
  id: createIdSchema('key'),
  role: Role,
  tenant: BoundTenant,
  description: createNullableSchema(Text, KEY_DESCRIPTION),
  created_at: CreatedAt,
}
const ApiKey = createObjectSchema(KEY_FIELDS, 'ApiKey', 'An API key, without its secret value.')
const CreatedApiKey = createObjectSchema(
  { ...KEY_FIELDS, key: describeField(Text, 'The bearer token. Only this response contains it.') },
  'CreatedApiKey',
  'A new API key with its secret value.',
)
export const KeyCreate = createObjectSchema(
  {
    role: Role,
    tenant: Type.Optional(
      createNullableSchema(
        TenantId,
        'Binds the key to a tenant. Required for `manager` and `viewer`, optional for `publish`, and invalid for `admin`.',
      ),
    ),
    description: Type.Optional(createNullableSchema(createLineSchema(200), KEY_DESCRIPTION)),
  },
  'ApiKeyCreate',
  'The attributes of a new API key.',
)

const LINK_FIELDS = {
  id: createIdSchema('link'),
  role: LinkRole,
  tenant: OwnerTenant,
  locale: createNullableSchema(Locale, 'The language of the portal. If null, the browser selects it.'),
  expires_at: describeField(Time, 'When the link stops working.'),
  created_at: CreatedAt,
}
const PortalLink = createObjectSchema(LINK_FIELDS, 'PortalLink', 'A portal link, without its URL.')
const CreatedPortalLink = createObjectSchema(
  {
    ...LINK_FIELDS,
    url: describeField(Text, 'The link, which includes its token. Only this response contains it.'),
  },
  'CreatedPortalLink',
  'A new portal link with its URL.',
)
const LinkCreate = Type.Partial(
  createObjectSchema({
    role: { ...LinkRole, default: 'manager' },
    locale: Locale,
    expires_in_seconds: Type.Integer({
      description: 'The lifetime of the link: one hour by default, and 30 days at most.',
      minimum: 1,
      maximum: 30 * 24 * 3600,
      default: DEFAULT_LINK_TTL_SECONDS,
    }),
  }),
  { title: 'PortalLinkCreate', description: 'The attributes of a new portal link.' },
)

const Caller = createObjectSchema(
  {
    id: createIdSchema('key or portal link'),
    role: Role,
    tenant: BoundTenant,
    locale: createNullableSchema(Locale, 'The language of a portal link, if it has one.'),
    expires_at: createNullableSchema(Time, 'When a portal link expires. Null for an API key.'),
  },
  'Caller',
  'The key or portal link that authenticated a request.',
)

export const keyRoutes = [
  defineRoute({
    id: 'getCaller',
    method: 'GET',
    path: '/v1/me',
    summary: 'Get the caller',
    description: 'Returns the role and the tenant of the key or portal link that authenticates this request.',
    roles: ROLES,
    response: Caller,
    handle: async ({ caller }) => ({ ...caller, expires_at: formatTime(caller.expires_at) }),
  }),
  defineRoute({
    id: 'createApiKey',
    method: 'POST',
    path: '/v1/api_keys',
    summary: 'Create an API key',
    description: 'Creates a key. Only this response contains its value.',
    roles: ADMIN_ROLES,
    body: KeyCreate,
    status: 201,
    response: CreatedApiKey,
    handle: (call) => createKey(call, call.body),
  }),
  defineRoute({
    id: 'listApiKeys',
    method: 'GET',
    path: '/v1/api_keys',
    summary: 'List API keys',
    description: 'Returns keys, newest first, without their values.',
    roles: ADMIN_ROLES,
    query: createObjectSchema({ ...TenantFilter, ...PaginationParameters }),
    response: createListSchema(ApiKey),
    handle: (call) => listKeys(call, call.query),
  }),
  defineRoute({
    id: 'deleteApiKey',
    method: 'DELETE',
    path: '/v1/api_keys/{id}',
    summary: 'Delete an API key',
    description:
      'Revokes a key. A request that uses it is then a 401, including one whose body is still arriving.',
    roles: ADMIN_ROLES,
    params: createIdParams('key'),
    handle: (call) => deleteKey(call, 'api_key', call.params.id),
  }),
  defineRoute({
    id: 'createPortalLink',
    method: 'POST',
    path: '/v1/tenants/{id}/portal_links',
    summary: 'Create a portal link',
    description:
      'Creates a URL that opens the portal for one tenant. It contains a `manager` or `viewer` key that ' +
      'expires.',
    roles: ADMIN_ROLES,
    params: TenantParams,
    body: LinkCreate,
    status: 201,
    response: CreatedPortalLink,
    handle: (call) =>
      createLink(
        call,
        call.params.id,
        call.body,
        call.service.settings.publicUrl ?? `http://${call.request.host}`,
      ),
  }),
  defineRoute({
    id: 'listPortalLinks',
    method: 'GET',
    path: '/v1/tenants/{id}/portal_links',
    summary: 'List portal links',
    description: 'Returns the portal links of a tenant, newest first, without their URLs.',
    roles: ADMIN_ROLES,
    params: TenantParams,
    query: createObjectSchema(PaginationParameters),
    response: createListSchema(PortalLink),
    handle: (call) => listLinks(call, call.params.id, call.query),
  }),
  defineRoute({
    id: 'deletePortalLink',
    method: 'DELETE',
    path: '/v1/tenants/{id}/portal_links/{link_id}',
    summary: 'Delete a portal link',
    description: 'Revokes a portal link before it expires.',
    roles: ADMIN_ROLES,
    params: createObjectSchema({ id: TenantId, link_id: createIdSchema('link') }),
    handle: (call) => deleteKey(call, 'portal_link', call.params.link_id, call.params.id),
  }),
]
