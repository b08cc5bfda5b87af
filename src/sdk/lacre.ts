import { ApiClient } from './api/client.ts'
import type { ClientOptions } from './api/transport.ts'
import type { AnyEvents } from './events.ts'
import { type Branding, Webhooks } from './webhooks.ts'

export interface LacreOptions extends ClientOptions, Branding {}

/**
 * @example
 * const lacre = new Lacre<{ 'deal.won': { amount: number } }>({ apiKey, baseUrl })
 * await lacre.events.publish({ tenant: 'acme', type: 'deal.won', data: { amount: 1200 } })
 * const event = await lacre.webhooks.constructEvent(rawBody, signatureHeader, secret)
 */
export class Lacre<Events extends object = AnyEvents> extends ApiClient<Events> {
  readonly webhooks: Webhooks<Events>

  constructor(options: LacreOptions = {}) {
    super(options)
    this.webhooks = new Webhooks(options)
  }
}
