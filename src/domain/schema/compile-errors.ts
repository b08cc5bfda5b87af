import { type ErrorObject, MissingRefError } from 'ajv'
import { getErrorMessage } from '../../lib/errors.ts'
import { Problem } from '../problem.ts'
import { describeError } from './ajv-errors.ts'

const MAX_PARAM_LENGTH = 300
const field = 'schema'

/** Removes the middle of a long `text`, because the message for an invalid pattern ends with the cause. */
function truncateParam(text: string): string {
  if (text.length <= MAX_PARAM_LENGTH) return text
  const halfLength = MAX_PARAM_LENGTH / 2
  return `${text.slice(0, halfLength - 1)}…${text.slice(-halfLength)}`.toWellFormed()
}

function getPointerDepth({ instancePath }: ErrorObject): number {
  return instancePath.split('/').length
}

/** Validates the keywords that Ajv reads before it applies the meta-schema. */
export function validateRootKeywords(schema: Record<string, unknown>): void {
  // The validator of an `$async` schema returns a promise, which would count as a match.
  if (schema.$async) throw new Problem('schema_not_compilable', { field, message: '$async is not supported' })
  for (const keyword of ['$schema', '$id']) {
    if (schema[keyword] !== undefined && typeof schema[keyword] !== 'string')
      throw new Problem('schema_invalid_keyword', {
        field,
        pointer: `/${keyword}`,
        message: 'must be of type string',
      })
  }
}

/** Converts the `error` that Ajv threw while compiling `schema`. */
export function toCompileProblem(
  error: unknown,
  metaSchemaErrors: ErrorObject[],
  schema: Record<string, unknown>,
): Problem {
  // The detail of each reason adds its own period.
  const message = truncateParam(getErrorMessage(error).replace(/\.$/, ''))
  if (error instanceof MissingRefError)
    return new Problem('schema_unresolved_ref', { field, ref: truncateParam(error.missingRef) })
  // A stack overflow. Without a `$ref`, its cause is an object with thousands of properties.
  if (error instanceof RangeError && JSON.stringify(schema).includes('"$ref":'))
    return new Problem('schema_recursive_ref', { field })
  if (error instanceof SyntaxError) return new Problem('schema_invalid_pattern', { field, message })
  // An `anyOf` in the meta-schema gives one error for each branch. The deepest is the most specific.
  const [deepestError] = metaSchemaErrors.toSorted(
    (left, right) => getPointerDepth(right) - getPointerDepth(left),
  )
  if (deepestError)
    return new Problem('schema_invalid_keyword', {
      field,
      pointer: truncateParam(deepestError.instancePath),
      message: describeError(deepestError),
    })
  // Ajv reports an unknown meta-schema as a plain Error.
  if (message.startsWith('no schema with key or ref'))
    return new Problem('schema_unsupported_draft', { field, draft: truncateParam(String(schema.$schema)) })
  return new Problem('schema_not_compilable', { field, message })
}
