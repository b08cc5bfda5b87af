import type { ProblemCode } from './problem-codes.ts'
import { STATUS_BY_CODE } from './problem-codes.ts'
import type { ProblemParams, ProblemReason } from './problem-reasons.ts'
import { REASON_DEFINITIONS, type ReasonDefinition, type ReasonParams } from './problem-reasons.ts'

/** A reason with its params. `params` may be omitted if the reason has none. */
export type ProblemArguments = {
  [Reason in ProblemReason]: keyof ReasonParams<Reason> extends never
    ? [reason: Reason, params?: Record<string, never>, options?: ErrorOptions]
    : [reason: Reason, params: ReasonParams<Reason>, options?: ErrorOptions]
}[ProblemReason]

/** An error that is safe to show to the caller. Its `code`, `status` and `message` derive from `reason` and `params`. */
export class Problem extends Error {
  override readonly name = 'Problem'
  /** The category of the error. */
  readonly code: ProblemCode
  /** The exact cause. */
  readonly reason: ProblemReason
  /** The values in `message`. */
  readonly params: ProblemParams
  readonly status: number
  /** The path of the invalid input, such as `events[3].type`. */
  readonly field: string | undefined

  constructor(...[reason, params = {}, options]: ProblemArguments) {
    const { code, formatDetail } = REASON_DEFINITIONS[reason] as ReasonDefinition<object>
    super(formatDetail(params), options)
    this.code = code
    this.reason = reason
    this.params = params as ProblemParams
    this.status = STATUS_BY_CODE[code]
    this.field = this.params.field as string | undefined
  }
}

/** Recreates a `Problem` that was serialized by another thread or by the database. */
export function restoreProblem(
  { reason, params }: Pick<Problem, 'reason' | 'params'>,
  options?: ErrorOptions,
): Problem {
  return new Problem(...([reason, params, options] as unknown as ProblemArguments))
}
