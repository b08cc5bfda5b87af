import { LEGACY_HEADER } from '../signing/timestamped.ts'
import { type RawBody, toBytes } from './bytes.ts'
import {
  type Finding,
  generateBodyCorrections,
  isLikelyReserialized,
  listSecretCorrections,
} from './corrections.ts'
import { normalizeBody, resolveClock } from './verify/arguments.ts'
import { type HeaderValue, normalizeHeaderValue, type RequestHeaders, toHeaderMap } from './verify/headers.ts'
import { type Keys, parseKeys, type Secrets } from './verify/keys.ts'
import {
  isParsedSignature,
  MISSING_HEADER_FAILURE,
  type ParsedSignature,
  parseLegacyHeader,
  parseSignatureHeaders,
  parseTimestampedHeader,
  type VerificationFailure,
} from './verify/parse-signatures.ts'
import type { RequestOptions } from './verify/verify-request.ts'
import { checkTimestamp, isSignatureValid } from './verify/verify-signatures.ts'

const LEGACY_HEADER_FINDING: Finding = {
  cause: 'legacy_header',
  message: `This is the legacy ${LEGACY_HEADER} (sha256=…). Read <Brand>-Signature (t=…,v1=…) instead.`,
}
const LIKELY_RESERIALIZED_FINDING: Finding = {
  cause: 'body_reserialized',
  message:
    'The body is not formatted as the server sends it, so it was probably parsed and reserialized. Use the raw bytes.',
}
const UNEXPLAINED_FINDING: Finding = {
  cause: 'wrong_secret_or_body',
  message:
    "Either the secret is not this endpoint's current secret, or the body was modified, for example by reserializing it.",
}

/**
 * Explains why verification fails, by correcting common errors until the signature matches. Returns no event
 * or signature, and costs many verifications: use it to debug, never to decide whether to accept a request.
 *
 * @param signature The signature header's value, or all the request's headers.
 */
export async function diagnose(
  rawBody: RawBody,
  signature: HeaderValue | RequestHeaders,
  secrets: Secrets | Uint8Array,
  options: RequestOptions = {},
): Promise<Finding[]> {
  const body = toBytes(normalizeBody(rawBody))
  const keys = ArrayBuffer.isView(secrets) ? { secrets: [secrets], publicKeys: [] } : parseKeys(secrets)
  const clock = resolveClock(options)
  const headers = isHeaderValue(signature) ? undefined : toHeaderMap(signature)
  const value = isHeaderValue(signature) ? normalizeHeaderValue(signature) : ''
  const parseResults = headers
    ? parseSignatureHeaders(headers, options.brand)
    : [parseTimestampedHeader(value)]
  const signatures = parseResults.filter(isParsedSignature)

  if (!signatures[0]) {
    const values = headers ? [...headers.values()] : [value]
    const { reason, message } = (parseResults[0] as VerificationFailure | undefined) ?? MISSING_HEADER_FAILURE
    const headerFinding: Finding = {
      cause: reason === 'missing_header' ? reason : 'malformed_header',
      message,
    }
    if (!values.some(parseLegacyHeader)) return [headerFinding]
    // A valid request also has the legacy header, so its presence alone does not explain the failure.
    const isLegacyHeaderMisused = !headers || (reason === 'missing_header' && !options.brand)
    return [isLegacyHeaderMisused ? LEGACY_HEADER_FINDING : headerFinding]
  }

  const [parsedSignature, findings] = (await findMatchingCorrection(signatures, body, keys)) ?? [
    signatures[0],
    [
      options.envelope !== false && isLikelyReserialized(body)
        ? LIKELY_RESERIALIZED_FINDING
        : UNEXPLAINED_FINDING,
    ],
  ]
  const timestampFailure = checkTimestamp(parsedSignature, clock)
  if (!timestampFailure) return findings
  const message = `${timestampFailure.message} Either a clock is skewed or the request is old.`
  return [{ cause: 'clock_skew', message, skewSeconds: clock.now - parsedSignature.timestamp }, ...findings]
}

function isHeaderValue(signature: HeaderValue | RequestHeaders): signature is HeaderValue {
  if (Array.isArray(signature)) return !Array.isArray(signature[0])
  return typeof signature !== 'object' || signature === null
}

async function findMatchingCorrection(
  signatures: ParsedSignature[],
  receivedBody: Uint8Array,
  keys: Keys,
): Promise<[ParsedSignature, Finding[]] | undefined> {
  const keyCorrections = [
    { keys, findings: [] },
    ...keys.secrets
      .flatMap(listSecretCorrections)
      .map(({ value, findings }) => ({ keys: { secrets: [value], publicKeys: [] }, findings })),
  ]
  for (const body of generateBodyCorrections(receivedBody)) {
    for (const keyCorrection of keyCorrections) {
      for (const parsedSignature of signatures) {
        if (await isSignatureValid(parsedSignature, body.value, keyCorrection.keys))
          return [parsedSignature, [...body.findings, ...keyCorrection.findings]]
      }
    }
  }
  return undefined
}
