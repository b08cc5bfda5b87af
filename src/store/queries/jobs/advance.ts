import { sql } from 'kysely'
import { applyManualRetry } from '../../../domain/delivery.ts'
import type { EndpointSettings } from '../../../domain/endpoint.ts'
import { createLazyParser } from '../../../domain/event.ts'
import { LIMITS, takeWithinBytes } from '../../../domain/limits.ts'
import { compileMatcher } from '../../../domain/matching.ts'
import type { Database, Engine } from '../../engine.ts'
import type { JobStep } from '../../interfaces/jobs.ts'
import { expandBatchesForEvents } from '../../lease-batches/index.ts'
import type { JobRow } from '../../schema/tables.ts'
import { lockEvents, saveDeliveries, selectCompleted, selectPending } from '../deliveries/rows.ts'
import { getEventsById } from '../events/payloads.ts'
import { whereIndexed, whereInRange } from '../shared/pagination.ts'
import { getIds } from '../shared/rows.ts'
import { cancelJob } from './jobs.ts'

interface StepResult {
  /** The ids of the deliveries or events that the step processed, in order. */
  processedIds: string[]
  queuedIds: string[]
  isLastStep: boolean
}

export async function advanceJob(
  engine: Engine,
  { id, endpoint_id }: JobRow,
  requestedStep: JobStep,
): Promise<string[] | null> {
  const unattemptedDelivery = selectPending(engine.db).where((builder) =>
    builder.and({ id: requestedStep.waitForDeliveryId ?? '', attempt_count: 0 }),
  )
  if (await unattemptedDelivery.executeTakeFirst()) return null

  return engine.transaction(async (db) => {
    const endpoint = await engine
      .lock(db.selectFrom('endpoints').selectAll().where('id', '=', endpoint_id))
      .executeTakeFirst()
    const job = await engine.lock(db.selectFrom('jobs').selectAll().where('id', '=', id)).executeTakeFirst()
    if (job?.status !== 'running') return null
    if (endpoint?.disabled_reason !== null)
      return cancelJob({ ...engine, db }, id, requestedStep.now).then(() => null)

    const settings: EndpointSettings = JSON.parse(endpoint.settings)
    // A pull receiver controls its own rate, and would mistake a small step for the end of the job.
    const step =
      settings.kind === 'pull' ? { ...requestedStep, size: requestedStep.deliveryIds.length } : requestedStep
    const { processedIds, queuedIds, isLastStep } =
      job.kind === 'recover'
        ? await runRecoverStep(engine, db, job, step)
        : await runReplayStep(engine, db, job, step, settings)
    if (settings.ordered && queuedIds.length > 0) await appendToOrderedQueue(db, endpoint_id, queuedIds)
    const processedCount = job.processed + processedIds.length
    await db
      .updateTable('jobs')
      .set({
        cursor: processedIds.at(-1) ?? job.cursor,
        processed: processedCount,
        queued: job.queued + queuedIds.length,
        ...(isLastStep && { status: 'done', finished_at: step.now, total: processedCount }),
      })
      .where('id', '=', id)
      .execute()
    return queuedIds
  })
}

/** Appends one step at a time, so that an ordered endpoint's new events do not wait for the whole job. */
async function appendToOrderedQueue(db: Database, endpointId: string, deliveryIds: string[]): Promise<void> {
  const tail = await db
    .selectFrom('pending_deliveries')
    .select((builder) => builder.fn.max('position').as('position'))
    .where('endpoint_id', '=', endpointId)
    .where('position', '>', sql.lit(0))
    .executeTakeFirst()
  await db
    .updateTable('pending_deliveries')
    .set({ position: (tail?.position ?? 1) + 1 })
    .where('id', 'in', deliveryIds)
    .execute()
}

