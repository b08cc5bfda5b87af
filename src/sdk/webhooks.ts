import type { RawBody } from './bytes.ts'
import type { Finding } from './corrections.ts'
import { diagnose } from './diagnose.ts'
import type { AnyEvents, WebhookEvent } from './events.ts'
import { createHandler, type HandlerOptions, type WebhookHandler } from './handler/create-handler.ts'
import { type SignOptions, signRequest } from './sign-request.ts'
import { constructEvent, type VerifyOptions } from './verify/construct-event.ts'
import type { HeaderValue, RequestHeaders } from './verify/headers.ts'
import type { Secrets } from './verify/keys.ts'
import { constructLegacyEvent } from './verify/legacy.ts'
import { type RequestOptions, type VerifiedRequest, verifyRequest } from './verify/verify-request.ts'
import type { ErrorOptions } from './verify/verify-signatures.ts'

export interface Branding extends ErrorOptions {
  /** The server's `--brand`. */
  brand?: string | undefined
}

/** The receiver functions, bound to one type map and one brand. */
export class Webhooks<Events extends object = AnyEvents> {
  private readonly branding: Branding

  constructor({ brand, verificationError }: Branding = {}) {
    this.branding = { brand, verificationError }
  }

  constructEvent(
    body: RawBody,
    header: HeaderValue,
    secrets: Secrets,
    options?: VerifyOptions,
  ): Promise<WebhookEvent<Events>> {
    return constructEvent<Events>(body, header, secrets, { ...this.branding, ...options })
  }

  constructLegacyEvent(body: RawBody, header: HeaderValue, secrets: Secrets): Promise<WebhookEvent<Events>> {
    return constructLegacyEvent<Events>(body, header, secrets, this.branding)
  }

  verifyRequest<Envelope extends boolean = true>(
    body: RawBody,
    headers: RequestHeaders,
    secrets: Secrets,
    options?: RequestOptions<Envelope>,
  ): Promise<VerifiedRequest<Events, Envelope>> {
    return verifyRequest<Events, Envelope>(body, headers, secrets, { ...this.branding, ...options })
  }

  createHandler(options: HandlerOptions<Events>): WebhookHandler {
    return createHandler<Events>({ ...this.branding, ...options })
  }

  diagnose(
    body: RawBody,
    signature: HeaderValue | RequestHeaders,
    secrets: Secrets | Uint8Array,
    options?: RequestOptions,
  ): Promise<Finding[]> {
    return diagnose(body, signature, secrets, { ...this.branding, ...options })
  }

  signRequest(body: RawBody, secrets: Secrets, options?: SignOptions): Promise<Record<string, string>> {
    return signRequest(body, secrets, { ...this.branding, ...options })
  }
}
