import type { Engine } from '../../engine.ts'
import type { TraceRow } from '../../schema/tables.ts'

export async function addTraces({ db }: Engine, rows: TraceRow[]): Promise<void> {
  await db
    .insertInto('traces')
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}

export function listTraces({ db }: Engine, eventIds: string[]): Promise<TraceRow[]> {
  return db.selectFrom('traces').selectAll().where('id', 'in', eventIds).execute()
}
