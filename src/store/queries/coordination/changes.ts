import type { Engine } from '../../engine.ts'
import type { CacheChanges, CacheScope } from '../../interfaces/coordination.ts'
import { GLOBAL_SCOPE } from './revision.ts'

export async function listChangesSince({ db }: Engine, knownRevision: number | null): Promise<CacheChanges> {
  const revisions = db.selectFrom('cache_revisions').selectAll()
  const rows = await (knownRevision === null
    ? revisions.where('scope', '=', GLOBAL_SCOPE)
    : revisions.where('revision', '>', knownRevision)
  ).execute()
  return {
    revision: rows.find(({ scope }) => scope === GLOBAL_SCOPE)?.revision ?? knownRevision ?? 0,
    scopes: rows.filter(({ scope }) => scope !== GLOBAL_SCOPE).map(({ scope }) => scope as CacheScope),
  }
}
