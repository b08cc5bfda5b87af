import type { ErrorObject } from 'ajv'
import type { Violation } from './violation.ts'

const MAX_PATH_SEGMENT_LENGTH = 100

function appendPathSegment(path: string, segment: string): string {
  if (/^\d+$/.test(segment)) return `${path}[${segment}]`
  return path ? `${path}.${segment}` : segment
}

/** Converts the JSON Pointer of an Ajv error to a path under `root`, such as `data.items[0].price`. */
export function getErrorPath({ instancePath, params }: ErrorObject, root: string): string {
  const segments = instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'))
  const propertyName = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty
  if (propertyName !== undefined) segments.push(String(propertyName))
  return segments.map((segment) => segment.slice(0, MAX_PATH_SEGMENT_LENGTH)).reduce(appendPathSegment, root)
}

export function getExpectedValues({ params }: ErrorObject): string[] {
  if (params.allowedValues) return params.allowedValues.map((value: unknown) => JSON.stringify(value))
  const expected = params.type ?? params.limit ?? params.multipleOf ?? params.pattern ?? params.format ?? []
  return [expected].flat().map(String)
}

/** A predicate to follow the path of `error`, such as "is required". */
export function describeError(error: ErrorObject): string {
  const { keyword, message } = error
  if (keyword === 'required') return 'is required'
  if (keyword === 'additionalProperties' || keyword === 'unevaluatedProperties') return 'is not a known field'
  if (keyword === 'enum') return `must be one of ${getExpectedValues(error).join(', ')}`
  if (keyword === 'type') return `must be of type ${getExpectedValues(error).join(' or ')}`
  return message?.replace('must NOT', 'must not') ?? 'is not valid'
}

export function toViolation(error: ErrorObject): Violation {
  return {
    path: getErrorPath(error, 'data'),
    keyword: error.keyword,
    expected: getExpectedValues(error),
    message: describeError(error),
  }
}
