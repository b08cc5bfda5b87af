import type { Database } from '../../engine.ts'
import type { LeaseTerm } from '../../interfaces/coordination.ts'

/** Acquires or extends locks. Returns the names of those that `owner` now holds. */
export async function upsertLocks(
  db: Database,
  names: string[],
  { owner, now, until }: LeaseTerm,
): Promise<string[]> {
  if (names.length === 0) return []
  const acquiredLocks = await db
    .insertInto('node_locks')
    // Sorted, so that two nodes cannot deadlock.
    .values(names.toSorted().map((name) => ({ name, owner, expires_at: until })))
    .onConflict((conflict) =>
      conflict
        .column('name')
        .doUpdateSet({ owner, expires_at: until })
        .where((builder) => builder('node_locks.owner', '=', owner).or('node_locks.expires_at', '<=', now)),
    )
    .returning('name')
    .execute()
  return acquiredLocks.map(({ name }) => name)
}
