// Generates the client's types, its table of operations and the API reference from the routes: npm run api-types
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { compile } from 'json-schema-to-typescript'
import { buildOpenApiDocument } from '../src/api/openapi/document.ts'
import type { Content, JsonSchema, Operation } from '../src/api/openapi/types.ts'
import { ROUTES } from '../src/api/routes/index.ts'
import { getSuccessResponse, listOperations } from './api-reference/operations.ts'
import { renderApiReference } from './api-reference/render.ts'

const BANNER = "// Generated from the server's routes by `npm run api-types`. Do not edit."
const UNDEFINED_SCHEMA = { tsType: 'undefined' }

const resolveFromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url))
const getJsonSchema = (content?: Content): object => content?.['application/json']?.schema ?? UNDEFINED_SCHEMA

function buildObjectSchema(members: [string, object][], required = members.map(([name]) => name)): object {
  return { type: 'object', properties: Object.fromEntries(members), required, additionalProperties: false }
}

function buildOperationSchema(operation: Operation): object {
  const queryParameters = operation.parameters.filter((parameter) => parameter.in === 'query')
  const querySchema = buildObjectSchema(
    queryParameters.map(({ name, schema }) => [name, schema]),
    queryParameters.filter(({ required }) => required).map(({ name }) => name),
  )
  return buildObjectSchema([
    ['query', queryParameters.length > 0 ? querySchema : UNDEFINED_SCHEMA],
    ['body', getJsonSchema(operation.requestBody?.content)],
    ['response', getJsonSchema(getSuccessResponse(operation).content)],
  ])
}

/** A `JSON.parse` reviver. A schema that has only a description would otherwise compile to an object type. */
function markUnconstrainedAsUnknown(_: string, value: unknown): unknown {
  const { description, ...keywords } = (value ?? {}) as JsonSchema
  return typeof description === 'string' && Object.keys(keywords).length === 0
    ? { description, tsType: 'unknown' }
    : value
}

function formatTypeScript(code: string): string {
  const args = ['format', '--stdin-file-path=src/sdk/api/types.ts']
  const options = { input: `${BANNER}\n\n${code}`, cwd: resolveFromRoot(''), encoding: 'utf8' } as const
  return execFileSync(resolveFromRoot('node_modules/.bin/biome'), args, options)
}

/** Returns the text of each generated file, by its absolute path. */
export async function generateFiles(): Promise<Record<string, string>> {
  const document = buildOpenApiDocument(ROUTES, '')
  const operations = listOperations(document).filter(({ path }) => path.startsWith('/v1/'))
  const schema = buildObjectSchema([
    ...operations.map((operation): [string, object] => [
      operation.operationId,
      buildOperationSchema(operation),
    ]),
    ['refusal', { $ref: '#/components/schemas/ProblemDocument' }],
  ])
  const rootSchema = JSON.parse(
    JSON.stringify({ ...schema, components: document.components }),
    markUnconstrainedAsUnknown,
  )
  const types = await compile(rootSchema, 'Operations', { bannerComment: '', ignoreMinAndMaxItems: true })
  const operationLines = operations.map(
    ({ operationId, method, path }) => `${operationId}: ['${method}', '${path}'],`,
  )
  return {
    [resolveFromRoot('src/sdk/api/types.ts')]: formatTypeScript(types),
    [resolveFromRoot('src/sdk/api/operations.ts')]: formatTypeScript(
      `export const OPERATIONS = {\n${operationLines.join('\n')}\n} as const`,
    ),
    [resolveFromRoot('docs/api-reference.md')]: renderApiReference(document),
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(await generateFiles())) writeFileSync(path, text)
}
