import { describe, expect, test } from 'vitest'
import {
  compileEventSchema,
  createViolationProblem,
  INFINITE_REF_VIOLATION,
  TIMEOUT_VIOLATION,
  validateWithTimeout,
} from '../../src/domain/event-schema.ts'
import { Problem } from '../../src/domain/problem.ts'

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#'
const TYPE_NAMES = '"array", "boolean", "integer", "null", "number", "object", "string"'

function getCompileProblem(schema): Problem {
  try {
    compileEventSchema(schema)
  } catch (error) {
    if (error instanceof Problem) return error
    throw error
  }
  return expect.unreachable('compileEventSchema accepted the schema')
}

function expectCompileProblem(schema, reason, params = {}) {
  const problem = getCompileProblem(schema)
  expect(problem).toMatchObject({ status: 422, code: 'invalid_value', field: 'schema', reason })
  expect(problem.params).toEqual({ field: 'schema', ...params })
  expect(problem.message).toMatch(/[^.]\.$/)
}

describe('compiling', () => {
  test.each([
    [DRAFT_7, 'items'],
    ['https://json-schema.org/draft/2019-09/schema', 'items'],
    ['https://json-schema.org/draft/2020-12/schema', 'prefixItems'],
    [undefined, 'prefixItems'],
  ])('$schema %s selects the draft whose tuple keyword is %s', ($schema, keyword) => {
    const validator = compileEventSchema({ $schema, [keyword]: [{ type: 'string' }] })
    expect(validator(['a', 1])).toBeNull()
    expect(validator([1])).toMatchObject({ path: 'data[0]', keyword: 'type' })
  })

  test.each(['http://json-schema.org/draft-04/schema#', 'http://json-schema.org/draft-06/schema#', 'latest'])(
    '$schema %s is schema_unsupported_draft',
    (draft) => expectCompileProblem({ $schema: draft }, 'schema_unsupported_draft', { draft }),
  )

  test.each(['#/$defs/missing', '#anchor', 'person.json', 'https://schemas.test/person.json'])(
    '$ref %s is schema_unresolved_ref',
    (ref) => expectCompileProblem({ properties: { owner: { $ref: ref } } }, 'schema_unresolved_ref', { ref }),
  )

  test.each([
    [{ pattern: '(' }, /\/\(\/u: Unterminated group$/],
    [{ patternProperties: { '[': {} } }, /\/\[\/u: Unterminated character class$/],
  ])('%j is schema_invalid_pattern', (schema, message) => {
    expectCompileProblem(schema, 'schema_invalid_pattern', { message: expect.stringMatching(message) })
  })

  test('the truncated message for a long invalid pattern keeps the cause', () => {
    const { params } = getCompileProblem({ pattern: `(${'a'.repeat(1000)}` })
    expect(params.message).toHaveLength(300)
    expect(params.message).toMatch(/^Invalid regular expression: .*: Unterminated group$/)
  })

  test.each([
    [{ type: 'nothing' }, '/type', `must be one of ${TYPE_NAMES}`],
    [{ type: ['string', 'nothing'] }, '/type/1', `must be one of ${TYPE_NAMES}`],
    [{ $schema: DRAFT_7, items: [{ type: 'nothing' }] }, '/items/0/type', `must be one of ${TYPE_NAMES}`],
    [{ properties: { price: { minimum: '1' } } }, '/properties/price/minimum', 'must be of type number'],
    [{ required: 'price' }, '/required', 'must be of type array'],
    [{ multipleOf: 0 }, '/multipleOf', 'must be > 0'],
    [{ $id: 5 }, '/$id', 'must be of type string'],
    [{ $schema: 7 }, '/$schema', 'must be of type string'],
    [{ $schema: { toString: 1 } }, '/$schema', 'must be of type string'],
  ])('%j is schema_invalid_keyword at %s', (schema, pointer, message) => {
    expectCompileProblem(schema, 'schema_invalid_keyword', { pointer, message })
  })

  test.each([{ a: { $ref: '#/$defs/a' } }, { a: { $ref: '#/$defs/b' }, b: { $ref: '#/$defs/a' } }])(
    'the definitions %j are schema_recursive_ref',
    ($defs) => {
      expectCompileProblem({ $defs, $ref: '#/$defs/a' }, 'schema_recursive_ref')
    },
  )

  test('a stack overflow without a $ref is schema_not_compilable', () => {
    const entries = Array.from({ length: 10_000 }, (_, index) => [`p${index}`, { type: 'string' }])
    expectCompileProblem({ properties: Object.fromEntries(entries) }, 'schema_not_compilable', {
      message: 'Maximum call stack size exceeded',
    })
  })

  test.each([
    [{ $async: true }, '$async is not supported'],
    [{ properties: { name: { $async: true, type: 'string' } } }, 'async schema in sync schema'],
    [{ enum: [] }, 'enum must have non-empty array'],
    [{ $ref: '#/%' }, 'URI contains malformed percent-encoding'],
  ])('%j is schema_not_compilable', (schema, message) => {
    expectCompileProblem(schema, 'schema_not_compilable', { message })
  })
})

describe('validating', () => {
  const toProblem = (violation) => createViolationProblem(violation, violation.path, 'deal.won')

  test('a violation has the path and the cause', () => {
    const item = { type: 'object', required: ['price'], properties: { 'a/b': { format: 'email' } } }
    const validator = compileEventSchema({ properties: { items: { items: item } } })
    expect(validator({ items: [{ price: 1 }] })).toBeNull()
    expect(validator({ items: [{ price: 1 }, {}] })).toEqual({
      path: 'data.items[1].price',
      keyword: 'required',
      expected: [],
      message: 'is required',
    })
    expect(validator({ items: [{ price: 1, 'a/b': 'x' }] })?.path).toBe('data.items[0].a/b')
    expect(() => compileEventSchema({ type: 'nothing' })).toThrow('type')
  })

  test('a mismatch is schema_mismatch, with the keyword and its expected values', () => {
    expect(toProblem(compileEventSchema({ enum: ['won', 1] })('lost'))).toMatchObject({
      reason: 'schema_mismatch',
      params: { field: 'data', event_type: 'deal.won', keyword: 'enum', expected: ['"won"', '1'] },
    })
  })

  test('a recursive $ref is valid if each step descends into the data', () => {
    const validator = compileEventSchema({ type: 'array', items: { $ref: '#' } })
    expect(validator([[], [[]]])).toBeNull()
    expect(validator([[1]])?.path).toBe('data[0][0]')
  })

  test('infinite recursion that compiles is schema_recursion', () => {
    const violation = validateWithTimeout(compileEventSchema({ $ref: '#' }), '{}')
    expect(violation).toBe(INFINITE_REF_VIOLATION)
    expect(toProblem(violation)).toMatchObject({
      reason: 'schema_recursion',
      params: { field: 'data', event_type: 'deal.won' },
    })
  })

  test('a pattern that backtracks is schema_timeout', () => {
    const validator = compileEventSchema({ pattern: '^(a+)+$' })
    expect(validator.mayBeSlow).toBe(true)
    const violation = validateWithTimeout(validator, `"${'a'.repeat(50)}!"`)
    expect(violation).toBe(TIMEOUT_VIOLATION)
    expect(toProblem(violation)).toMatchObject({
      reason: 'schema_timeout',
      params: { field: 'data', event_type: 'deal.won' },
    })
  })
})
