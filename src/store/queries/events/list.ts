import type { EventRecord } from '../../../domain/event.ts'
import { LIMITS, takeWithinBytes } from '../../../domain/limits.ts'
import type { Engine } from '../../engine.ts'
import type { EventQuery } from '../../interfaces/events.ts'
import type { Page, TimeRange } from '../../interfaces/pagination.ts'
import {
  getId,
  paginateNewestFirst,
  toPage,
  whereInRange,
  whereWithLeadingIndex,
} from '../shared/pagination.ts'
import { getIds } from '../shared/rows.ts'
import { getEventsById } from './payloads.ts'
import { findEventIdsOfRareType } from './rare-types.ts'

export async function listEvents(
  { db }: Engine,
  { tenant, type, ...page }: EventQuery,
): Promise<Page<EventRecord>> {
  const sizeQuery = db.selectFrom('events').select(['id', 'size'])
  const indexColumn = tenant === undefined || (await findEventIdsOfRareType(db, type)) ? 'type' : 'tenant'
  const query = whereWithLeadingIndex(sizeQuery, indexColumn, { tenant, type })
  const candidates = await paginateNewestFirst(query, 'evt', page).execute()
  const pageSize = takeWithinBytes(candidates.slice(0, page.limit), LIMITS.pageBytes).length
  const { rows, nextCursor } = toPage(candidates, pageSize, getId)
  const events = await getEventsById(db, getIds(rows))
  return { rows: rows.flatMap(({ id }) => events.get(id) ?? []), nextCursor }
}

export async function getEvent({ db }: Engine, id: string): Promise<EventRecord | undefined> {
  return (await getEventsById(db, [id])).get(id)
}

export async function countEvents({ db }: Engine, tenant: string, range: TimeRange): Promise<number> {
  const countQuery = db.selectFrom('events').select((builder) => builder.fn.countAll<number>().as('count'))
  const query = whereInRange(countQuery.where('tenant', '=', tenant), 'evt', range)
  return (await query.executeTakeFirstOrThrow()).count
}
