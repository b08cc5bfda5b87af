import { Problem } from '../problem.ts'

/** The reason why a value does not match a schema. */
export interface Violation {
  /** Starts at `data`, such as `data.items[0].price`. */
  path: string
  /** The JSON Schema keyword that failed, or `timeout` or `recursion`. */
  keyword: string
  /** What the keyword requires: its limit, types, pattern, format or allowed values. */
  expected: string[]
  message: string
}

export const TIMEOUT_VIOLATION: Violation = { path: 'data', keyword: 'timeout', expected: [], message: '' }
export const INFINITE_REF_VIOLATION: Violation = {
  path: 'data',
  keyword: 'recursion',
  expected: [],
  message: '',
}

export function createViolationProblem(violation: Violation, field: string, event_type: string): Problem {
  if (violation === TIMEOUT_VIOLATION) return new Problem('schema_timeout', { field, event_type })
  if (violation === INFINITE_REF_VIOLATION) return new Problem('schema_recursion', { field, event_type })
  const { keyword, expected, message } = violation
  return new Problem('schema_mismatch', { field, event_type, keyword, expected, message })
}
