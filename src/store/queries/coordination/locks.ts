import type { Engine } from '../../engine.ts'
import type { LeaseTerm } from '../../interfaces/coordination.ts'
import { upsertLocks } from './upsert-locks.ts'

export function acquireLocks({ db }: Engine, names: string[], term: LeaseTerm): Promise<string[]> {
  return upsertLocks(db, names, term)
}

export async function releaseLocks({ db }: Engine, owner: string): Promise<void> {
  await db.deleteFrom('node_locks').where('owner', '=', owner).execute()
}
