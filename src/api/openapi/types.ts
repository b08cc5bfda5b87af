import type { AttemptErrorEntry } from './attempt-error-catalog.ts'
import type { TagGroup } from './overview.ts'
import type { ProblemCodeEntry } from './problem-catalog.ts'

// The subset of OpenAPI 3.1 that Lacre's document uses.

export interface JsonSchema {
  $ref?: string
  title?: string
  description?: string
  type?: string | string[]
  format?: string
  enum?: unknown[]
  default?: unknown
  anyOf?: JsonSchema[]
  properties?: Record<string, JsonSchema>
  required?: string[]
  additionalProperties?: JsonSchema | boolean
  items?: JsonSchema
  minimum?: number
  maximum?: number
  minLength?: number
  maxLength?: number
  minItems?: number
  maxItems?: number
  maxProperties?: number
  uniqueItems?: boolean
}

/** The schema of a request or response body, by media type. */
export type Content = Record<string, { schema: JsonSchema }>

export interface Parameter {
  name: string
  in: 'path' | 'query' | 'header'
  required: boolean
  schema: JsonSchema
}

export interface Operation {
  operationId: string
  tags: string[]
  summary: string
  description: string
  'x-roles'?: readonly string[]
  security?: []
  parameters: Parameter[]
  requestBody?: { required: boolean; content: Content }
  responses: Record<string, { description: string; content?: Content }>
}

export interface OpenApiDocument {
  openapi: string
  info: { title: string; version: string; description: string; license: object }
  security: object[]
  paths: Record<string, Record<string, Operation>>
  components: { securitySchemes: object; schemas: Record<string, JsonSchema> }
  'x-tagGroups': TagGroup[]
  'x-problem-codes': ProblemCodeEntry[]
  'x-attempt-errors': AttemptErrorEntry[]
}
