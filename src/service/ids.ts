import { getIdTime, type IdPrefix, isId } from '../domain/ids.ts'
import { Problem } from '../domain/problem.ts'
import type { ResourceName } from '../domain/problem-reasons.ts'
import { formatTime } from '../lib/time-format.ts'

export function formatCreatedAt({ id }: { id: string }): string {
  return formatTime(getIdTime(id))
}

/** Throws a 404 for a malformed `id`, so that it never reaches the database. */
export function assertIdFormat(id: string, prefix: IdPrefix, resource: ResourceName): string {
  if (!isId(id, prefix)) throw new Problem('resource_not_found', { resource })
  return id
}
