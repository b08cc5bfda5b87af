import type { Endpoint } from '../../domain/endpoint.ts'
import type { Clock } from '../../lib/clock.ts'
import type { OutboundRequest } from '../../transports/transport.ts'
import { type AttemptIdentity, Signer, type SignerSettings } from './signer.ts'

export interface RequestPayload {
  /** `envelope` is the endpoint's setting. */
  getBody(envelope: boolean): Buffer
}

/** Derived once from each version of an endpoint. */
interface RequestTemplate {
  signer: Signer
  /** Custom headers and Basic credentials, as alternating names and values. */
  staticHeaders: string[]
}

/** Builds every request: for push deliveries, pull deliveries and test requests. */
export class RequestBuilder {
  readonly #settings: SignerSettings
  readonly #clock: Clock
  readonly #templates = new WeakMap<Endpoint, RequestTemplate>()

  constructor(settings: SignerSettings, clock: Clock) {
    this.#settings = settings
    this.#clock = clock
  }

  /** The request is signed at the time of this call. */
  buildRequest(endpoint: Endpoint, identity: AttemptIdentity, payload: RequestPayload): OutboundRequest {
    const { signer, staticHeaders } = this.#templates.get(endpoint) ?? this.#createTemplate(endpoint)
    const body = payload.getBody(endpoint.settings.envelope)
    const headers = signer.buildHeaders(identity, body, this.#clock.now())
    if (staticHeaders.length > 0) headers.push(...staticHeaders)
    return { headers, body }
  }

  #createTemplate(endpoint: Endpoint): RequestTemplate {
    const { headers, basic } = endpoint.credentials
    const staticHeaders = Object.entries(headers).flat()
    if (basic !== null) staticHeaders.push('Authorization', `Basic ${basic}`)
    const template = { signer: new Signer(endpoint, this.#settings), staticHeaders }
    this.#templates.set(endpoint, template)
    return template
  }
}
