import { Problem } from '../../../domain/problem.ts'
import { getKeyId } from '../../../lib/cipher.ts'
import type { Database } from '../../engine.ts'

/** Throws unless `ciphertext`, which may be a key check, was encrypted with the database's current key. */
export async function assertKeyIsCurrent(db: Database, ciphertext: string): Promise<void> {
  const keyCheckRow = await db
    .selectFrom('meta')
    .select('value')
    .where('name', '=', 'key_check')
    .executeTakeFirst()
  if (keyCheckRow && getKeyId(keyCheckRow.value) !== getKeyId(ciphertext))
    throw new Problem('encryption_key_changed')
}
