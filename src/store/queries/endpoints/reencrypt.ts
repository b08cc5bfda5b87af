import { CredentialCipher } from '../../../lib/cipher.ts'
import type { Engine } from '../../engine.ts'
import type { AuditRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { incrementRevision } from '../coordination/revision.ts'
import { assertKeyIsCurrent } from './key-check.ts'

const ENDPOINTS_PER_BATCH = 100

export function assertEncryptionKey({ db }: Engine, keyCheckValue: string): Promise<void> {
  return assertKeyIsCurrent(db, keyCheckValue)
}

export function reencryptCredentials(
  engine: Engine,
  oldKey: string,
  newKey: string,
  audit?: AuditRow,
): Promise<number> {
  const [oldCipher, newCipher] = [new CredentialCipher(oldKey), new CredentialCipher(newKey)]
  return engine.transaction(async (db) => {
    // Every endpoint write also locks the revision counter, and then checks its key.
    await incrementRevision(db, 'encryption_key')
    await assertKeyIsCurrent(db, oldCipher.keyCheckValue)
    await db
      .updateTable('meta')
      .set({ value: newCipher.keyCheckValue })
      .where('name', '=', 'key_check')
      .execute()
    await insertAuditEntry(db, audit)

    const batchQuery = db.selectFrom('endpoints').selectAll().orderBy('id').limit(ENDPOINTS_PER_BATCH)
    for (let endpointCount = 0, afterId = ''; ; ) {
      const rows = await batchQuery.where('id', '>', afterId).execute()
      if (rows.length === 0) return endpointCount
      await db
        .insertInto('endpoints')
        .values(
          rows.map((row) => ({
            ...row,
            encrypted_credentials: newCipher.encrypt(
              oldCipher.decrypt(row.encrypted_credentials, row.id),
              row.id,
            ),
          })),
        )
        .onConflict((conflict) =>
          conflict
            .column('id')
            .doUpdateSet(({ ref }) => ({ encrypted_credentials: ref('excluded.encrypted_credentials') })),
        )
        .execute()
      endpointCount += rows.length
      afterId = rows.at(-1)?.id as string
    }
  })
}
