import { Type } from '@sinclair/typebox'
import { expect, test } from 'vitest'
import { ROUTES } from '../../src/api/routes/index.ts'
import { createMapSchema, createObjectSchema } from '../../src/api/schema.ts'
import { createValidator } from '../../src/api/validate.ts'

test('every keyword in the request schemas of the routes has a problem reason', () => {
  for (const schema of ROUTES.flatMap(({ params, query, body }) => [params, query, body]).filter(Boolean))
    expect(() => createValidator(schema)).not.toThrow()
})

test.each([
  ['exclusiveMinimum', Type.Number({ exclusiveMinimum: 0 })],
  ['pattern', Type.String({ pattern: '^unregistered$' })],
  ['minItems', Type.Array(Type.String(), { minItems: 2 })],
  ['anyOf', Type.Union([Type.String(), Type.Number()])],
])('a schema whose %s has no problem reason is rejected before any request', (keyword, schema) => {
  for (const value of [schema, Type.Array(schema), createMapSchema(schema)])
    expect(() => createValidator(createObjectSchema({ value }))).toThrow(`schema keyword ${keyword}:`)
})
