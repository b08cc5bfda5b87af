import { splitIntoChunks } from '../../../lib/collections.ts'
import type { Engine } from '../../engine.ts'
import type { KeyedEvent, KeyLookup } from '../../interfaces/events.ts'
import { getIds, MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'
import { getEventsById } from './payloads.ts'

export async function findEventsByKeys(
  { db }: Engine,
  tenant: string,
  lookups: KeyLookup[],
): Promise<KeyedEvent[]> {
  const keys = new Set(lookups.map(({ key }) => key))
  const sizedKeys = new Set(lookups.map(({ key, size }) => `${size} ${key}`))
  const events: KeyedEvent[] = []
  for (const chunk of splitIntoChunks([...keys], MAX_ROWS_PER_STATEMENT)) {
    const rows = await db
      .selectFrom('events')
      .select(['id', 'tenant', 'type', 'idempotency_key', 'delivery_count', 'size'])
      .where('idempotency_key', 'in', chunk)
      // An expression, so that the planner uses the idempotency key index and not the tenant index.
      .where((builder) => builder(builder('tenant', '||', ''), '=', tenant))
      .execute()
    const sameSizeRows = rows.filter(({ idempotency_key, size }) =>
      sizedKeys.has(`${size} ${idempotency_key}`),
    )
    const payloads = await getEventsById(db, getIds(sameSizeRows))
    for (const row of rows) {
      const data = payloads.get(row.id)?.data ?? null
      // An event that was pruned between the two reads no longer holds its key.
      if (data !== null || !sizedKeys.has(`${row.size} ${row.idempotency_key}`)) events.push({ ...row, data })
    }
  }
  return events
}
