import { Type } from '@sinclair/typebox'
import { acknowledgeDeliveries, DEFAULT_PULL_LIMIT, pullDeliveries } from '../../service/endpoints/pull.ts'
import { onResponseEnd } from '../response-end.ts'
import { defineRoute, MANAGE_ROLES } from '../route.ts'
import {
  Count,
  createIdParams,
  createLineSchema,
  createMapSchema,
  createObjectSchema,
  describeField,
  Text,
} from '../schema.ts'

const PullRequest = createObjectSchema(
  {
    limit: Type.Optional(
      Type.Integer({
        description: 'The maximum number of deliveries. A response also ends at 4 MiB of `data`.',
        minimum: 1,
        maximum: 1000,
        default: DEFAULT_PULL_LIMIT,
      }),
    ),
    wait_seconds: Type.Optional(
      Type.Number({
        description: 'How long to wait if no delivery is due.',
        minimum: 0,
        maximum: 60,
        default: 0,
      }),
    ),
  },
  'PullRequest',
  'The options of a pull.',
)
const PulledDelivery = createObjectSchema(
  {
    delivery_id: describeField(Text, 'The id to acknowledge.'),
    headers: createMapSchema(Text, {
      description: 'The headers that a push would have, signed at the pull.',
    }),
    body: describeField(Text, 'The body that a push would have.'),
  },
  'PulledDelivery',
  'A delivery that a pull endpoint fetched.',
)

export const pullRoutes = [
  defineRoute({
    id: 'pullDeliveries',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/pull',
    summary: 'Pull deliveries',
    description:
      'Returns the due deliveries of a pull endpoint. Each pull is an attempt: a delivery that is not ' +
      'acknowledged within 60 seconds times out, and is due again after the next delay of the retry ' +
      'schedule.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: PullRequest,
    response: createObjectSchema({
      data: Type.Array(PulledDelivery, { description: 'The deliveries, earliest due first.' }),
    }),
    async handle(call) {
      const connection = new AbortController()
      onResponseEnd(call.reply.raw, () => connection.abort())
      return { data: await pullDeliveries(call, call.params.id, call.body, connection.signal) }
    },
  }),
  defineRoute({
    id: 'acknowledgeDeliveries',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/ack',
    summary: 'Acknowledge deliveries',
    description:
      'Marks pulled deliveries as `succeeded`. A late acknowledgement also counts, and a repeated one ' +
      'changes nothing.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: createObjectSchema({
      delivery_ids: Type.Array(createLineSchema(255), {
        description: 'The `delivery_id` of each processed delivery.',
        minItems: 1,
        maxItems: 1000,
      }),
    }),
    response: createObjectSchema({
      acknowledged: describeField(Count, 'How many of `delivery_ids` this endpoint has pulled.'),
    }),
    handle: async (call) => ({
      acknowledged: await acknowledgeDeliveries(call, call.params.id, call.body.delivery_ids),
    }),
  }),
]
