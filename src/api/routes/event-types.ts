import { Type } from '@sinclair/typebox'
import { readEventTypeBody } from '../../domain/json/publish-body.ts'
import {
  deleteEventType,
  type EventTypeInput,
  getEventType,
  listEventTypes,
  putEventType,
} from '../../service/event-types.ts'
import { ADMIN_ROLES, defineRoute, READ_ROLES } from '../route.ts'
import {
  createListSchema,
  createMultilineSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  PaginationParameters,
  Text,
  Time,
  TypeName,
} from '../schema.ts'

const NameParams = createObjectSchema({
  name: describeField(TypeName, 'The event type: letters, digits and `_ . : / -`. Write `/` as `%2F`.'),
})
const INPUT_FIELDS = {
  description: createNullableSchema(
    createMultilineSchema(2000),
    'What the event means, as shown in the portal.',
  ),
  schema: Type.Unknown({ description: "A JSON Schema that each event's `data` must match, or null." }),
  example: Type.Unknown({
    description: 'An example of `data`, stored byte for byte. It must match `schema`.',
  }),
}
const EventTypeDefinition = Type.Partial(createObjectSchema(INPUT_FIELDS), {
  title: 'EventTypeInput',
  description: 'The definition of an event type.',
})
const EventType = createObjectSchema(
  {
    name: describeField(Text, 'The event type.'),
    ...INPUT_FIELDS,
    schema_text: createNullableSchema(Text, '`schema` as JSON text, for parsers that round numbers.'),
    example_text: createNullableSchema(Text, '`example` as JSON text, for parsers that round numbers.'),
    updated_at: describeField(Time, 'When it was last saved.'),
  },
  'EventType',
  'An entry in the catalogue of event types.',
)

export const eventTypeRoutes = [
  defineRoute({
    id: 'putEventType',
    method: 'PUT',
    path: '/v1/event_types/{name}',
    summary: 'Save an event type',
    description:
      'Adds an event type to the catalogue, or replaces its whole definition. A `schema` applies from the ' +
      'next publish. A type that is not in the catalogue is published without validation.',
    roles: ADMIN_ROLES,
    params: NameParams,
    body: EventTypeDefinition,
    readBody: readEventTypeBody,
    response: EventType,
    hasRawJson: true,
    handle: (call) => putEventType(call, call.params.name, call.body as EventTypeInput),
  }),
  defineRoute({
    id: 'listEventTypes',
    method: 'GET',
    path: '/v1/event_types',
    summary: 'List event types',
    description: 'Returns the catalogue, sorted by name. All tenants read the same catalogue.',
    roles: READ_ROLES,
    query: createObjectSchema(PaginationParameters),
    response: createListSchema(EventType),
    hasRawJson: true,
    handle: (call) => listEventTypes(call, call.query),
  }),
  defineRoute({
    id: 'getEventType',
    method: 'GET',
    path: '/v1/event_types/{name}',
    summary: 'Get an event type',
    description: 'Returns one entry of the catalogue.',
    roles: READ_ROLES,
    params: NameParams,
    response: EventType,
    hasRawJson: true,
    handle: (call) => getEventType(call, call.params.name),
  }),
  defineRoute({
    id: 'deleteEventType',
    method: 'DELETE',
    path: '/v1/event_types/{name}',
    summary: 'Delete an event type',
    description: 'Removes an event type from the catalogue, which ends its validation. Its events are kept.',
    roles: ADMIN_ROLES,
    params: NameParams,
    handle: (call) => deleteEventType(call, call.params.name),
  }),
]
