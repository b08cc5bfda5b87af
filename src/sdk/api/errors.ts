import type { ProblemCode, ProblemDocument, ProblemParams, ProblemReason } from './types.ts'

/** The `code` of a problem document, or the reason that none was received. */
export type ApiErrorCode = ProblemCode | 'connection_failed' | 'timeout' | 'unexpected_response'

type ErrorDetails = Partial<
  Pick<ProblemDocument, 'status' | 'reason' | 'params' | 'field' | 'request_id'>
> & {
  retryAfterMs?: number | undefined
  cause?: unknown
}

/** The server rejected the call, or sent no response. `code` classifies the error. */
export class LacreApiError<Code extends ApiErrorCode = ApiErrorCode> extends Error {
  override name = 'LacreApiError'
  readonly code: Code
  /** The exact cause. Undefined if no problem document was received. */
  readonly reason: ProblemReason | undefined
  /** The values in `message`, by name. */
  readonly params: ProblemParams
  /** The HTTP status. Undefined if no response was received. */
  readonly status: number | undefined
  /** The path of the invalid input, such as `events[3].type`. */
  readonly field: string | undefined
  /** Identifies the request in the server's log. */
  readonly requestId: string | undefined
  /** The delay in the `Retry-After` header. */
  readonly retryAfterMs: number | undefined

  constructor(code: Code, message: string, details: ErrorDetails = {}) {
    super(message, details)
    this.code = code
    this.reason = details.reason
    this.params = details.params ?? {}
    this.status = details.status
    this.field = details.field
    this.requestId = details.request_id
    this.retryAfterMs = details.retryAfterMs
  }

  /** True if a retry of the same call may succeed. */
  get transient(): boolean {
    return this.status === undefined || this.status === 408 || this.status === 429 || this.status >= 500
  }
}

/**
 * True if `error` is a `LacreApiError` with one of `codes`, or with any code if `codes` is empty. Compares
 * `name`, because `import` and `require` load separate copies of the class.
 */
export function isApiError<Code extends ApiErrorCode = ApiErrorCode>(
  error: unknown,
  ...codes: Code[]
): error is LacreApiError<Code> {
  const { name, code } = (error ?? {}) as LacreApiError<Code>
  return name === 'LacreApiError' && (codes.length === 0 || codes.includes(code))
}
