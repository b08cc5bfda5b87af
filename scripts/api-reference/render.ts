// Renders the OpenAPI document as the Markdown of docs/api-reference.md.
import type { Content, OpenApiDocument } from '../../src/api/openapi/types.ts'
import {
  type Direction,
  formatDescription,
  formatFieldTable,
  formatType,
  getSchemaName,
  listFields,
  type NamedSchemas,
  resolveSchema,
} from './fields.ts'
import { escapeText, formatCode, formatLink, formatTable, joinBlocks } from './markdown.ts'
import { getSuccessResponse, listOperations, type PathOperation } from './operations.ts'

const BANNER = "<!-- Generated from the server's routes by `npm run api-types`. Do not edit. -->"

interface Section {
  heading: string
  /** The subheadings that the table of contents lists. */
  subheadings: string[]
  body: string
}

function formatRequestLine({ method, path }: PathOperation): string {
  return formatCode(`${method} ${path}`)
}

function renderBody(
  label: string,
  content: Content,
  direction: Direction,
  namedSchemas: NamedSchemas,
): string {
  const [mediaType, { schema }] = Object.entries(content)[0] as [string, Content[string]]
  const name = getSchemaName(schema)
  const fields = listFields(resolveSchema(schema, namedSchemas))
  if (fields.length === 0) return `${label} · ${formatCode(mediaType)}`
  return joinBlocks(
    name ? `${label} · ${formatLink(name)}` : label,
    formatFieldTable(fields, direction, namedSchemas),
  )
}

function renderOperation(operation: PathOperation, namedSchemas: NamedSchemas): string {
  const { summary, description, requestBody } = operation
  const parameters = operation.parameters.map(({ name, schema, required, in: location }) => {
    return { name, schema, location, isRequired: required }
  })
  const response = getSuccessResponse(operation)
  const responseLabel = `**Response** · ${response.status} ${response.description}`
  return joinBlocks(
    `### ${summary}`,
    formatRequestLine(operation),
    description,
    parameters.length > 0 &&
      joinBlocks('**Parameters**', formatFieldTable(parameters, 'request', namedSchemas)),
    requestBody && renderBody('**Request body**', requestBody.content, 'request', namedSchemas),
    response.content ? renderBody(responseLabel, response.content, 'response', namedSchemas) : responseLabel,
  )
}

function buildOperationSections(document: OpenApiDocument): Section[] {
  const groups = document['x-tagGroups']
  const allOperations = listOperations(document)
  for (const { operationId, tags } of allOperations) {
    if (!groups.some((group) => group.tags.includes(tags[0] as string)))
      throw new Error(`The tag ${tags[0]} of ${operationId} is in none of TAG_GROUPS.`)
  }
  return groups.map(({ name, description, tags }) => {
    const operations = tags.flatMap((tag) =>
      allOperations.filter((operation) => operation.tags.includes(tag)),
    )
    const indexRows = operations.map((operation) => [
      formatLink(operation.summary),
      formatRequestLine(operation),
    ])
    return {
      heading: name,
      subheadings: operations.map(({ summary }) => summary),
      body: joinBlocks(
        description,
        formatTable(['Operation', 'Request'], indexRows),
        ...operations.map((operation) => renderOperation(operation, document.components.schemas)),
      ),
    }
  })
}

function buildSchemaSection(document: OpenApiDocument): Section {
  const namedSchemas = document.components.schemas
  const requestSchemaNames = listOperations(document).flatMap(({ requestBody }) =>
    Object.values(requestBody?.content ?? {}).map(({ schema }) => getSchemaName(schema)),
  )
  const entries = Object.entries(namedSchemas).sort(([left], [right]) => left.localeCompare(right, 'en'))
  const subsections = entries.map(([name, schema]) => {
    const direction = requestSchemaNames.includes(name) ? 'request' : 'response'
    return joinBlocks(
      `### ${name}`,
      formatDescription(schema, namedSchemas),
      schema.properties
        ? formatFieldTable(listFields(schema), direction, namedSchemas)
        : `**Type:** ${formatType(schema)}`,
    )
  })
  return {
    heading: 'Schemas',
    subheadings: [],
    body: joinBlocks(
      'The named types of requests and responses. The SDK exports those of the `/v1` operations as `Api.<name>`.',
      entries.map(([name]) => formatLink(name)).join(' · '),
      ...subsections,
    ),
  }
}

function buildErrorSection(document: OpenApiDocument): Section {
  const problemCodes = document['x-problem-codes']
  const codeRows = problemCodes.map(({ code, status, description }) => [
    formatCode(code),
    String(status),
    description,
  ])
  const reasonRows = problemCodes.flatMap(({ code, status, reasons }) =>
    reasons.map(({ reason, params, detail }) => [
      formatCode(reason),
      `${status} ${formatCode(code)}`,
      Object.entries(params)
        .map(([name, type]) => (type === 'string' ? formatCode(name) : `${formatCode(name)} (${type})`))
        .join(', '),
      escapeText(detail).replace(/\{\w+\}/g, formatCode),
    ]),
  )
  const attemptRows = document['x-attempt-errors'].map(({ error_reason, error, description }) => [
    formatCode(error_reason),
    formatCode(error),
    description,
  ])
  return {
    heading: 'Errors',
    subheadings: ['Error codes', 'Error reasons', 'Attempt errors'],
    body: joinBlocks(
      `An error response has a 4xx, 500 or 503 status and a ${formatLink('ProblemDocument')} body, sent as \`application/problem+json\`.`,
      '`code`, `reason` and the names in `params` are stable. The wording of `detail` may change.',
      '### Error codes',
      '`code` is the category of an error, and determines its status.',
      formatTable(['Code', 'Status', 'Cause'], codeRows),
      '### Error reasons',
      '`reason` is the exact cause of an error. A param is a string unless its type is shown.',
      formatTable(['Reason', 'Status and code', 'Params', 'Detail'], reasonRows),
      '### Attempt errors',
      `A failed ${formatLink('Attempt', 'attempt')} or test request has its category in \`error\`, and its exact cause in \`error_reason\`.`,
      formatTable(['Reason', 'Error', 'Cause'], attemptRows),
    ),
  }
}

export function renderApiReference(document: OpenApiDocument): string {
  const sections = [
    ...buildOperationSections(document),
    buildSchemaSection(document),
    buildErrorSection(document),
  ]
  const contentsLines = sections.flatMap(({ heading, subheadings }) => [
    `- ${formatLink(heading)}`,
    ...subheadings.map((subheading) => `  - ${formatLink(subheading)}`),
  ])
  const markdown = joinBlocks(
    BANNER,
    '# API reference',
    document.info.description,
    'A server returns this page at `GET /docs`, and the OpenAPI document that it is generated from at `GET /openapi.json`.',
    '## Contents',
    contentsLines.join('\n'),
    ...sections.map(({ heading, body }) => joinBlocks(`## ${heading}`, body)),
  )
  return `${markdown}\n`
}
