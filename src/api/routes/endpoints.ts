import { Type } from '@sinclair/typebox'
import { extractJsonText, parseJsonLossless } from '../../domain/json/document.ts'
import { LIMITS } from '../../domain/limits.ts'
import {
  createEndpoint,
  deleteEndpoint,
  getEndpoint,
  listEndpoints,
  updateEndpoint,
} from '../../service/endpoints/manage.ts'
import { rotateSecret } from '../../service/endpoints/rotate.ts'
import { testEndpoint } from '../../service/endpoints/test.ts'
import { defineRoute, MANAGE_ROLES, READ_ROLES } from '../route.ts'
import {
  createEnumSchema,
  createIdParams,
  createListSchema,
  createObjectSchema,
  PaginationParameters,
  TenantFilter,
} from '../schema.ts'
import { ATTEMPT_RESULT_FIELDS, ResponseBody } from './deliveries.ts'
import { CreatedEndpoint, Endpoint, EndpointCreate, EndpointUpdate, Rotation } from './endpoint-schemas.ts'

/** Parses without rounding, so that an inexact number in `filter` is rejected. */
const readBody = (bytes: Buffer): unknown => parseJsonLossless(extractJsonText(bytes))

const RotateRequest = createObjectSchema(
  {
    overlap_seconds: Type.Optional(
      Type.Integer({
        description:
          "How long the previous secret keeps signing. Defaults to the server's `--rotation-overlap`. 0 expires every previous secret immediately.",
        minimum: 0,
        maximum: LIMITS.overlapSeconds,
      }),
    ),
  },
  'RotateRequest',
  'The options of a secret rotation.',
)
const TestResult = createObjectSchema(
  {
    ok: Type.Boolean({ description: 'Whether the receiver responded with a 2xx status.' }),
    ...ATTEMPT_RESULT_FIELDS,
    response_body: ResponseBody,
  },
  'TestResult',
  'The result of a test request.',
)

export const endpointRoutes = [
  defineRoute({
    id: 'createEndpoint',
    method: 'POST',
    path: '/v1/webhook_endpoints',
    summary: 'Create an endpoint',
    description:
      "Registers a destination for a tenant's events, and returns it with its signing secret. The secret " +
      'cannot be read again. A tenant may have 100 endpoints (`--max-endpoints`). A pull endpoint takes ' +
      'no `url`, `headers`, `oauth2`, `tls`, `rate_limit`, `max_concurrency` or `timeout_seconds`.',
    roles: MANAGE_ROLES,
    body: EndpointCreate,
    readBody,
    status: 201,
    response: CreatedEndpoint,
    handle: (call) => createEndpoint(call, call.body),
  }),
  defineRoute({
    id: 'listEndpoints',
    method: 'GET',
    path: '/v1/webhook_endpoints',
    summary: 'List endpoints',
    description:
      'Returns endpoints, newest first. They never include a secret or the value of a custom header.',
    roles: READ_ROLES,
    query: createObjectSchema({
      ...TenantFilter,
      health: Type.Optional(
        createEnumSchema(['failing', 'disabled'], {
          description: 'Returns only failing, or only disabled, endpoints.',
        }),
      ),
      ...PaginationParameters,
    }),
    response: createListSchema(Endpoint),
    handle: (call) => listEndpoints(call, call.query),
  }),
  defineRoute({
    id: 'getEndpoint',
    method: 'GET',
    path: '/v1/webhook_endpoints/{id}',
    summary: 'Get an endpoint',
    description: 'Returns the status and the settings of an endpoint, without its secrets.',
    roles: READ_ROLES,
    params: createIdParams('endpoint'),
    response: Endpoint,
    handle: (call) => getEndpoint(call, call.params.id),
  }),
  defineRoute({
    id: 'updateEndpoint',
    method: 'PATCH',
    path: '/v1/webhook_endpoints/{id}',
    summary: 'Update an endpoint',
    description:
      'Changes the settings of an endpoint, or disables or enables it. An omitted field keeps its value, ' +
      'and `null` clears it. Disabling fails the pending deliveries. If `url` moves to another origin, ' +
      'stored `headers`, `oauth2` and client certificate must be sent again or cleared.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: EndpointUpdate,
    readBody,
    response: Endpoint,
    handle: (call) => updateEndpoint(call, call.params.id, call.body),
  }),
  defineRoute({
    id: 'deleteEndpoint',
    method: 'DELETE',
    path: '/v1/webhook_endpoints/{id}',
    summary: 'Delete an endpoint',
    description:
      'Deletes an endpoint. Its retries stop and its pending deliveries fail. Its history is kept.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    handle: (call) => deleteEndpoint(call, call.params.id),
  }),
  defineRoute({
    id: 'rotateSecret',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/rotate_secret',
    summary: 'Rotate a secret',
    description:
      'Generates a new signing secret for an endpoint. The previous secret also signs each request until ' +
      'the overlap ends. At most five secrets sign at a time.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: RotateRequest,
    response: Rotation,
    handle: (call) => rotateSecret(call, call.params.id, call.body),
  }),
  defineRoute({
    id: 'testEndpoint',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/test',
    summary: 'Send a test request',
    description:
      'Sends one signed request to a push endpoint, and waits for the result. The response is a 200 even ' +
      'if the receiver fails: check `ok`. A successful test clears `failing_since`.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    response: TestResult,
    handle: (call) => testEndpoint(call, call.params.id),
  }),
]