async function runRecoverStep(engine: Engine, db: Database, job: JobRow, step: JobStep): Promise<StepResult> {
  const endpointQuery = whereIndexed(selectCompleted(db), 'endpoint_id', job.endpoint_id)
  const failedQuery = whereInRange(endpointQuery, 'dlv', { until: job.until })
    .where('status', '=', 'failed')
    .where('id', '>', job.cursor)
    .orderBy('id')
    .limit(step.size + 1)
  const candidates = await engine.lock(failedQuery).execute()
  const deliveries = candidates.slice(0, step.size)
  const existingEventIds = await lockEvents(
    engine,
    db,
    deliveries.map(({ event_id }) => event_id),
  )
  const retriedDeliveries = deliveries.filter(({ event_id }) => existingEventIds.has(event_id))
  await saveDeliveries(
    db,
    retriedDeliveries.map((delivery) => [delivery, applyManualRetry(delivery, step.now)]),
  )
  return {
    processedIds: getIds(deliveries),
    queuedIds: getIds(retriedDeliveries),
    isLastStep: candidates.length === deliveries.length,
  }
}

async function runReplayStep(
  engine: Engine,
  db: Database,
  { tenant, endpoint_id, ...job }: JobRow,
  { deliveryIds, size, now }: JobStep,
  settings: EndpointSettings,
): Promise<StepResult> {
  const tenantQuery = whereIndexed(db.selectFrom('events').select(['id', 'type', 'size']), 'tenant', tenant)
  const eventQuery = whereInRange(tenantQuery, 'evt', { until: job.until })
    .where('id', '>', job.cursor)
    .orderBy('id')
    .limit(deliveryIds.length)
  const candidates = await engine.lock(eventQuery).execute()
  const events = settings.filter ? takeWithinBytes(candidates, LIMITS.pageBytes) : candidates
  const eventIds = getIds(events)
  const payloads = await getEventsById(db, settings.filter ? eventIds : [])
  const skippedEventIds =
    job.only_missing && eventIds.length > 0
      ? await findPendingOrSucceededEventIds(engine, db, endpoint_id, eventIds)
      : new Set()
  const isMatch = compileMatcher(settings)
  const matchingEvents = events.filter(
    ({ id, type }) =>
      !skippedEventIds.has(id) && isMatch(type, createLazyParser(payloads.get(id)?.data ?? 'null')),
  )

  const commonFields = {
    tenant,
    endpoint_id,
    attempt_count: 0,
    lease_version: 0,
    leased: 0,
    due_at: now,
    position: 0,
  } as const
  const rows = matchingEvents.slice(0, size).map((event, index) => ({
    ...commonFields,
    id: deliveryIds[index] as string,
    event_id: event.id,
    event_type: event.type,
    size: event.size,
  }))
  if (rows.length > 0) await db.insertInto('pending_deliveries').values(rows).execute()
  const firstDeferredEvent = matchingEvents[size]
  const processedIds = firstDeferredEvent
    ? eventIds.slice(0, eventIds.indexOf(firstDeferredEvent.id))
    : eventIds
  return {
    processedIds,
    queuedIds: getIds(rows),
    isLastStep: processedIds.length === candidates.length && candidates.length < deliveryIds.length,
  }
}

/** Returns those of the sorted `eventIds` that have a pending or succeeded delivery to the endpoint. */
async function findPendingOrSucceededEventIds(
  engine: Engine,
  db: Database,
  endpointId: string,
  eventIds: string[],
): Promise<Set<string>> {
  await expandBatchesForEvents(engine, db, eventIds)
  // An expression, so that the planner uses the event index and not the endpoint index.
  const matchesEndpoint = sql<boolean>`endpoint_id || '' = ${endpointId}`
  const pendingQuery = db
    .selectFrom('pending_deliveries')
    .select('event_id')
    .where('event_id', 'in', eventIds)
    .where(matchesEndpoint)
  const completedQuery = db
    .selectFrom('completed_deliveries')
    .select('event_id')
    .where('event_id', 'in', eventIds)
    .where(matchesEndpoint)
  const rows = await pendingQuery.unionAll(completedQuery.where('status', '=', 'succeeded')).execute()
  return new Set(rows.map(({ event_id }) => event_id))
}
