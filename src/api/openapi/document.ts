import { STATUS_CODES } from 'node:http'
import { type TObject, Type } from '@sinclair/typebox'
import { PROBLEM_CONTENT_TYPE } from '../problems.ts'
import { getSuccessStatus, type Route } from '../route.ts'
import {
  createObjectSchema,
  describeField,
  ProblemCodeSchema,
  ProblemParamsSchema,
  ProblemReasonSchema,
  Text,
} from '../schema.ts'
import { buildAttemptErrorCatalog } from './attempt-error-catalog.ts'
import { API_DESCRIPTION, TAG_GROUPS } from './overview.ts'
import { buildProblemCatalog } from './problem-catalog.ts'
import type { JsonSchema, OpenApiDocument, Operation, Parameter } from './types.ts'

const ProblemDocument = createObjectSchema(
  {
    type: describeField(Text, 'Always `about:blank`.'),
    title: describeField(Text, 'The name of the HTTP status.'),
    status: Type.Integer({ description: 'The HTTP status.' }),
    code: ProblemCodeSchema,
    reason: ProblemReasonSchema,
    params: ProblemParamsSchema,
    detail: describeField(Text, 'The cause as an English sentence, which may change.'),
    field: Type.Optional(describeField(Text, 'The invalid input, such as `events[3].type`.')),
    request_id: Type.Optional(describeField(Text, "Identifies the request in the server's log.")),
  },
  'ProblemDocument',
  'The body of every error response, as defined by RFC 9457.',
)

const PROBLEM_CONTENT = { [PROBLEM_CONTENT_TYPE]: { schema: ProblemDocument } }
const ERROR_RESPONSES = {
  '4XX': { description: 'The request was rejected.', content: PROBLEM_CONTENT },
  '500': { description: 'An internal error occurred.', content: PROBLEM_CONTENT },
  '503': { description: 'The node or its database is unavailable.', content: PROBLEM_CONTENT },
}

function buildParameters(location: Parameter['in'], objectSchema: TObject | undefined): Parameter[] {
  return Object.entries(objectSchema?.properties ?? {}).map(([name, schema]) => {
    return { name, in: location, required: objectSchema?.required?.includes(name) ?? false, schema }
  })
}

function buildOperation(route: Route): Operation {
  const { id, path, summary, description, roles, body, response, contentType = 'application/json' } = route
  const status = getSuccessStatus(route)
  const roleList = roles?.map((role) => `\`${role}\``).join(', ') ?? 'no key is required'
  return {
    operationId: id,
    tags: [path.startsWith('/v1/') ? (path.split('/')[2] as string) : 'operations'],
    summary,
    description: `${description}\n\n**Roles:** ${roleList}`,
    ...(roles ? { 'x-roles': roles } : { security: [] }),
    parameters: [
      ...buildParameters('path', route.params),
      ...buildParameters('query', route.query),
      ...buildParameters('header', route.headers),
    ],
    ...(body && {
      requestBody: {
        required: body.required !== undefined,
        content: { 'application/json': { schema: body } },
      },
    }),
    responses: {
      [status]: {
        description: STATUS_CODES[status] as string,
        ...(response && { content: { [contentType.split(';')[0] as string]: { schema: response } } }),
      },
      ...ERROR_RESPONSES,
    },
  }
}

/** Copies `value`. Each schema that has a `title` is moved to `namedSchemas`, and replaced by a `$ref`. */
function extractNamedSchemas(value: unknown, namedSchemas: Record<string, JsonSchema>): unknown {
  if (Array.isArray(value)) return value.map((item) => extractNamedSchemas(item, namedSchemas))
  if (typeof value !== 'object' || value === null) return value
  const copy = Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, extractNamedSchemas(member, namedSchemas)]),
  )
  // Other tools either reject a range of surrogates, or interpret it as forbidding every emoji.
  if (typeof copy.pattern === 'string') copy.pattern = copy.pattern.replace('\\ud800-\\udfff', '')
  if (typeof copy.title !== 'string') return copy
  if (JSON.stringify(namedSchemas[copy.title] ?? copy) !== JSON.stringify(copy))
    throw new Error(`Two different schemas have the title ${copy.title}.`)
  namedSchemas[copy.title] = copy
  return { $ref: `#/components/schemas/${copy.title}` }
}

export function buildOpenApiDocument(routes: readonly Route[], version: string): OpenApiDocument {
  const paths: OpenApiDocument['paths'] = {}
  const schemas: Record<string, JsonSchema> = {}
  for (const route of routes) {
    paths[route.path] = {
      ...paths[route.path],
      [route.method.toLowerCase()]: extractNamedSchemas(buildOperation(route), schemas) as Operation,
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Lacre',
      version,
      description: API_DESCRIPTION,
      license: { name: 'MIT', identifier: 'MIT' },
    },
    security: [{ key: [] }],
    paths,
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } }, schemas },
    'x-tagGroups': TAG_GROUPS,
    'x-problem-codes': buildProblemCatalog(),
    'x-attempt-errors': buildAttemptErrorCatalog(),
  }
}
