import { Problem, restoreProblem } from '../../domain/problem.ts'
import { getErrorCode, getErrorMessage, StartError } from '../../lib/errors.ts'
import { createUnavailableProblem } from '../bind-queries.ts'
import type { SerializedError } from './protocol.ts'

const CAUSES_BY_CODE: [codePattern: RegExp, cause: string][] = [
  [/^SQLITE_(CORRUPT|NOTADB)/, 'the file is damaged: restore a backup'],
  [/^SQLITE_FULL/, 'the disk is full'],
  [/^SQLITE_IOERR/, 'the disk is full, over a quota or failing'],
  [/^SQLITE_CANTOPEN/, 'a permission is missing, or no file descriptor is left'],
  [/^SQLITE_BUSY/, 'another program holds a lock on the file'],
]

/** The file cannot be opened or written now, or a lock wait timed out. */
const UNAVAILABLE_CODES = /^SQLITE_(BUSY|CANTOPEN|FULL|IOERR|NOMEM|READONLY)/

/** Puts the probable cause, if known, before SQLite's message. */
export function serializeError(error: unknown): SerializedError {
  const code = getErrorCode(error)
  const originalMessage = getErrorMessage(error)
  const cause = CAUSES_BY_CODE.find(([codePattern]) => codePattern.test(code))?.[1]
  const message = cause ? `${cause} (${originalMessage})` : originalMessage
  const { name, stack } = error as Error
  const problem = error instanceof Problem ? { reason: error.reason, params: error.params } : null
  return { name, message, stack: stack?.replace(originalMessage, () => message), code, problem }
}

export function deserializeError({ name, message, stack, code, problem }: SerializedError): Error {
  if (problem) return restoreProblem(problem)
  if (name === 'StartError') return new StartError(message)
  if (UNAVAILABLE_CODES.test(code)) return createUnavailableProblem(message)
  return Object.assign(new Error(message), { name, stack, code })
}
