import { ID_HEADER } from '../../signing/timestamped.ts'
import type { RawBody } from '../bytes.ts'
import type { AnyEvents, WebhookEvent } from '../events.ts'
import { normalizeBody, resolveClock } from './arguments.ts'
import type { VerifyOptions } from './construct-event.ts'
import { type RequestHeaders, toHeaderMap } from './headers.ts'
import { parseKeys, type Secrets } from './keys.ts'
import { isParsedSignature, parseSignatureHeaders } from './parse-signatures.ts'
import { parseEnvelope, parseJson, throwVerificationError, verifySignatures } from './verify-signatures.ts'

export interface RequestOptions<Envelope extends boolean = boolean> extends VerifyOptions {
  /** Restricts verification to `<brand>-Signature`. By default, any brand's header is accepted. */
  brand?: string | undefined
  /** False for an endpoint whose body is the data alone, which may be any JSON value. */
  envelope?: Envelope | undefined
}

export interface VerifiedRequest<Events extends object = AnyEvents, Envelope extends boolean = true> {
  /** The deduplication key. A test request may have none. */
  id: string | undefined
  payload: Envelope extends true ? WebhookEvent<Events> : unknown
}

/**
 * Verifies a request under whichever scheme it carries: `<Brand>-Signature`, or Standard Webhooks `v1` or
 * `v1a` in the `webhook-*` or `svix-*` headers. `secrets` may also contain `whsec_` secrets and `whpk_`
 * public keys.
 *
 * @example
 * const { id, payload } = await verifyRequest(rawBody, request.headers, process.env.WEBHOOK_SECRET)
 */
export async function verifyRequest<Events extends object = AnyEvents, Envelope extends boolean = true>(
  rawBody: RawBody,
  requestHeaders: RequestHeaders,
  secrets: Secrets,
  options: RequestOptions<Envelope> = {},
): Promise<VerifiedRequest<Events, Envelope>> {
  const body = normalizeBody(rawBody)
  const keys = parseKeys(secrets)
  const clock = resolveClock(options)
  const headers = toHeaderMap(requestHeaders)
  const result = await verifySignatures(parseSignatureHeaders(headers, options.brand), body, keys, clock)
  if (!isParsedSignature(result)) throwVerificationError(result, options)

  const isDataOnly = options.envelope === false
  const payload = isDataOnly ? parseJson(body, options) : parseEnvelope(body, options)
  // X-Webhook-Id is not signed, so it is used only where there is no other id.
  const id =
    result.id ?? (isDataOnly ? headers.get(ID_HEADER.toLowerCase()) : (payload as { id?: unknown }).id)
  return { id: typeof id === 'string' ? id : undefined, payload } as VerifiedRequest<Events, Envelope>
}
