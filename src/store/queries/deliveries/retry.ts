import { applyManualRetry, getRetryConflict } from '../../../domain/delivery.ts'
import type { Engine } from '../../engine.ts'
import type { RetryRejection, RetryRequest } from '../../interfaces/deliveries.ts'
import type { AuditRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { lockDeliveries, lockEnabledEndpoint, lockEvents, saveDeliveries } from './rows.ts'

export function retryNow(
  engine: Engine,
  { id, endpoint_id, event_id, unstartedLease }: RetryRequest,
  now: number,
  audit?: AuditRow,
): Promise<RetryRejection | null> {
  return engine.transaction(async (db) => {
    if (!(await lockEnabledEndpoint(engine, db, endpoint_id))) return 'endpoint_disabled'
    if ((await lockEvents(engine, db, [event_id])).size === 0) return 'not_found'
    const [delivery] = await lockDeliveries(engine, db, [id])
    if (!delivery) return 'not_found'
    const conflict = getRetryConflict(
      delivery.lease_version === unstartedLease?.lease_version ? { ...delivery, leased: 0 } : delivery,
      now,
    )
    if (conflict) return conflict

    const [earliestRow] = await engine.listEarliestPending(db, [{ endpointId: endpoint_id, limit: 1 }])
    const dueAt = Math.min(
      unstartedLease?.dueBy ?? now,
      (earliestRow?.due_at ?? Number.POSITIVE_INFINITY) - 1,
    )
    await saveDeliveries(db, [[delivery, applyManualRetry(delivery, dueAt)]])
    await db.updateTable('pending_deliveries').set({ retried_at: now }).where('id', '=', id).execute()
    await insertAuditEntry(db, audit)
    return null
  })
}
