import type { RawBody } from '../bytes.ts'
import type { AnyEvents, WebhookEvent } from '../events.ts'
import { normalizeBody } from './arguments.ts'
import { type HeaderValue, normalizeHeaderValue } from './headers.ts'
import { parseSecrets, type Secrets } from './keys.ts'
import { createMalformedFailure, MISSING_HEADER_FAILURE, parseLegacyHeader } from './parse-signatures.ts'
import {
  type ErrorOptions,
  isSignatureValid,
  NO_MATCH_FAILURE,
  parseEnvelope,
  throwVerificationError,
} from './verify-signatures.ts'

/**
 * Verifies the legacy `X-Webhook-Signature` header. It signs no timestamp, so a captured request can be
 * replayed indefinitely: prefer `constructEvent`.
 */
export async function constructLegacyEvent<Events extends object = AnyEvents>(
  rawBody: RawBody,
  legacyHeader: HeaderValue,
  secrets: Secrets,
  options: ErrorOptions = {},
): Promise<WebhookEvent<Events>> {
  const body = normalizeBody(rawBody)
  const keys = parseSecrets(secrets)
  const header = normalizeHeaderValue(legacyHeader)
  if (header === '') throwVerificationError(MISSING_HEADER_FAILURE, options)
  const digest = parseLegacyHeader(header)
  if (!digest)
    throwVerificationError(
      createMalformedFailure('The legacy header is not sha256=<64 hex digits>.'),
      options,
    )
  const isValid = await isSignatureValid(
    { scheme: 'timestamped', prefix: '', hmacSignatures: [digest], ed25519Signatures: [] },
    body,
    keys,
  )
  if (!isValid) throwVerificationError(NO_MATCH_FAILURE, options)
  return parseEnvelope(body, options) as WebhookEvent<Events>
}
