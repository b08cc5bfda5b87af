/** The reasons for rejecting a request, in the order of the checks. */
export const FAILURE_REASONS = [
  'missing_header',
  'malformed_header',
  'timestamp_out_of_tolerance',
  'no_matching_signature',
  'invalid_json',
] as const

export type FailureReason = (typeof FAILURE_REASONS)[number]

const ERROR_BRAND = Symbol.for('lacre.SignatureVerificationError')

/** The request failed verification. Respond with status 400. */
export class LacreSignatureVerificationError extends Error {
  override name = 'LacreSignatureVerificationError'
  readonly reason: FailureReason

  constructor(reason: FailureReason, message: string) {
    super(message)
    this.reason = reason
    Object.defineProperty(this, ERROR_BRAND, { value: true })
  }

  // A program may load this class twice: through `import` and `require`, or from both packages.
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore-start lint/complexity/noThisInStatic: `this` may be a subclass, which uses the default check
    if (this !== LacreSignatureVerificationError)
      return Function.prototype[Symbol.hasInstance].call(this, value)
    // biome-ignore-end lint/complexity/noThisInStatic: see above
    return typeof value === 'object' && value !== null && ERROR_BRAND in value
  }
}

export type VerificationErrorClass = new (
  reason: FailureReason,
  message: string,
) => LacreSignatureVerificationError
