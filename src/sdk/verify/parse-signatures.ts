/** Parses signature headers. The results are not yet verified against any key. */
import {
  buildStandardPrefix,
  STANDARD_HEADERS,
  type StandardHeaderNames,
  SVIX_HEADERS,
} from '../../signing/standard.ts'
import { buildTimestampedPrefix, getSignatureHeaderName, LEGACY_HEADER } from '../../signing/timestamped.ts'
import type { FailureReason } from '../errors.ts'

export interface VerificationFailure {
  reason: FailureReason
  message: string
}

export interface ParsedSignature {
  scheme: 'timestamped' | 'standard'
  timestamp: number
  /** The text that precedes the body in the signed bytes. */
  prefix: string
  hmacSignatures: string[]
  ed25519Signatures: string[]
  /** The signed id, which only Standard Webhooks has. */
  id?: string
}

const DIGITS_PATTERN = /^[0-9]+$/
const HEX_DIGEST_PATTERN = /^[0-9a-fA-F]{64}$/
const STANDARD_SIGNATURE_PATTERN = /^(?:v1,([A-Za-z0-9+/]{43}=)|v1a,([A-Za-z0-9+/]{86}==)),?$/
// Each signature costs a pass over the body, so the number that a sender can submit is limited.
const MAX_ED25519_SIGNATURES = 10
const MAX_BRAND_HEADERS = 4

const BRAND_SUFFIX = getSignatureHeaderName('').toLowerCase()
const UNBRANDED_HEADERS = [LEGACY_HEADER.toLowerCase(), STANDARD_HEADERS.signature, SVIX_HEADERS.signature]

export const MISSING_HEADER_FAILURE: VerificationFailure = {
  reason: 'missing_header',
  message: 'The request has no signature header.',
}

export function createMalformedFailure(message: string): VerificationFailure {
  return { reason: 'malformed_header', message }
}

export function isParsedSignature(result: ParsedSignature | VerificationFailure): result is ParsedSignature {
  return 'scheme' in result
}

export function parseTimestampedHeader(header: string): ParsedSignature | VerificationFailure {
  if (header === '') return MISSING_HEADER_FAILURE
  let timestamp: string | undefined
  const hmacSignatures: string[] = []
  for (const part of header.split(',')) {
    const separatorIndex = part.indexOf('=')
    if (separatorIndex < 0) continue
    const name = part.slice(0, separatorIndex).trim()
    const value = part.slice(separatorIndex + 1).trim()
    if (name === 'v1' && HEX_DIGEST_PATTERN.test(value)) hmacSignatures.push(value.toLowerCase())
    if (name !== 't') continue
    if (timestamp !== undefined && timestamp !== value)
      return createMalformedFailure('The signature header has two different t values.')
    timestamp = value
  }
  if (timestamp === undefined || !DIGITS_PATTERN.test(timestamp))
    return createMalformedFailure('The signature header has no t=<unix seconds>.')
  if (hmacSignatures.length === 0)
    return createMalformedFailure('The signature header has no v1=<64 hex digits>.')
  return {
    scheme: 'timestamped',
    timestamp: Number(timestamp),
    prefix: buildTimestampedPrefix(timestamp),
    hmacSignatures,
    ed25519Signatures: [],
  }
}

function parseStandardHeaders(
  headers: Map<string, string>,
  names: StandardHeaderNames,
): ParsedSignature | VerificationFailure {
  const id = headers.get(names.id)
  const timestamp = headers.get(names.timestamp)
  if (id === undefined || timestamp === undefined) {
    return {
      ...MISSING_HEADER_FAILURE,
      message: `${names.signature} requires the headers ${names.id} and ${names.timestamp}.`,
    }
  }
  if (!DIGITS_PATTERN.test(timestamp))
    return createMalformedFailure(`${names.timestamp} is not in Unix seconds.`)
  const parts = (headers.get(names.signature) ?? '')
    .split(' ')
    .map((part) => STANDARD_SIGNATURE_PATTERN.exec(part))
  const hmacSignatures = parts.flatMap((part) => part?.[1] ?? [])
  const ed25519Signatures = parts.flatMap((part) => part?.[2] ?? []).slice(0, MAX_ED25519_SIGNATURES)
  if (hmacSignatures.length + ed25519Signatures.length === 0)
    return createMalformedFailure(`${names.signature} has no v1 or v1a signature.`)
  return {
    scheme: 'standard',
    timestamp: Number(timestamp),
    prefix: buildStandardPrefix(id, timestamp),
    hmacSignatures,
    ed25519Signatures,
    id,
  }
}

/** Parses every scheme in `headers`. Standard Webhooks is first, because it also signs the id. */
export function parseSignatureHeaders(
  headers: Map<string, string>,
  brand: string | undefined,
): (ParsedSignature | VerificationFailure)[] {
  const standardResults = [STANDARD_HEADERS, SVIX_HEADERS]
    .filter((names) => headers.has(names.signature))
    .map((names) => parseStandardHeaders(headers, names))
  const names = brand
    ? [getSignatureHeaderName(brand).toLowerCase()]
    : [...headers.keys()].filter((name) => name.endsWith(BRAND_SUFFIX) && !UNBRANDED_HEADERS.includes(name))
  const brandResults = names.map((name) => parseTimestampedHeader(headers.get(name) ?? ''))
  const brandSignatures = brandResults.filter(isParsedSignature).slice(0, MAX_BRAND_HEADERS)
  return [...standardResults, ...(brandSignatures.length > 0 ? brandSignatures : brandResults)]
}

/** Returns the lower-case digest, or undefined if `header` is not in the legacy format. */
export function parseLegacyHeader(header: string): string | undefined {
  return /^sha256=([0-9a-fA-F]{64})$/.exec(header)?.[1]?.toLowerCase()
}
