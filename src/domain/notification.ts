import type { Locale } from './access.ts'
import type { DisabledReason } from './endpoint.ts'

export interface Contact {
  email: string
  locale?: Locale
}

/** The `data` of the operator's webhook, and the input of the email template. */
export interface NotificationPayload {
  notification_id: string
  tenant: string
  tenant_name: string | null
  endpoint_id: string
  endpoint_url: string | null
  endpoint_description: string | null
  disabled_reason: DisabledReason | null
  failing_since: string | null
}

/** Removes the query and masks long path segments, since receivers put tokens in both. */
export function redactUrl(url: string): string {
  const { origin, pathname } = new URL(url)
  return origin + pathname.replace(/[^/]{20,}/g, '***')
}
