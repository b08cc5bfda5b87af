// Renders JSON Schemas as tables of fields.
import type { JsonSchema } from '../../src/api/openapi/types.ts'
import { formatCode, formatLink, formatTable } from './markdown.ts'

export type NamedSchemas = Record<string, JsonSchema>

/** A request table marks the required fields, and a response table marks the optional ones. */
export type Direction = 'request' | 'response'

export interface Field {
  name: string
  schema: JsonSchema
  isRequired: boolean
  /** Where a parameter is sent: `path`, `query` or `header`. */
  location?: string
}

/** A longer enum has its own table under Errors, which its description links to. */
const MAX_LISTED_ENUM_VALUES = 20

export function getSchemaName({ $ref }: JsonSchema): string | undefined {
  return $ref?.split('/').at(-1)
}

export function resolveSchema(schema: JsonSchema, namedSchemas: NamedSchemas): JsonSchema {
  return namedSchemas[getSchemaName(schema) ?? ''] ?? schema
}

function formatAlternatives(alternatives: string[]): string {
  return alternatives.length > 1
    ? `${alternatives.slice(0, -1).join(', ')} or ${alternatives.at(-1)}`
    : alternatives.join('')
}

export function formatType(schema: JsonSchema): string {
  const name = getSchemaName(schema)
  if (name) return formatLink(name)
  if (schema.anyOf) return formatAlternatives(schema.anyOf.map(formatType))
  // Parentheses separate the alternatives of an element from those of its container.
  const formatElementType = (element: JsonSchema): string =>
    element.anyOf || Array.isArray(element.type) ? `(${formatType(element)})` : formatType(element)
  const typeNames = [schema.type ?? 'any JSON'].flat().map((type) => {
    if (type === 'string' && schema.format) return schema.format
    if (type === 'array' && schema.items && !Array.isArray(schema.items.type))
      return `array of ${formatElementType(schema.items)}`
    if (type === 'object' && typeof schema.additionalProperties === 'object')
      return `map of ${formatElementType(schema.additionalProperties)}`
    return type
  })
  // Without the comma, "array of string or null" could mean an array that contains nulls.
  return typeNames[0]?.includes(' of ') ? typeNames.join(', or ') : formatAlternatives(typeNames)
}

/** A lower bound alone is omitted: it only says that a count is not negative, or that a string is not empty. */
function formatRange(min: number | undefined, max: number | undefined, unit = ''): string[] {
  if (max === undefined) return []
  const upperBound = `${max.toLocaleString('en-US')}${unit}`
  return [min === undefined ? `at most ${upperBound}` : `${min.toLocaleString('en-US')} to ${upperBound}`]
}

function listLimits(schema: JsonSchema): string[] {
  const element = schema.items ?? schema.additionalProperties
  const elementLimits = typeof element === 'object' ? listLimits(element) : []
  return [
    ...formatRange(schema.minimum, schema.maximum),
    ...formatRange(schema.minLength, schema.maxLength, ' characters'),
    ...formatRange(schema.minItems, schema.maxItems, schema.uniqueItems ? ' unique items' : ' items'),
    ...formatRange(undefined, schema.maxProperties, ' entries'),
    ...elementLimits.map((limit) => `each ${limit}`),
  ]
}

/** The description, and on a second line the allowed values, the limits and the default. */
export function formatDescription(schema: JsonSchema, namedSchemas: NamedSchemas): string {
  const resolved = resolveSchema(schema, namedSchemas)
  const { enum: allowedValues = [] } = resolveSchema(resolved.items ?? resolved, namedSchemas)
  const values = allowedValues.filter((value) => value !== null).map(formatCode)
  const limits = listLimits(resolved)
  const defaultValue =
    typeof resolved.default === 'string' ? resolved.default : JSON.stringify(resolved.default)
  const constraints = [
    values.length > 0 && values.length <= MAX_LISTED_ENUM_VALUES && `*Values:* ${values.join(', ')}.`,
    limits.length > 0 && `*Limits:* ${limits.join(', ')}.`,
    defaultValue !== undefined && `*Default:* ${formatCode(defaultValue)}.`,
  ].filter(Boolean)
  return [resolved.description, constraints.join(' ')].filter(Boolean).join('<br>')
}

/** Lists the properties of `schema`. Those of an anonymous nested object follow it, with dotted names. */
export function listFields({ properties = {}, required = [] }: JsonSchema, prefix = ''): Field[] {
  return Object.entries(properties).flatMap(([name, schema]) => [
    { name: prefix + name, schema, isRequired: required.includes(name) },
    ...listFields(schema.items ?? schema, `${prefix}${name}${schema.items ? '[]' : ''}.`),
  ])
}

export function formatFieldTable(fields: Field[], direction: Direction, namedSchemas: NamedSchemas): string {
  const rows = fields.map(({ name, schema, isRequired, location }) => [
    formatCode(name),
    [
      formatType(schema),
      location && `in ${location}`,
      direction === 'request' ? isRequired && '**required**' : !isRequired && 'optional',
    ]
      .filter(Boolean)
      .join(', '),
    formatDescription(schema, namedSchemas),
  ])
  return formatTable(['Name', 'Type', 'Description'], rows)
}
