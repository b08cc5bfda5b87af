import { sql } from 'kysely'
import type { Engine } from '../../engine.ts'
import type { DueTimeShift } from '../../interfaces/deliveries.ts'
import { expandAllBatches } from '../../lease-batches/index.ts'
import { getIds, MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'

export function shiftDueTimes(
  engine: Engine,
  { shiftMs, now, maxLeaseMs, afterId }: DueTimeShift,
): Promise<string | null> {
  return engine.transaction(async (db) => {
    const maxExpiry = now + maxLeaseMs
    if (afterId === '') {
      await expandAllBatches(engine, db)
      await db
        .updateTable('endpoint_pauses')
        .set({ paused_until: sql`paused_until - ${shiftMs}` })
        .execute()
      await db
        .updateTable('endpoint_outages')
        .set({ next_step_at: now })
        .where('next_step_at', '>', now)
        .execute()
      await db
        .updateTable('node_locks')
        .set({ expires_at: maxExpiry })
        .where('expires_at', '>', maxExpiry)
        .execute()
    }
    const idQuery = db
      .selectFrom('pending_deliveries')
      .select('id')
      .where('id', '>', afterId)
      .orderBy('id')
      .limit(MAX_ROWS_PER_STATEMENT)
    const ids = getIds(await idQuery.execute())
    if (ids.length === 0) return null

    const updateQuery = db.updateTable('pending_deliveries').where('id', 'in', ids)
    await updateQuery
      .set({ due_at: sql`due_at - ${shiftMs}` })
      .where('leased', '=', 0)
      .where('due_at', '>', now)
      .execute()
    await updateQuery
      .set({ due_at: maxExpiry })
      .where('leased', '=', 1)
      .where('due_at', '>', maxExpiry)
      .execute()
    await updateQuery
      .set({ scheduled_at: sql`scheduled_at - ${shiftMs}` })
      .where('scheduled_at', '>', now)
      .execute()
    await updateQuery.set({ pulled_at: now }).where('pulled_at', '>', now).execute()
    return ids.at(-1) ?? null
  })
}
