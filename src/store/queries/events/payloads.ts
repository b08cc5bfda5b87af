import type { EventRecord } from '../../../domain/event.ts'
import type { Database } from '../../engine.ts'

export async function getEventsById(db: Database, ids: string[]): Promise<Map<string, EventRecord>> {
  if (ids.length === 0) return new Map()
  const events = await db
    .selectFrom('events')
    .selectAll()
    .where('id', 'in', [...new Set(ids)])
    .execute()
  return new Map(events.map((event) => [event.id, event]))
}
