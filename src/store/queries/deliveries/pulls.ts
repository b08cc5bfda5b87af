import type { Engine } from '../../engine.ts'
import type { PullState } from '../../interfaces/deliveries.ts'
import type { PendingDeliveryRow } from '../../schema/tables.ts'
import { MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'
import { selectCompleted, selectPending } from './rows.ts'

export function listExpiredPulls({ db }: Engine, pulledBy: number): Promise<PendingDeliveryRow[]> {
  return db
    .selectFrom('pending_deliveries')
    .selectAll()
    .where('pulled_at', '<=', pulledBy)
    .orderBy('pulled_at')
    .limit(MAX_ROWS_PER_STATEMENT / 2)
    .execute()
}

/** Omits the deliveries that were never pulled. `lease_version` cannot tell, since a manual retry increments it too. */
export async function listDeliveriesToAcknowledge(
  { db }: Engine,
  endpointId: string,
  deliveryIds: string[],
): Promise<PullState[]> {
  if (deliveryIds.length === 0) return []
  const pendingQuery = selectPending(db)
    .select('pulled_at')
    .where('id', 'in', deliveryIds)
    // Every attempt of a pull endpoint is a pull.
    .where((builder) =>
      builder('pulled_at', 'is not', null).or(
        builder.exists(
          builder
            .selectFrom('attempts')
            .select('delivery_id')
            .whereRef('delivery_id', '=', 'pending_deliveries.id'),
        ),
      ),
    )
  const completedQuery = selectCompleted(db)
    .select((builder) => builder.cast<number | null>(builder.lit(null), 'bigint').as('pulled_at'))
    .where('id', 'in', deliveryIds)
    // Disabling an endpoint fails its unacknowledged pulls without an attempt, so only the version records them.
    .where('lease_version', '>', 0)
  const rows = await pendingQuery.unionAll(completedQuery).execute()
  return rows.filter(({ endpoint_id }) => endpoint_id === endpointId)
}
