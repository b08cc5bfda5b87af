import type { Engine } from '../../engine.ts'
import type { EventSchema } from '../../interfaces/event-types.ts'
import type { AuditRow, EventTypeRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { incrementRevision } from '../coordination/revision.ts'

export function putEventType(engine: Engine, eventType: EventTypeRow, audit?: AuditRow): Promise<void> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, 'event_types')
    await insertAuditEntry(db, audit)
    await db
      .insertInto('event_types')
      .values(eventType)
      .onConflict((conflict) => conflict.column('name').doUpdateSet(eventType))
      .execute()
  })
}

export function deleteEventType(engine: Engine, name: string, audit?: AuditRow): Promise<boolean> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, 'event_types')
    const deletedRows = await db
      .deleteFrom('event_types')
      .where('name', '=', name)
      .returning('name')
      .execute()
    if (deletedRows.length > 0) await insertAuditEntry(db, audit)
    return deletedRows.length > 0
  })
}

export function getEventType({ db }: Engine, name: string): Promise<EventTypeRow | undefined> {
  return db.selectFrom('event_types').selectAll().where('name', '=', name).executeTakeFirst()
}

export function listEventSchemas({ db }: Engine): Promise<EventSchema[]> {
  return db
    .selectFrom('event_types')
    .select(['name', 'schema'])
    .where('schema', 'is not', null)
    .$narrowType<{ schema: string }>()
    .execute()
}
