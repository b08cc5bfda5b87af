import pg from 'pg'
import { Problem } from '../../domain/problem.ts'
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts'
import { createUnavailableProblem } from '../bind-queries.ts'
import { ConnectError } from './connection.ts'

export const UNIQUE_VIOLATION = '23505'
export const DEADLOCK = '40P01'
const READ_ONLY_TRANSACTION = '25006'
/** Raised by `lacre.assert_schema_version`. */
const SCHEMA_VERSION_CHANGED = 'LC001'

/** Whole classes of two characters, and single codes. */
const UNAVAILABLE_SQLSTATES = [
  '08', // connection exception
  '53', // out of disk, memory or connections
  '57', // shutdown, or statement timeout
  READ_ONLY_TRANSACTION, // a standby, or default_transaction_read_only
  '25P03', // idle-in-transaction timeout
  '55P03', // lock timeout
  '58030', // I/O error
  DEADLOCK, // a lock wait that the server ended, on every retry
]

/** `pg` and `pg-pool` give these errors no code. */
const CONNECTION_MESSAGES =
  /^(Connection terminated|Query read timeout|timeout exceeded when trying to connect|Client has encountered a connection error|Client was closed)/

export function isReadOnlyError(error: unknown): boolean {
  return getErrorCode(error) === READ_ONLY_TRANSACTION
}

function isUnavailable(error: unknown): boolean {
  if (error instanceof pg.DatabaseError)
    return UNAVAILABLE_SQLSTATES.some((prefix) => getErrorCode(error).startsWith(prefix))
  if (!(error instanceof Error)) return false
  const isSocketError =
    'syscall' in error || /^(EPIPE$|ECONNRESET$|ERR_SSL_|ERR_STREAM_)/.test(getErrorCode(error))
  return error instanceof ConnectError || isSocketError || CONNECTION_MESSAGES.test(getErrorMessage(error))
}

/** Throws a 503 `Problem` if `error` means that the database is unavailable, and otherwise `error` itself. */
export function rethrowQueryError(error: unknown): never {
  if (getErrorCode(error) === SCHEMA_VERSION_CHANGED) throw new Problem('schema_version_changed')
  throw isUnavailable(error) ? createUnavailableProblem(error) : error
}
