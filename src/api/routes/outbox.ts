import { discardRefusal, getRefusal, listRefusals, retryRefusal } from '../../service/refusals.ts'
import { ADMIN_ROLES, defineRoute } from '../route.ts'
import {
  createIdParams,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  PaginationParameters,
  ProblemCodeSchema,
  ProblemParamsSchema,
  ProblemReasonSchema,
  TenantFilter,
  Text,
  Time,
} from '../schema.ts'
import { EVENT_METADATA_FIELDS, Receipt } from './events.ts'

const REFUSAL_FIELDS = {
  ...EVENT_METADATA_FIELDS,
  code: ProblemCodeSchema,
  reason: createNullableSchema(
    ProblemReasonSchema,
    'The exact cause. Null if it was stored before reasons existed.',
  ),
  params: createNullableSchema(ProblemParamsSchema, 'The values in `detail`. Null if `reason` is null.'),
  detail: describeField(Text, 'The cause as an English sentence.'),
  created_at: describeField(Time, 'When the event was written to the outbox.'),
  refused_at: describeField(Time, 'When it was rejected.'),
}
const Refusal = createObjectSchema(
  REFUSAL_FIELDS,
  'Refusal',
  'An outbox event that was rejected after its transaction committed.',
)
const RefusalDetail = createObjectSchema(
  { ...REFUSAL_FIELDS, data_text: describeField(Text, "The event's `data`, as JSON text.") },
  'RefusalDetail',
  'A refusal with the data of its event.',
)

export const outboxRoutes = [
  defineRoute({
    id: 'listRefusals',
    method: 'GET',
    path: '/v1/outbox/refusals',
    summary: 'List refusals',
    description:
      'Returns the outbox events that were rejected after their transaction committed, newest first. On ' +
      'SQLite, which has no outbox, the list is empty.',
    roles: ADMIN_ROLES,
    query: createObjectSchema({ ...TenantFilter, ...PaginationParameters }),
    response: createListSchema(Refusal),
    handle: (call) => listRefusals(call, call.query),
  }),
  defineRoute({
    id: 'getRefusal',
    method: 'GET',
    path: '/v1/outbox/refusals/{id}',
    summary: 'Get a refusal',
    description: 'Returns a rejected outbox event with its data.',
    roles: ADMIN_ROLES,
    params: createIdParams('event'),
    response: RefusalDetail,
    handle: (call) => getRefusal(call, call.params.id),
  }),
  defineRoute({
    id: 'retryRefusal',
    method: 'POST',
    path: '/v1/outbox/refusals/{id}/retry',
    summary: 'Retry a refusal',
    description:
      'Publishes a rejected outbox event again, under its original id. If it is rejected again, the ' +
      'response is that error and the refusal is kept.',
    roles: ADMIN_ROLES,
    params: createIdParams('event'),
    status: 202,
    response: Receipt,
    handle: (call) => retryRefusal(call, call.params.id),
  }),
  defineRoute({
    id: 'discardRefusal',
    method: 'DELETE',
    path: '/v1/outbox/refusals/{id}',
    summary: 'Discard a refusal',
    description: 'Deletes a rejected outbox event without publishing it.',
    roles: ADMIN_ROLES,
    params: createIdParams('event'),
    handle: (call) => discardRefusal(call, call.params.id),
  }),
]
