import { Type } from '@sinclair/typebox'
import { listNotifications, markNotificationRead, NOTIFICATION_TYPES } from '../../service/notifications.ts'
import { defineRoute, MANAGE_ROLES, READ_ROLES } from '../route.ts'
import {
  CreatedAt,
  createEnumSchema,
  createIdParams,
  createIdSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  OwnerTenant,
  PaginationParameters,
  TenantFilter,
  Text,
  Time,
} from '../schema.ts'
import { DisabledReason } from './endpoint-schemas.ts'

const Notification = createObjectSchema(
  {
    id: createIdSchema('notification'),
    tenant: OwnerTenant,
    type: createEnumSchema(NOTIFICATION_TYPES, {
      description: 'A delivery to the endpoint exhausted its attempts, or Lacre disabled the endpoint.',
    }),
    endpoint_id: createIdSchema('endpoint'),
    endpoint_url: createNullableSchema(Text, 'The URL of the endpoint. Null for a pull endpoint.'),
    disabled_reason: DisabledReason,
    read_at: createNullableSchema(Time, 'When it was marked as read. Null if it is unread.'),
    created_at: CreatedAt,
  },
  'Notification',
  'A notice to a tenant that an endpoint is failing or was disabled.',
)

export const notificationRoutes = [
  defineRoute({
    id: 'listNotifications',
    method: 'GET',
    path: '/v1/notifications',
    summary: 'List notifications',
    description: 'Returns notifications about failing and disabled endpoints, newest first.',
    roles: READ_ROLES,
    query: createObjectSchema({
      ...TenantFilter,
      unread: Type.Optional(
        Type.Boolean({ description: 'Returns only unread (`true`) or only read (`false`) notifications.' }),
      ),
      ...PaginationParameters,
    }),
    response: createListSchema(Notification),
    handle: (call) => listNotifications(call, call.query),
  }),
  defineRoute({
    id: 'readNotification',
    method: 'POST',
    path: '/v1/notifications/{id}/read',
    summary: 'Mark a notification as read',
    description: 'Sets `read_at`, and returns the notification.',
    roles: MANAGE_ROLES,
    params: createIdParams('notification'),
    response: Notification,
    handle: (call) => markNotificationRead(call, call.params.id),
  }),
]
