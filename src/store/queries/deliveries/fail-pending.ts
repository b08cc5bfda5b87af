import { applyFailPending } from '../../../domain/delivery.ts'
import type { Engine } from '../../engine.ts'
import { expandBatchesForEndpoint } from '../../lease-batches/index.ts'
import { whereIndexed } from '../shared/pagination.ts'
import { MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'
import { lockEnabledEndpoint, saveDeliveries, selectPending } from './rows.ts'

export function failPendingBatch(engine: Engine, endpointId: string): Promise<number> {
  return engine.transaction(async (db) => {
    if (await lockEnabledEndpoint(engine, db, endpointId)) return 0
    await expandBatchesForEndpoint(engine, db, endpointId)
    const query = whereIndexed(selectPending(db), 'endpoint_id', endpointId)
      .orderBy('id')
      .limit(MAX_ROWS_PER_STATEMENT / 2)
    const deliveries = await engine.lock(query).execute()
    await saveDeliveries(
      db,
      deliveries.map((delivery) => [delivery, applyFailPending(delivery)]),
    )
    return deliveries.length
  })
}
