import { type SelectQueryBuilder, sql } from 'kysely'
import { DELIVERY_STATUSES, type DeliveryRecord, type DeliveryStatus } from '../../../domain/delivery.ts'
import type { Database, Engine } from '../../engine.ts'
import type { DeliveryQuery, DeliveryWithAttempts, ListedDelivery } from '../../interfaces/deliveries.ts'
import type { Page, TimeRange } from '../../interfaces/pagination.ts'
import { findBatchedDelivery, listBatchedDeliveries } from '../../lease-batches/index.ts'
import type { Tables } from '../../schema/tables.ts'
import { findEventIdsOfRareType } from '../events/rare-types.ts'
import {
  getId,
  paginateNewestFirst,
  toPage,
  whereEqual,
  whereInRange,
  whereWithLeadingIndex,
} from '../shared/pagination.ts'
import { getIds } from '../shared/rows.ts'
import { selectAttempts } from './attempts.ts'
import { selectCompleted, selectPending } from './rows.ts'

type DeliverySelect = SelectQueryBuilder<Tables, never, DeliveryRecord>

function selectByStatus(db: Database, status: DeliveryStatus): DeliverySelect {
  return status === 'pending' ? selectPending(db) : selectCompleted(db).where('status', '=', sql.lit(status))
}

export async function listDeliveries({ db }: Engine, query: DeliveryQuery): Promise<Page<ListedDelivery>> {
  const { tenant, endpoint_id, event_id, type } = query
  const eventIds = event_id === undefined ? await findEventIdsOfRareType(db, type) : [event_id]
  if (eventIds?.length === 0) return { rows: [], nextCursor: null }

  const batchedDeliveries = await listBatchedDeliveries(db, query)

  const indexColumn = eventIds ? 'event_id' : endpoint_id === undefined ? 'tenant' : 'endpoint_id'
  const selectCandidates = (status: DeliveryStatus): DeliverySelect => {
    const filteredQuery = whereWithLeadingIndex(selectByStatus(db, status), indexColumn, {
      tenant,
      endpoint_id,
      event_type: type,
    })
    const candidates = eventIds
      ? whereInRange(filteredQuery, 'dlv', query).where(sql.ref('event_id'), 'in', eventIds)
      : paginateNewestFirst(filteredQuery, 'dlv', query)
    return db.selectFrom(candidates.as('candidates')).selectAll() as unknown as DeliverySelect
  }
  // One statement, so that a delivery that is completed concurrently is read exactly once.
  const storedDeliveries = await (query.status ? [query.status] : DELIVERY_STATUSES)
    .map(selectCandidates)
    .reduce((union, subquery) => union.unionAll(subquery))
    .orderBy('id', 'desc')
    .limit(query.limit + 1)
    .execute()

  // A delivery may be in both lists. Its stored row was read later, and takes precedence.
  const deliveriesById = new Map([...batchedDeliveries, ...storedDeliveries].map((row) => [row.id, row]))
  const newestFirst = [...deliveriesById.values()].sort((a, b) => (a.id < b.id ? 1 : -1))
  const page = toPage(newestFirst, query.limit, getId)
  const attempts = await selectAttempts(db, getIds(page.rows), { includeBodies: false })
  const lastAttempts = new Map(
    attempts.map(({ response_body, ...attempt }) => [attempt.delivery_id, attempt]),
  )
  return {
    ...page,
    rows: page.rows.map((row) => ({ ...row, last_attempt: lastAttempts.get(row.id) ?? null })),
  }
}

export async function getDelivery({ db }: Engine, id: string): Promise<DeliveryWithAttempts | undefined> {
  const rowQuery = selectPending(db)
    .where('id', '=', id)
    .unionAll(selectCompleted(db).where('id', '=', id))
  const delivery = (await findBatchedDelivery(db, id)) ?? (await rowQuery.executeTakeFirst())
  if (!delivery) return undefined
  const attempts = await selectAttempts(db, [id], { includeBodies: true })
  // An attempt that was stored between the two reads would contradict the state of `delivery`.
  const lastEndedVersion = delivery.lease_version - delivery.leased
  return { ...delivery, attempts: attempts.filter(({ lease_version }) => lease_version <= lastEndedVersion) }
}

export async function countFailed({ db }: Engine, endpointId: string, range: TimeRange): Promise<number> {
  const countQuery = db
    .selectFrom('completed_deliveries')
    .select((builder) => builder.fn.countAll<number>().as('count'))
  const query = whereInRange(
    whereEqual(countQuery, { endpoint_id: endpointId, status: 'failed' }),
    'dlv',
    range,
  )
  return (await query.executeTakeFirstOrThrow()).count
}
