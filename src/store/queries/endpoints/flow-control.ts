import { sql } from 'kysely'
import type { EndpointRef } from '../../../domain/endpoint.ts'
import { getRetrySchedule } from '../../../domain/retry-policy.ts'
import { SECOND } from '../../../lib/clock.ts'
import type { Database, Engine } from '../../engine.ts'
import type { EndpointPause, RecoveryStep } from '../../interfaces/flow-control.ts'
import { whereIndexed } from '../shared/pagination.ts'
import { getIds } from '../shared/rows.ts'

const STEP_INTERVAL_MS = SECOND / 2
/** The early retries that may be unfinished at once. Each one that finishes raises the bound, from `min` to `max`. */
const EARLY_RETRY_COUNT = { min: 10, max: 500 }

export async function listPauses({ db }: Engine, now: number): Promise<EndpointPause[]> {
  const rows = await db
    .selectFrom('endpoint_pauses')
    .innerJoin('endpoints', 'endpoints.id', 'endpoint_pauses.endpoint_id')
    .select(['id', 'tenant', 'url', 'paused_until'])
    .select(({ selectFrom }) =>
      selectFrom('pending_deliveries')
        .select('due_at')
        .whereRef('pending_deliveries.endpoint_id', '=', 'endpoints.id')
        .where('retried_at', 'is not', null)
        .orderBy('due_at')
        .limit(1)
        .as('retry_due_at'),
    )
    .where('paused_until', '>', now)
    .execute()
  return rows.map(({ id, tenant, url, paused_until, retry_due_at }) => ({
    id,
    tenant,
    url,
    pausedUntil: paused_until,
    hasDueManualRetry: retry_due_at !== null && retry_due_at <= now,
  }))
}

export function endOutage(engine: Engine, endpoint_id: string): Promise<void> {
  return engine.transaction(async (db) => {
    const failingQuery = db
      .selectFrom('failing_endpoints')
      .select('since')
      .where('endpoint_id', '=', endpoint_id)
    if (await failingQuery.executeTakeFirst())
      await db
        .insertInto('endpoint_outages')
        .values({ endpoint_id, next_step_at: null, last_delivery_id: '', advanced_count: 0 })
        .onConflict((conflict) => conflict.doNothing())
        .execute()
    await db
      .updateTable('endpoint_outages')
      .set({ next_step_at: 0 })
      .where('endpoint_id', '=', endpoint_id)
      .where('next_step_at', 'is', null)
      .execute()
  })
}

export async function listEndedOutages({ db }: Engine, now: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom('endpoint_outages')
    .select('endpoint_id')
    .where('next_step_at', '<=', now)
    .orderBy('next_step_at')
    .limit(limit)
    .execute()
  return rows.map(({ endpoint_id }) => endpoint_id)
}

async function countEarlyRetries(db: Database, endpointId: string): Promise<number> {
  const { count } = await db
    .selectFrom('pending_deliveries')
    .select((builder) => builder.fn.countAll<number>().as('count'))
    .where('endpoint_id', '=', endpointId)
    .where('scheduled_at', 'is not', null)
    .executeTakeFirstOrThrow()
  return count
}

export function advanceRetries(
  engine: Engine,
  { endpointId, now, defaultSchedule }: RecoveryStep,
): Promise<EndpointRef | null> {
  return engine.transaction(async (db) => {
    const outage = await db
      .updateTable('endpoint_outages')
      .set({ next_step_at: now + STEP_INTERVAL_MS })
      .where('endpoint_id', '=', endpointId)
      .where('next_step_at', '<=', now)
      .returningAll()
      .executeTakeFirst()
    if (!outage) return null
    const deleteOutage = db.deleteFrom('endpoint_outages').where('endpoint_id', '=', endpointId)
    const endpoint = await db
      .selectFrom('endpoints')
      .select(['id', 'tenant', 'settings'])
      .where('id', '=', endpointId)
      .executeTakeFirst()
    if (!endpoint) return deleteOutage.execute().then(() => null)
    const { min, max } = EARLY_RETRY_COUNT
    const unfinishedCount = await countEarlyRetries(db, endpointId)
    const finishedCount = Math.max(outage.advanced_count - unfinishedCount, 0)
    const batchSize = Math.min(min + finishedCount, max) - unfinishedCount
    if (batchSize <= 0) return null

    const pendingQuery = db
      .selectFrom('pending_deliveries')
      .select(['id', 'attempt_count', 'leased', 'due_at'])
    const rows = await whereIndexed(pendingQuery, 'endpoint_id', endpointId)
      .where('id', '>', outage.last_delivery_id)
      .orderBy('id')
      .limit(max)
      .execute()
    // A delivery that has made as many attempts as its schedule has delays is waiting for its last attempt.
    const delayCount = getRetrySchedule(JSON.parse(endpoint.settings), defaultSchedule).length
    const ids = getIds(
      rows.filter(
        ({ attempt_count, leased, due_at }) =>
          leased === 0 && due_at > now && attempt_count > 0 && attempt_count < delayCount,
      ),
    ).slice(0, batchSize)
    const isBatchFull = ids.length === batchSize
    if (!isBatchFull && rows.length < max) await deleteOutage.execute()
    else
      await db
        .updateTable('endpoint_outages')
        .set({
          last_delivery_id: (isBatchFull ? ids : getIds(rows)).at(-1) as string,
          advanced_count: outage.advanced_count + ids.length,
        })
        .where('endpoint_id', '=', endpointId)
        .execute()
    if (ids.length === 0) return null

    const waitingIds = db
      .selectFrom('pending_deliveries')
      .select('id')
      .where('id', 'in', ids)
      .where('leased', '=', 0)
      .where('due_at', '>', now)
      .where('attempt_count', '<', delayCount)
    await db
      .updateTable('pending_deliveries')
      .set({ scheduled_at: sql`due_at`, due_at: now })
      .where('id', 'in', engine.lock(waitingIds, 'skip'))
      .execute()
    return { id: endpointId, tenant: endpoint.tenant }
  })
}

export function pruneFlowControl(engine: Engine, now: number): Promise<void> {
  return engine.transaction(async (db) => {
    await db.deleteFrom('endpoint_pauses').where('paused_until', '<=', now).execute()
    for (const table of ['endpoint_pauses', 'endpoint_outages'] as const)
      await db
        .deleteFrom(table)
        .where(({ not, exists, selectFrom }) =>
          not(exists(selectFrom('endpoints').select('id').whereRef('id', '=', 'endpoint_id'))),
        )
        .execute()
  })
}
