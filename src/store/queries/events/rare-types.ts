import type { Database } from '../../engine.ts'
import { getIds } from '../shared/rows.ts'

/** Up to this many events of a type, a lookup by their ids is cheaper than filtering an ordered scan. */
const MAX_RARE_TYPE_EVENTS = 200

/** Returns undefined if `type` is undefined or has more than `MAX_RARE_TYPE_EVENTS` events. */
export async function findEventIdsOfRareType(
  db: Database,
  type: string | undefined,
): Promise<string[] | undefined> {
  if (type === undefined) return undefined
  const events = await db
    .selectFrom('events')
    .select('id')
    .where('type', '=', type)
    .limit(MAX_RARE_TYPE_EVENTS + 1)
    .execute()
  return events.length <= MAX_RARE_TYPE_EVENTS ? getIds(events) : undefined
}
