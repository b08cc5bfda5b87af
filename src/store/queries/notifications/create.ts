import type { EndpointSettings } from '../../../domain/endpoint.ts'
import { OPERATOR_TENANT } from '../../../domain/event.ts'
import { getIdTime } from '../../../domain/ids.ts'
import { type Contact, type NotificationPayload, redactUrl } from '../../../domain/notification.ts'
import { formatTime } from '../../../lib/time-format.ts'
import type { Database } from '../../engine.ts'
import type { NotificationMessageRow, NotificationRow } from '../../schema/tables.ts'
import { selectEndpointsWithHealth } from '../endpoints/health.ts'

type Recipient = Pick<NotificationMessageRow, 'channel' | 'recipient' | 'locale'>

/** Stores a notification with the endpoint's current state, and queues its messages. Ignores a deleted endpoint. */
export async function createNotification(
  db: Database,
  { id, type, endpoint_id }: Pick<NotificationRow, 'id' | 'type' | 'endpoint_id'>,
): Promise<void> {
  const endpoint = await selectEndpointsWithHealth(db).where('id', '=', endpoint_id).executeTakeFirst()
  if (!endpoint) return
  const { tenant, disabled_reason } = endpoint
  const { url, description }: EndpointSettings = JSON.parse(endpoint.settings)
  await db
    .insertInto('notifications')
    .values({ id, type, endpoint_id, tenant, disabled_reason, endpoint_url: url })
    .execute()

  const tenantRow = await db.selectFrom('tenants').selectAll().where('id', '=', tenant).executeTakeFirst()
  const recipients = [
    ...toEmailRecipients(JSON.parse(tenantRow?.contacts ?? '[]')),
    ...(await listOperatorRecipients(db, tenant)),
  ]
  if (recipients.length === 0) return
  const payload: NotificationPayload = {
    notification_id: id,
    tenant,
    tenant_name: tenantRow?.name ?? null,
    endpoint_id,
    endpoint_url: url && redactUrl(url),
    endpoint_description: description,
    disabled_reason,
    failing_since: formatTime(endpoint.failing_since),
  }
  const message = {
    id,
    tenant,
    type,
    payload: JSON.stringify(payload),
    attempt_count: 0,
    due_at: getIdTime(id),
  }
  await db
    .insertInto('notification_messages')
    .values(recipients.map((recipient) => ({ ...message, ...recipient })))
    .execute()
}

/** Removes duplicate addresses, ignoring case. */
function toEmailRecipients(contacts: Contact[]): Recipient[] {
  return contacts
    .filter(
      ({ email }, index) =>
        contacts.findIndex((contact) => contact.email.toLowerCase() === email.toLowerCase()) === index,
    )
    .map(({ email, locale = null }) => ({ channel: 'email', recipient: email, locale }))
}

async function listOperatorRecipients(db: Database, tenant: string): Promise<Recipient[]> {
  // A webhook about the operator's own failing endpoint would fail too.
  if (tenant === OPERATOR_TENANT) return []
  const operatorEndpoint = await db
    .selectFrom('endpoints')
    .select('id')
    .where('tenant', '=', OPERATOR_TENANT)
    .executeTakeFirst()
  return operatorEndpoint ? [{ channel: 'webhook', recipient: OPERATOR_TENANT, locale: null }] : []
}
