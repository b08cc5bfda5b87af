import { assertTenantNotReserved } from '../../domain/access.ts'
import type { Receipt } from '../../domain/event.ts'
import { createEventDraft } from '../../domain/event-input.ts'
import type { OutboxEvent } from '../../store/index.ts'
import type { Publisher } from '../publisher.ts'

export interface OutboxPublishContext {
  publisher: Publisher
  settings: { maxDataSize: number }
}

/** Validates and publishes an outbox event as the API would. Idempotent, on any node. */
export async function publishOutboxEvent(
  { publisher, settings }: OutboxPublishContext,
  event: OutboxEvent,
): Promise<Receipt> {
  const { id, tenant, type, data: rawData } = event
  const input = {
    tenant,
    type,
    rawData,
    timestamp: new Date(event.occurred_at),
    // With a key, a repeated call finds the event that the first call stored.
    idempotency_key: event.idempotency_key ?? `outbox:${id}`,
  }
  assertTenantNotReserved(tenant)
  const draft = createEventDraft(input, '', settings.maxDataSize)
  const [receipt] = await publisher.publishEvents([{ ...draft, id, tenant }], false)
  return receipt as Receipt
}
