import type { RawBody } from '../bytes.ts'
import type { AnyEvents, WebhookEvent } from '../events.ts'
import { type ClockOptions, normalizeBody, resolveClock } from './arguments.ts'
import { type HeaderValue, normalizeHeaderValue } from './headers.ts'
import { parseSecrets, type Secrets } from './keys.ts'
import { isParsedSignature, parseTimestampedHeader } from './parse-signatures.ts'
import {
  type ErrorOptions,
  parseEnvelope,
  throwVerificationError,
  verifySignatures,
} from './verify-signatures.ts'

export interface VerifyOptions extends ClockOptions, ErrorOptions {}

/**
 * Verifies a `<Brand>-Signature` header and parses the event. Makes no network call.
 *
 * @example
 * const event = await constructEvent(rawBody, request.headers['lacre-signature'], process.env.WEBHOOK_SECRET)
 */
export async function constructEvent<Events extends object = AnyEvents>(
  rawBody: RawBody,
  signatureHeader: HeaderValue,
  secrets: Secrets,
  options: VerifyOptions = {},
): Promise<WebhookEvent<Events>> {
  const body = normalizeBody(rawBody)
  const keys = parseSecrets(secrets)
  const clock = resolveClock(options)
  const result = await verifySignatures(
    [parseTimestampedHeader(normalizeHeaderValue(signatureHeader))],
    body,
    keys,
    clock,
  )
  if (!isParsedSignature(result)) throwVerificationError(result, options)
  return parseEnvelope(body, options) as WebhookEvent<Events>
}
