import { OPERATOR_TENANT } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import { getIdTime } from '../domain/ids.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { SECOND } from '../lib/clock.ts'
import { formatTime } from '../lib/time-format.ts'
import type { Publisher } from '../publish/publisher.ts'
import type { NotificationMessageRow, Store } from '../store/index.ts'

/** The idempotency key prevents a duplicate if a node crashes between publishing a message and deleting it. */
function toOperatorEvent({ id, type, payload }: NotificationMessageRow): TenantEvent {
  return {
    tenant: OPERATOR_TENANT,
    type,
    timestamp: formatTime(getIdTime(id)),
    idempotency_key: id,
    data: Buffer.from(payload),
    size: Buffer.byteLength(payload),
  }
}

/** Publishes notifications as events of the operator's tenant. */
export function createOperatorEventsTask({
  store,
  publisher,
}: {
  store: Store
  publisher: Publisher
}): PeriodicTask {
  return {
    name: "publish notifications to the operator's endpoints",
    intervalMs: SECOND,
    async run() {
      const messages = await store.listOperatorMessages()
      if (messages.length === 0) return false
      await publisher.publishEvents(messages.map(toOperatorEvent), true)
      await store.deleteMessages(messages)
      return true
    },
  }
}
