import type { Database } from '../../engine.ts'
import type { CacheScope } from '../../interfaces/coordination.ts'

/** The row that holds the latest revision of any scope. */
export const GLOBAL_SCOPE = '*'

/** Call first in the transaction: the lock on the `GLOBAL_SCOPE` row makes revisions increase in commit order. */
export async function incrementRevision(db: Database, scope: CacheScope): Promise<void> {
  const { revision } = await db
    .updateTable('cache_revisions')
    .set((builder) => ({ revision: builder('revision', '+', 1) }))
    .where('scope', '=', GLOBAL_SCOPE)
    .returning('revision')
    .executeTakeFirstOrThrow()
  await db
    .insertInto('cache_revisions')
    .values({ scope, revision })
    .onConflict((conflict) => conflict.column('scope').doUpdateSet({ revision }))
    .execute()
}
