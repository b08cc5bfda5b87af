// The type generator resolves a `$ref` to any file or URL, and copies keywords such as `tsType` into its
// output. It therefore receives a copy of the schema with only allowlisted keywords and internal references.
import type { JSONSchema } from 'json-schema-to-typescript'
import { escapeControlCharacters } from '../escape.ts'

type Schema = Record<string, unknown>

const SCHEMA_MAP_KEYWORDS = ['properties', '$defs', 'definitions']
const SUBSCHEMA_KEYWORDS = ['additionalProperties', 'items', 'additionalItems', 'allOf', 'anyOf', 'oneOf']
const JSON_TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'])
const NON_CONSTRAINING_KEYWORDS = ['description', '$defs', 'definitions']

function isObject(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null
}

function escapePointerSegment(name: string): string {
  return name.replaceAll('~', '~0').replaceAll('/', '~1')
}

/** Escapes `text` so that it cannot terminate the enclosing block comment. */
export function escapeCommentText(text: string): string {
  return text.split(/\r?\n/).map(escapeControlCharacters).join('\n').replaceAll('*/', '*\\/')
}

function pickLeafKeywords({
  type,
  required,
  description,
  enum: enumValues,
  const: constValue,
}: Schema): Schema {
  const values = constValue === undefined ? enumValues : [constValue]
  return {
    ...([type].flat().every((name) => JSON_TYPES.has(name)) && { type }),
    ...(Array.isArray(required) && { required }),
    ...(typeof description === 'string' && { description: escapeCommentText(description) }),
    ...(Array.isArray(values) && values.every(isScalar) && { enum: values }),
  }
}

/**
 * Converts to the draft 7 keywords that the generator supports. The result is never narrower than the input.
 */
function toDraft7({ prefixItems, patternProperties, ...schema }: Schema): Schema {
  return {
    ...schema,
    ...(prefixItems !== undefined && { items: prefixItems, additionalItems: schema.items ?? true }),
    ...(patternProperties !== undefined && { additionalProperties: true }),
  }
}

export function sanitizeSchema(root: unknown): JSONSchema {
  const copiesByPointer = new Map<string, Schema>()
  const references: [Schema, string][] = []

  function copySchema(input: unknown, pointer: string): unknown {
    if (Array.isArray(input)) return input.map((item, index) => copySchema(item, `${pointer}/${index}`))
    if (!isObject(input)) return input !== false
    const schema = toDraft7(input)
    const result = pickLeafKeywords(schema)
    for (const keyword of SUBSCHEMA_KEYWORDS) {
      if (keyword in schema) result[keyword] = copySchema(schema[keyword], `${pointer}/${keyword}`)
    }
    for (const keyword of SCHEMA_MAP_KEYWORDS) {
      const members = schema[keyword]
      if (!isObject(members)) continue
      result[keyword] = Object.fromEntries(
        Object.entries(members).map(([name, member]) => [
          name,
          copySchema(member, `${pointer}/${keyword}/${escapePointerSegment(name)}`),
        ]),
      )
    }
    if (typeof schema.$ref === 'string') references.push([result, schema.$ref])
    copiesByPointer.set(pointer, result)
    return result
  }

  const sanitized = copySchema(isObject(root) ? root : {}, '#')
  for (const [schema, target] of references) {
    // The generator percent-decodes `target`, so a % could make it resolve to another pointer.
    if (copiesByPointer.has(target) && !target.includes('%')) schema.$ref = target
  }
  for (const schema of copiesByPointer.values()) {
    if (Object.keys(schema).every((keyword) => NON_CONSTRAINING_KEYWORDS.includes(keyword)))
      schema.tsType = 'unknown'
  }
  return sanitized as JSONSchema
}
