import {
  type SchemaOptions,
  type Static,
  type StringOptions,
  type TObject,
  type TProperties,
  type TSchema,
  type TString,
  type TUnsafe,
  Type,
} from '@sinclair/typebox'
import { EVENT_TYPE_CHARACTERS, PLAIN_TEXT_PATTERN } from '../domain/event-input.ts'
import { LIMITS } from '../domain/limits.ts'
import { PROBLEM_CODES } from '../domain/problem-codes.ts'
import { PROBLEM_REASONS } from '../domain/problem-reasons.ts'
import { PAGE_SIZE } from '../service/pagination.ts'

// Building blocks of the route schemas. A schema with a `title` is a named type in OpenAPI and in the SDK.
// A `description` is Markdown, and appears in the API reference.

export type PatternReason =
  | 'control_characters'
  | 'invalid_email'
  | 'invalid_event_type'
  | 'invalid_event_type_pattern'
  | 'invalid_secret_characters'

/** The reason that is reported when a string does not match each pattern. */
export const REASONS_BY_PATTERN = new Map<string, PatternReason>()

export function createPatternSchema(
  pattern: string,
  reason: PatternReason,
  options: StringOptions = {},
): TString {
  REASONS_BY_PATTERN.set(pattern, reason)
  return Type.String({ pattern, ...options })
}

/** A non-empty string without control characters. */
export function createLineSchema(maxLength: number, options: StringOptions = {}): TString {
  return createPatternSchema(PLAIN_TEXT_PATTERN, 'control_characters', {
    minLength: 1,
    maxLength,
    ...options,
  })
}

/** A string that may be empty or have several lines. */
export function createMultilineSchema(maxLength: number): TString {
  const pattern = '^[^\\u0000-\\u0008\\u000b\\u000c\\u000e-\\u001f\\u007f\\ud800-\\udfff]*$'
  return createPatternSchema(pattern, 'control_characters', { maxLength })
}

export function createEnumSchema<const Value extends string>(
  values: readonly Value[],
  options: SchemaOptions = {},
): TUnsafe<Value> {
  return Type.Unsafe({ type: 'string', enum: [...values], ...options })
}

/** Returns a copy of `schema` with a `description`. `schema` must have no `title`: a named type has one description. */
export function describeField<Schema extends TSchema>(schema: Schema, description: string): Schema {
  return { ...schema, description }
}

/**
 * Adds `null` to the list of types, because `anyOf` would report one invalid value as several errors. A named type
 * needs `anyOf` to remain a reference, so it can be nullable only in a response.
 */
export function createNullableSchema<Schema extends TSchema>(
  schema: Schema,
  description?: string,
): TUnsafe<Static<Schema> | null> {
  const annotations = description ? { description } : {}
  if (schema.title) return Type.Unsafe({ anyOf: [schema, { type: 'null' }], ...annotations })
  return Type.Unsafe({
    ...schema,
    type: [schema.type, 'null'],
    ...(schema.enum && { enum: [...schema.enum, null] }),
    ...annotations,
  })
}

export function createObjectSchema<Properties extends TProperties>(
  properties: Properties,
  title?: string,
  description?: string,
): TObject<Properties> {
  return Type.Object(properties, {
    additionalProperties: false,
    ...(title && { title }),
    ...(description && { description }),
  })
}

export function createMapSchema<Value extends TSchema>(
  value: Value,
  options: SchemaOptions = {},
): TUnsafe<Record<string, Static<Value>>> {
  return Type.Unsafe({ type: 'object', additionalProperties: value, ...options })
}

export function createListSchema<Item extends TSchema>(
  item: Item,
): TUnsafe<{ data: Static<Item>[]; next_cursor: string | null }> {
  return Type.Unsafe(
    createObjectSchema({
      data: Type.Array(item, { description: 'One page of the list.' }),
      next_cursor: createNullableSchema(Text, 'The `cursor` of the next page. Null on the last page.'),
    }),
  )
}

export function createIdSchema(resource: string): TString {
  return Type.String({ description: `The id of the ${resource}.` })
}

export function createIdParams(resource: string): TObject<{ id: TString }> {
  return createObjectSchema({ id: createIdSchema(resource) })
}

export const Time = Type.String({ format: 'date-time' })
export const Text = Type.String()
export const Count = Type.Integer({ minimum: 0 })
export const CreatedAt = describeField(Time, 'When it was created.')
export const OwnerTenant = describeField(Text, 'The tenant that it belongs to.')

export const ProblemCodeSchema = createEnumSchema(PROBLEM_CODES, {
  title: 'ProblemCode',
  description: 'The category of an error: one of the [error codes](#error-codes).',
})
export const ProblemReasonSchema = createEnumSchema(PROBLEM_REASONS, {
  title: 'ProblemReason',
  description: 'The exact cause of an error: one of the [error reasons](#error-reasons).',
})
export const ProblemParamsSchema = createMapSchema(Type.Union([Text, Type.Number(), Type.Array(Text)]), {
  title: 'ProblemParams',
  description: 'The values in `detail`, by name. The `reason` determines the names.',
})

export const TenantId = createLineSchema(LIMITS.tenantLength, {
  description: 'Your own id for the customer.',
})
export const TargetTenant = describeField(
  TenantId,
  "The tenant. Defaults to the key's tenant, or to `default` if the key has none.",
)
export const TypeName = createPatternSchema(`^[${EVENT_TYPE_CHARACTERS}]*$`, 'invalid_event_type', {
  description: 'The event type, such as `deal.won`: letters, digits and `_ . : / -`.',
  minLength: 1,
  maxLength: LIMITS.typeLength,
})

export const IdFilter = Type.Optional(createLineSchema(255))
export const EndpointFilter = { endpoint_id: describeField(IdFilter, 'Filters by endpoint.') }
export const TypeFilter = { type: Type.Optional(describeField(TypeName, 'Filters by exact event type.')) }
export const TenantFilter = {
  tenant: Type.Optional(
    describeField(
      TenantId,
      "Filters by tenant. Defaults to the key's tenant, or to all if the key has none.",
    ),
  ),
}

export const PaginationParameters = {
  limit: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: PAGE_SIZE.max,
      default: PAGE_SIZE.default,
      description: 'The page size.',
    }),
  ),
  cursor: Type.Optional(
    Type.String({ maxLength: 2000, description: 'The `next_cursor` of the previous page.' }),
  ),
}

export const TimeRangeParameters = {
  since: Type.Optional(describeField(Time, 'The inclusive lower bound of `created_at`.')),
  until: Type.Optional(describeField(Time, 'The exclusive upper bound of `created_at`.')),
}
