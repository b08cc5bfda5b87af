import type { Database } from '../../engine.ts'
import type { AuditRow } from '../../schema/tables.ts'

/** Call in the transaction of the change, so that the change and `entry` are stored atomically. */
export async function insertAuditEntry(db: Database, entry: AuditRow | undefined): Promise<void> {
  if (entry) await db.insertInto('audit').values(entry).execute()
}
