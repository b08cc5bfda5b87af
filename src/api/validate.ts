import type { TObject, TSchema } from '@sinclair/typebox'
import { Ajv, type ErrorObject } from 'ajv'
import { getErrorPath, getExpectedValues } from '../domain/event-schema.ts'
import { Problem } from '../domain/problem.ts'
import { type PatternReason, REASONS_BY_PATTERN } from './schema.ts'

type ProblemFactory = (field: string, error: ErrorObject) => Problem

const createTooManyItemsProblem: ProblemFactory = (field, { params: { limit } }) =>
  new Problem('too_many_items', { field, limit })

/** The keywords that can fail in a request schema. `assertSupportedKeywords` rejects a schema with any other. */
const PROBLEM_FACTORIES = {
  required: (field) => new Problem('required', { field }),
  additionalProperties: (field) => new Problem('unknown_field', { field }),
  type: (field, error) =>
    error.instancePath === ''
      ? new Problem('body_not_object')
      : new Problem('wrong_type', { field, types: getExpectedValues(error) }),
  enum: (field, error) => new Problem('not_in_enum', { field, allowed: getExpectedValues(error) }),
  pattern: (field, { params: { pattern } }) =>
    new Problem(REASONS_BY_PATTERN.get(pattern) as PatternReason, { field }),
  minLength: (field, { params: { limit } }) =>
    limit === 1 ? new Problem('empty', { field }) : new Problem('too_short', { field, limit }),
  maxLength: (field, { params: { limit } }) => new Problem('too_long', { field, limit }),
  minItems: (field) => new Problem('empty', { field }),
  maxItems: createTooManyItemsProblem,
  maxProperties: createTooManyItemsProblem,
  uniqueItems: (field) => new Problem('duplicate_items', { field }),
  minimum: (field, { params: { limit } }) => new Problem('below_minimum', { field, limit }),
  maximum: (field, { params: { limit } }) => new Problem('above_maximum', { field, limit }),
} satisfies Record<string, ProblemFactory>

/** Keywords that never fail themselves: annotations, and containers of subschemas. `format` is not validated. */
const PASSIVE_KEYWORDS = ['title', 'description', 'default', 'examples', 'format', 'properties', 'items']

let ajv: Ajv | undefined

function isSupportedKeyword(keyword: string, value: unknown): boolean {
  if (keyword === 'pattern') return REASONS_BY_PATTERN.has(value as string)
  // The reason of `minItems` is `empty`, which is wrong for a higher limit.
  if (keyword === 'minItems') return value === 1
  return Object.hasOwn(PROBLEM_FACTORIES, keyword) || PASSIVE_KEYWORDS.includes(keyword)
}

/** Throws at startup for a schema whose validation error could not be converted to a `Problem`. */
function assertSupportedKeywords(schema: TSchema): void {
  for (const [keyword, value] of Object.entries(schema)) {
    if (!isSupportedKeyword(keyword, value))
      throw new Error(
        `No problem reason is defined for the schema keyword ${keyword}: ${JSON.stringify(value)}.`,
      )
  }
  const { properties = {}, items, additionalProperties } = schema
  for (const subschema of [...Object.values(properties), items, additionalProperties || undefined]) {
    if (subschema !== undefined) assertSupportedKeywords(subschema)
  }
}

function toProblem(error: ErrorObject): Problem {
  const createProblem = PROBLEM_FACTORIES[error.keyword as keyof typeof PROBLEM_FACTORIES]
  return createProblem(getErrorPath(error, ''), error)
}

/** The validator returns its argument or throws a `Problem`. It is compiled on first use, to keep startup fast. */
export function createValidator(schema: TSchema): (value: unknown) => unknown {
  assertSupportedKeywords(schema)
  return (value) => {
    // The use cases parse times, and report a number that a double cannot represent with its own reason.
    ajv ??= new Ajv({
      strict: false,
      strictNumbers: false,
      validateFormats: false,
      validateSchema: false,
      ownProperties: true,
    })
    const validator = ajv.compile(schema)
    if (validator(value)) return value
    throw toProblem(validator.errors?.[0] as ErrorObject)
  }
}

/** Converts only the exact spelling of an integer or a boolean. Other text stays a string, and fails validation. */
function parseQueryValue(text: string, type: unknown): string | number | boolean {
  if (type === 'integer' && /^-?\d{1,15}$/.test(text)) return Number(text)
  if (type === 'boolean' && /^(true|false)$/.test(text)) return text === 'true'
  return text
}

export function createQueryValidator(schema: TObject): (query: unknown) => unknown {
  const validator = createValidator(schema)
  return (query) => {
    const entries = Object.entries(query as Record<string, string | string[]>).map(([name, text]) => {
      if (typeof text !== 'string') throw new Problem('duplicate_field', { field: name.slice(0, 100) })
      return [name, parseQueryValue(text, schema.properties[name]?.type)]
    })
    return validator(Object.fromEntries(entries))
  }
}
