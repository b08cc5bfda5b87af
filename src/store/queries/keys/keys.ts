import type { Engine } from '../../engine.ts'
import type { AuditRow, KeyRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { incrementRevision } from '../coordination/revision.ts'
import { ensureTenant } from '../tenants/ensure.ts'

export function createKey(engine: Engine, key: KeyRow, now: number, audit?: AuditRow): Promise<void> {
  return engine.transaction(async (db) => {
    if (key.tenant !== null) await ensureTenant(db, key.tenant, now)
    await insertAuditEntry(db, audit)
    await db.insertInto('api_keys').values(key).execute()
  })
}

export function createFirstAdminKey(engine: Engine, key: KeyRow): Promise<boolean> {
  return engine.transaction(async (db) => {
    // Its lock serializes the nodes that start concurrently.
    await incrementRevision(db, 'api_keys')
    const adminKeys = db
      .selectFrom('api_keys')
      .select('id')
      .where('kind', '=', 'api_key')
      .where('role', '=', 'admin')
    if (await adminKeys.limit(1).executeTakeFirst()) return false
    await db.insertInto('api_keys').values(key).execute()
    return true
  })
}

export function getKeyByHash({ db }: Engine, hash: string): Promise<KeyRow | undefined> {
  return db.selectFrom('api_keys').selectAll().where('hash', '=', hash).executeTakeFirst()
}

export function deleteKey(
  engine: Engine,
  kind: KeyRow['kind'],
  id: string,
  tenant?: string,
  audit?: AuditRow,
): Promise<boolean> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, 'api_keys')
    const deletedKey = await db
      .deleteFrom('api_keys')
      .where((builder) => builder.and({ id, kind, tenant }))
      .returning('tenant')
      .executeTakeFirst()
    if (deletedKey) await insertAuditEntry(db, audit && { ...audit, tenant: deletedKey.tenant })
    return deletedKey !== undefined
  })
}
