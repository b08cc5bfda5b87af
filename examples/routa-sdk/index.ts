/** An operator's own SDK, for a server started with `--brand Routa`. */
import { Lacre, type LacreOptions, LacreSignatureVerificationError, type WebhookEvent } from 'lacre/sdk'

export interface RoutaEvents {
  'message.delivered': { message_id: string; delivered_at: string }
  'message.failed': { message_id: string; reason: string }
}

export type RoutaEvent = WebhookEvent<RoutaEvents>

export class RoutaSignatureVerificationError extends LacreSignatureVerificationError {
  override name = 'RoutaSignatureVerificationError'
}

export class Routa extends Lacre<RoutaEvents> {
  constructor(options: LacreOptions = {}) {
    super({ ...options, brand: 'Routa', verificationError: RoutaSignatureVerificationError })
  }
}
