import type { Engine } from '../../engine.ts'
import type { TenantChanges } from '../../interfaces/tenants.ts'
import type { AuditRow, TenantRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { ensureTenant } from './ensure.ts'

export function getTenant({ db }: Engine, id: string): Promise<TenantRow | undefined> {
  return db.selectFrom('tenants').selectAll().where('id', '=', id).executeTakeFirst()
}

export function updateTenant(
  engine: Engine,
  id: string,
  changes: TenantChanges,
  now: number,
  audit?: AuditRow,
): Promise<TenantRow> {
  return engine.transaction(async (db) => {
    await ensureTenant(db, id, now)
    await insertAuditEntry(db, audit)
    return db
      .updateTable('tenants')
      .set({ id, ...changes })
      .where('id', '=', id)
      .returningAll()
      .executeTakeFirstOrThrow()
  })
}
