import { Type } from '@sinclair/typebox'
import {
  type EventDraft,
  validateEvent,
  validateFieldNames,
  validateIdempotencyKey,
} from '../../domain/event-input.ts'
import { readBatchBody, readEventBody } from '../../domain/json/publish-body.ts'
import { LIMITS } from '../../domain/limits.ts'
import { Problem } from '../../domain/problem.ts'
import { getEvent, listEvents, publishBatch, publishEvent } from '../../service/events.ts'
import { defineRoute, PUBLISH_ROLES, READ_ROLES } from '../route.ts'
import {
  Count,
  createIdParams,
  createIdSchema,
  createLineSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  OwnerTenant,
  PaginationParameters,
  TargetTenant,
  TenantFilter,
  Text,
  Time,
  TimeRangeParameters,
  TypeFilter,
  TypeName,
} from '../schema.ts'

const IDEMPOTENCY_HEADER = 'Idempotency-Key'
const BATCH_FIELDS = new Set(['events'])
const IdempotencyKey = Type.Optional(createLineSchema(LIMITS.idempotencyKeyLength))

const EventCreate = createObjectSchema(
  {
    type: TypeName,
    data: Type.Unknown({
      description: `Any JSON value, delivered byte for byte. At most \`--max-data-size\` (1 MiB by default), and ${LIMITS.dataDepth} levels deep.`,
    }),
    tenant: Type.Optional(TargetTenant),
    timestamp: Type.Optional(
      describeField(Time, 'When the event occurred. Defaults to the time of acceptance.'),
    ),
    idempotency_key: describeField(
      IdempotencyKey,
      "Makes the publish safe to repeat: the same key in the same tenant returns the first event's receipt, and sends nothing new.",
    ),
  },
  'EventCreate',
  'An event to publish.',
)
const DeliveryCount = describeField(Count, 'The number of endpoints that the event was queued for.')
export const Receipt = createObjectSchema(
  { id: createIdSchema('event'), deliveries: DeliveryCount },
  'Receipt',
  'The result of publishing one event.',
)

export const EVENT_METADATA_FIELDS = {
  id: createIdSchema('event'),
  tenant: OwnerTenant,
  type: describeField(Text, 'The event type.'),
  timestamp: describeField(Time, 'When the event occurred.'),
  idempotency_key: createNullableSchema(Text, 'The key that it was published with.'),
}
const DataText = describeField(Text, '`data` as JSON text, for parsers that round numbers.')

const EVENT_FIELDS = {
  ...EVENT_METADATA_FIELDS,
  deliveries: DeliveryCount,
  created_at: describeField(Time, 'When it was accepted.'),
  data: Type.Unknown({ description: 'The published JSON value, byte for byte.' }),
}
const StoredEvent = createObjectSchema(EVENT_FIELDS, 'StoredEvent', 'A published event.')
const EventDetail = createObjectSchema(
  { ...EVENT_FIELDS, data_text: DataText },
  'EventDetail',
  'A published event, with its data also as text.',
)

function applyIdempotencyHeader(draft: EventDraft, header: unknown): EventDraft {
  if (header === undefined) return draft
  // Node reads a header's bytes as Latin-1, and the same key in a body is UTF-8.
  const key = validateIdempotencyKey(Buffer.from(String(header), 'latin1').toString(), IDEMPOTENCY_HEADER)
  if ((draft.idempotency_key ?? key) !== key)
    throw new Problem('idempotency_header_mismatch', { field: 'idempotency_key' })
  draft.idempotency_key = key
  return draft
}

export const eventRoutes = [
  defineRoute({
    id: 'publishEvent',
    method: 'POST',
    path: '/v1/events',
    summary: 'Publish an event',
    description:
      'Stores an event, and queues one delivery for each matching endpoint of its tenant. The 202 is sent ' +
      'once the event is on disk. Reusing an idempotency key with another `type`, or other bytes in ' +
      '`data`, is a 409.',
    roles: PUBLISH_ROLES,
    headers: createObjectSchema({
      [IDEMPOTENCY_HEADER]: describeField(
        IdempotencyKey,
        'An alternative to `idempotency_key`. If both are set, they must be equal.',
      ),
    }),
    body: EventCreate,
    readBody: readEventBody,
    publishMode: 'single',
    status: 202,
    response: Receipt,
    handle(call) {
      const draft = validateEvent(call.body, '', call.service.settings.maxDataSize)
      return publishEvent(call, applyIdempotencyHeader(draft, call.request.raw.headers['idempotency-key']))
    },
  }),
  defineRoute({
    id: 'publishBatch',
    method: 'POST',
    path: '/v1/events/batch',
    summary: 'Publish a batch',
    description:
      'Publishes all of the events or none. The body may have 16 MiB. Each event has its own ' +
      '`idempotency_key`, and one conflict rejects the whole batch. The `Idempotency-Key` header is ' +
      'invalid here.',
    roles: PUBLISH_ROLES,
    body: createObjectSchema({
      events: Type.Array(EventCreate, {
        description: 'The events, in order.',
        minItems: 1,
        maxItems: LIMITS.batchEvents,
      }),
    }),
    readBody: readBatchBody,
    publishMode: 'batch',
    status: 202,
    response: createObjectSchema({
      data: Type.Array(Receipt, { description: 'One receipt for each event, in order.' }),
    }),
    async handle(call) {
      // Ignoring the header would let the caller believe that the request is safe to repeat.
      if (call.request.raw.headers['idempotency-key'] !== undefined) {
        throw new Problem('idempotency_header_in_batch', { field: IDEMPOTENCY_HEADER })
      }
      validateFieldNames(call.body, BATCH_FIELDS, '')
      return { data: await publishBatch(call, call.body.events, validateEvent) }
    },
  }),
  defineRoute({
    id: 'listEvents',
    method: 'GET',
    path: '/v1/events',
    summary: 'List events',
    description:
      'Returns events, newest first. A page ends early at 4 MiB of `data`, so a short page is not always ' +
      'the last. `since` and `until` apply to the time of acceptance, not to `timestamp`.',
    roles: READ_ROLES,
    query: createObjectSchema({
      ...TenantFilter,
      ...TypeFilter,
      ...TimeRangeParameters,
      ...PaginationParameters,
    }),
    response: createListSchema(StoredEvent),
    hasRawJson: true,
    handle: (call) => listEvents(call, call.query),
  }),
  defineRoute({
    id: 'getEvent',
    method: 'GET',
    path: '/v1/events/{id}',
    summary: 'Get an event',
    description: 'Returns an event with its data.',
    roles: READ_ROLES,
    params: createIdParams('event'),
    response: EventDetail,
    hasRawJson: true,
    handle: (call) => getEvent(call, call.params.id),
  }),
]
