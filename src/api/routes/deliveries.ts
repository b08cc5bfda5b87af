import { Type } from '@sinclair/typebox'
import { ATTEMPT_ERROR_REASONS, ATTEMPT_ERRORS } from '../../domain/attempt-errors.ts'
import { DELIVERY_STATUSES } from '../../domain/delivery.ts'
import { getDelivery, listDeliveries, retryDelivery } from '../../service/deliveries.ts'
import { defineRoute, MANAGE_ROLES, READ_ROLES } from '../route.ts'
import {
  Count,
  CreatedAt,
  createEnumSchema,
  createIdParams,
  createIdSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  EndpointFilter,
  IdFilter,
  OwnerTenant,
  PaginationParameters,
  TenantFilter,
  Text,
  Time,
  TimeRangeParameters,
  TypeFilter,
} from '../schema.ts'

const AttemptError = createEnumSchema(ATTEMPT_ERRORS, {
  title: 'AttemptError',
  description: 'The category of a failed attempt. See [attempt errors](#attempt-errors).',
})
const AttemptErrorReason = createEnumSchema(ATTEMPT_ERROR_REASONS, {
  title: 'AttemptErrorReason',
  description: 'The exact cause of a failed attempt: one of the [attempt errors](#attempt-errors).',
})

export const ATTEMPT_RESULT_FIELDS = {
  duration_ms: describeField(Count, 'How long the attempt took.'),
  status_code: createNullableSchema(
    Type.Integer(),
    'The HTTP status of the response. Null if there was none.',
  ),
  error: createNullableSchema(AttemptError, 'The category of the failure. Null on success.'),
  error_reason: createNullableSchema(
    AttemptErrorReason,
    'A stable code for the exact cause. Null on success.',
  ),
  error_detail: createNullableSchema(
    Text,
    'The cause as an English sentence, which may change. Null on success.',
  ),
}
export const ResponseBody = createNullableSchema(Text, 'The first 4 KiB of the response body, as text.')

const ATTEMPT_FIELDS = {
  number: describeField(Count, 'The attempt number, from 1. A manual retry restarts it.'),
  started_at: describeField(Time, 'When the attempt started.'),
  ...ATTEMPT_RESULT_FIELDS,
}
const Attempt = createObjectSchema(
  { ...ATTEMPT_FIELDS, response_body: ResponseBody },
  'Attempt',
  'One request to a receiver, or one pull.',
)
const DeliveryStatus = createEnumSchema(DELIVERY_STATUSES, {
  title: 'DeliveryStatus',
  description: 'The state of a delivery. It is `pending` while it waits for an attempt or is being sent.',
})

const DELIVERY_FIELDS = {
  id: createIdSchema('delivery'),
  tenant: OwnerTenant,
  event_id: createIdSchema('event'),
  event_type: describeField(Text, 'The type of the event.'),
  endpoint_id: createIdSchema('endpoint'),
  status: DeliveryStatus,
  attempt_count: Type.Integer({ description: 'The attempts since it was queued or last retried manually.' }),
  next_attempt_at: createNullableSchema(Time, 'When the next attempt is due. Null unless it is `pending`.'),
  last_attempt: createNullableSchema(
    createObjectSchema(ATTEMPT_FIELDS),
    'The latest attempt, if there is one.',
  ),
  created_at: CreatedAt,
}

const Delivery = createObjectSchema(DELIVERY_FIELDS, 'Delivery', 'One event, queued for one endpoint.')
const DeliveryDetail = createObjectSchema(
  {
    ...DELIVERY_FIELDS,
    body: describeField(Text, 'The exact body of the request.'),
    attempts: Type.Array(Attempt, { description: 'The attempts, oldest first.' }),
  },
  'DeliveryDetail',
  'A delivery with its request body and its attempts.',
)

export const deliveryRoutes = [
  defineRoute({
    id: 'listDeliveries',
    method: 'GET',
    path: '/v1/deliveries',
    summary: 'List deliveries',
    description: 'Returns deliveries, newest first, each with its latest attempt.',
    roles: READ_ROLES,
    query: createObjectSchema({
      ...TenantFilter,
      ...EndpointFilter,
      event_id: describeField(IdFilter, 'Filters by event.'),
      ...TypeFilter,
      status: Type.Optional(DeliveryStatus),
      ...TimeRangeParameters,
      ...PaginationParameters,
    }),
    response: createListSchema(Delivery),
    handle: (call) => listDeliveries(call, call.query),
  }),
  defineRoute({
    id: 'getDelivery',
    method: 'GET',
    path: '/v1/deliveries/{id}',
    summary: 'Get a delivery',
    description: 'Returns a delivery with its request body and its attempts.',
    roles: READ_ROLES,
    params: createIdParams('delivery'),
    response: DeliveryDetail,
    handle: (call) => getDelivery(call, call.params.id),
  }),
  defineRoute({
    id: 'retryDelivery',
    method: 'POST',
    path: '/v1/deliveries/{id}/retry',
    summary: 'Retry a delivery',
    description:
      'Sends a `pending` or `failed` delivery now, and restarts its retry schedule. It is a 409 if the ' +
      'delivery is being sent or has succeeded, or if its endpoint is disabled or deleted.',
    roles: MANAGE_ROLES,
    params: createIdParams('delivery'),
    status: 202,
    response: Delivery,
    handle: (call) => retryDelivery(call, call.params.id),
  }),
]
