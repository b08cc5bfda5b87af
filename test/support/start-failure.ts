import { expect } from 'vitest'

/** Matches the result of a command whose only output is one line on stderr that contains `cause`. */
export function matchStartFailure(cause, exitCode = 1) {
  const isOneLine = (text) => /^error: .+\n$/.test(text) && text.includes(cause)
  return {
    code: exitCode,
    signal: null,
    stdout: '',
    stderr: expect.toSatisfy(isOneLine, `one line with ${cause}`),
  }
}
