import { computeHmac, verifyEd25519 } from '#crypto'
import { type Bytes, decodeBase64, isEqualInConstantTime, toText } from '../bytes.ts'
import { FAILURE_REASONS, LacreSignatureVerificationError, type VerificationErrorClass } from '../errors.ts'
import type { Clock } from './arguments.ts'
import { deriveStandardKey, type Keys } from './keys.ts'
import {
  isParsedSignature,
  MISSING_HEADER_FAILURE,
  type ParsedSignature,
  type VerificationFailure,
} from './parse-signatures.ts'

export interface ErrorOptions {
  /** The error subclass to reject with, for an SDK under the operator's brand. */
  verificationError?: VerificationErrorClass | undefined
}

export const NO_MATCH_FAILURE: VerificationFailure = {
  reason: 'no_matching_signature',
  message:
    'No signature matches. Check that the secret belongs to this endpoint and that the body is unmodified.',
}

export function throwVerificationError(
  { reason, message }: VerificationFailure,
  options: ErrorOptions,
): never {
  throw new (options.verificationError ?? LacreSignatureVerificationError)(reason, message)
}

export async function isSignatureValid(
  signature: Omit<ParsedSignature, 'timestamp'>,
  body: Bytes,
  keys: Keys,
): Promise<boolean> {
  const isStandard = signature.scheme === 'standard'
  for (const secret of keys.secrets) {
    const key = isStandard ? deriveStandardKey(secret) : secret
    if (key === undefined) continue
    const expected = await computeHmac(key, signature.prefix, body, isStandard ? 'base64' : 'hex')
    if (signature.hmacSignatures.some((actual) => isEqualInConstantTime(expected, actual))) return true
  }
  for (const publicKey of keys.publicKeys) {
    for (const encoded of signature.ed25519Signatures) {
      const decoded = decodeBase64(encoded)
      if (decoded && (await verifyEd25519(publicKey, signature.prefix, body, decoded))) return true
    }
  }
  return false
}

export function checkTimestamp(
  signature: ParsedSignature,
  { now, toleranceSeconds }: Clock,
): VerificationFailure | undefined {
  const ageSeconds = now - signature.timestamp
  if (Math.abs(ageSeconds) <= toleranceSeconds) return undefined
  const distance = Number.isSafeInteger(ageSeconds) ? `${Math.abs(ageSeconds)} s` : 'far'
  const direction = ageSeconds > 0 ? 'behind' : 'ahead of'
  return {
    reason: 'timestamp_out_of_tolerance',
    message: `The signature's timestamp is ${distance} ${direction} the local clock; the tolerance is ${toleranceSeconds} s.`,
  }
}

/** Returns the first valid signature. If there is none, returns the failure that passed the most checks. */
export async function verifySignatures(
  signatures: readonly (ParsedSignature | VerificationFailure)[],
  body: Bytes,
  keys: Keys,
  clock: Clock,
): Promise<ParsedSignature | VerificationFailure> {
  let closestFailure = MISSING_HEADER_FAILURE
  for (const signature of signatures) {
    let failure = isParsedSignature(signature) ? checkTimestamp(signature, clock) : signature
    if (!failure && isParsedSignature(signature) && (await isSignatureValid(signature, body, keys)))
      return signature
    failure ??= NO_MATCH_FAILURE
    if (
      closestFailure === MISSING_HEADER_FAILURE ||
      FAILURE_REASONS.indexOf(failure.reason) > FAILURE_REASONS.indexOf(closestFailure.reason)
    ) {
      closestFailure = failure
    }
  }
  return closestFailure
}

export function parseJson(body: Bytes, options: ErrorOptions): unknown {
  try {
    return JSON.parse(toText(body))
  } catch {
    throwVerificationError(
      { reason: 'invalid_json', message: 'The signature is valid, but the body is not JSON in UTF-8.' },
      options,
    )
  }
}

export function parseEnvelope(body: Bytes, options: ErrorOptions): object {
  const value = parseJson(body, options)
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value
  throwVerificationError(
    { reason: 'invalid_json', message: 'The signature is valid, but the body is not a JSON object.' },
    options,
  )
}
