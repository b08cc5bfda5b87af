import { Ajv, type Options, type ValidateFunction } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import { runWithTimeout } from '../lib/run-with-timeout.ts'
import { toViolation } from './schema/ajv-errors.ts'
import { toCompileProblem, validateRootKeywords } from './schema/compile-errors.ts'
import { INFINITE_REF_VIOLATION, TIMEOUT_VIOLATION, type Violation } from './schema/violation.ts'

export { getErrorPath, getExpectedValues } from './schema/ajv-errors.ts'
export { createViolationProblem } from './schema/violation.ts'
export { INFINITE_REF_VIOLATION, TIMEOUT_VIOLATION, type Violation }

export interface DataValidator {
  (data: unknown): Violation | null
  /** Whether validation time can be superlinear in the size of `data`, so that it needs a timeout. */
  mayBeSlow: boolean
}

type CompileOptions = Pick<Options, 'validateSchema'>

const SLOW_KEYWORD_PATTERN =
  /"(pattern|patternProperties|format|uniqueItems|\$(ref|dynamicRef|recursiveRef))":/
const BASE_TIMEOUT_MS = 200
const MIN_VALIDATED_BYTES_PER_MS = 5000

/** The timeout for validating `byteCount` bytes: tens of times what a schema without backtracking needs. */
export function getValidationTimeoutMs(byteCount: number): number {
  return BASE_TIMEOUT_MS + byteCount / MIN_VALIDATED_BYTES_PER_MS
}

/** Each schema has its own Ajv instance, so that two schemas may use the same `$id`. */
function createAjv(draftUri: string, options: CompileOptions): Ajv {
  const AjvClass = draftUri.includes('draft-07') ? Ajv : draftUri.includes('2019-09') ? Ajv2019 : Ajv2020
  const ajv = new AjvClass({
    strict: false,
    logger: false,
    ownProperties: true,
    // Without it, floating-point error makes 19.99 fail `multipleOf: 0.01`.
    multipleOfPrecision: 6,
    ...options,
  })
  return formats.default(ajv)
}

function findViolation(validator: ValidateFunction, data: unknown): Violation | null {
  try {
    const validationError = validator(data) ? undefined : validator.errors?.at(-1)
    return validationError ? toViolation(validationError) : null
  } catch (error) {
    if (error instanceof RangeError) return INFINITE_REF_VIOLATION
    throw error
  }
}

/** Throws a `Problem` if `schema` is invalid. Accepts drafts 7, 2019-09 and 2020-12, which is the default. */
export function compileEventSchema(
  schema: Record<string, unknown>,
  options: CompileOptions = {},
): DataValidator {
  validateRootKeywords(schema)
  const ajv = createAjv(String(schema.$schema), options)
  try {
    const validator = ajv.compile(schema)
    return Object.assign((data: unknown) => findViolation(validator, data), {
      mayBeSlow: SLOW_KEYWORD_PATTERN.test(JSON.stringify(schema)),
    })
  } catch (error) {
    throw toCompileProblem(error, ajv.errors ?? [], schema)
  }
}

/** Validates `json` with a timeout that depends on its length. Returns `TIMEOUT_VIOLATION` if that elapses. */
export function validateWithTimeout(validator: DataValidator, json: string): Violation | null {
  let violation: Violation | null = TIMEOUT_VIOLATION
  runWithTimeout(getValidationTimeoutMs(json.length), () => {
    violation = validator(JSON.parse(json))
  })
  return violation
}
