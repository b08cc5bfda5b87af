import { sql } from 'kysely'
import { takeWithinBytes } from '../../../domain/limits.ts'
import { groupBy } from '../../../lib/collections.ts'
import type { Database, DueRow, Engine } from '../../engine.ts'
import type { Claim, ClaimRequest, ClaimTerm, LeasedDelivery } from '../../interfaces/leases.ts'
import { upsertLocks } from '../coordination/upsert-locks.ts'
import { getEventsById } from '../events/payloads.ts'
import { whereIndexed } from '../shared/pagination.ts'
import { getIds } from '../shared/rows.ts'

/** Reads each endpoint through its own index range, so that one endpoint's backlog never slows another's claim. */
export function claimDeliveries(engine: Engine, requests: ClaimRequest[], term: ClaimTerm): Promise<Claim[]> {
  return engine.transaction(async (db) => {
    const lockNames = requests
      .filter(({ requiresOwnership }) => requiresOwnership)
      .map(({ endpointId }) => endpointId)
    const ownedEndpointIds = new Set(await upsertLocks(db, lockNames, term))
    const allowedRequests = requests.filter(
      ({ requiresOwnership, endpointId }) => !requiresOwnership || ownedEndpointIds.has(endpointId),
    )

    const unorderedRequests = allowedRequests.filter(({ ordered, isPaused }) => !ordered && !isPaused)
    const dueRows = await engine.listEarliestPending(
      db,
      unorderedRequests.map(({ endpointId, limit }) => ({ endpointId, limit: limit + 1 })),
    )
    for (const request of allowedRequests) {
      const { endpointId, ordered, isPaused } = request
      if (isPaused) dueRows.push(...(await selectManualRetries(db, request)))
      else if (ordered && !(term.pull && (await hasUnacknowledgedPull(db, endpointId))))
        dueRows.push(...(await selectQueueHead(db, endpointId)))
    }

    const rowsByEndpoint = groupBy(dueRows, (row) => row.endpoint_id)
    const plans = requests.map(({ endpointId, limit, bytes }) => {
      const candidates = rowsByEndpoint.get(endpointId) ?? []
      const selectedRows = takeWithinBytes(
        candidates.filter(({ due_at }) => due_at <= term.now).slice(0, limit),
        bytes,
      )
      return { endpointId, selectedRows, nextDueAt: candidates[selectedRows.length]?.due_at ?? null }
    })
    const leasedById = await acquireLeases(
      engine,
      db,
      plans.flatMap(({ selectedRows }) => getIds(selectedRows)),
      term,
    )
    return plans.map(({ selectedRows, ...plan }) => ({
      ...plan,
      deliveries: selectedRows.flatMap(({ id }) => leasedById.get(id) ?? []),
    }))
  })
}

/** A manual retry can change the head of an ordered queue while the previous head is still unacknowledged. */
async function hasUnacknowledgedPull(db: Database, endpointId: string): Promise<boolean> {
  const query = db
    .selectFrom('pending_deliveries')
    .select('id')
    .where('pulled_at', 'is not', null)
    // An expression, so that the planner uses the `pulled_at` index and not the endpoint index.
    .where((builder) => builder(builder('endpoint_id', '||', ''), '=', endpointId))
  return (await query.limit(1).execute()).length > 0
}

/** In an ordered queue, a manual retry is sent only if it is the head. */
async function selectManualRetries(
  db: Database,
  { endpointId, limit, ordered }: ClaimRequest,
): Promise<DueRow[]> {
  const query = db
    .selectFrom('pending_deliveries')
    .select(['id', 'endpoint_id', 'size', 'due_at'])
    .where('retried_at', 'is not', null)
  if (!ordered)
    return query
      .where('endpoint_id', '=', endpointId)
      .orderBy('due_at')
      .limit(limit + 1)
      .execute()
  const [head] = await selectQueueHead(db, endpointId)
  return head ? query.where('id', '=', head.id).execute() : []
}

/** Rows with `position = 0` were queued before the endpoint was ordered, or retried manually. They sort by id. */
async function selectQueueHead(db: Database, endpointId: string): Promise<DueRow[]> {
  const pendingQuery = db
    .selectFrom('pending_deliveries')
    .select(['id', 'endpoint_id', 'size', 'due_at', 'position'])
  const headQuery = whereIndexed(pendingQuery, 'endpoint_id', endpointId).limit(1)
  const oldestRows = await headQuery.orderBy('id').execute()
  if (!oldestRows[0]?.position) return oldestRows
  return headQuery.where('position', '>', sql.lit(0)).orderBy('position').orderBy('id').execute()
}

async function acquireLeases(
  engine: Engine,
  db: Database,
  ids: string[],
  { now, until, pull }: ClaimTerm,
): Promise<Map<string, LeasedDelivery>> {
  if (ids.length === 0) return new Map()
  const dueIds = db
    .selectFrom('pending_deliveries')
    .select('id')
    .where('id', 'in', ids)
    .where('due_at', '<=', now)
    .where('pulled_at', 'is', null)
  const rows = await db
    .updateTable('pending_deliveries')
    .set((builder) => ({
      leased: 1,
      lease_version: builder('lease_version', '+', 1),
      due_at: until,
      pulled_at: pull ? now : null,
    }))
    // `position = 1` marks the leased head of an ordered queue. Inserts on PostgreSQL use `position >= 2`, so a
    // concurrent insert cannot sort before it.
    .set('position', sql`CASE WHEN position > 0 THEN 1 ELSE 0 END`)
    .where('id', 'in', engine.lock(dueIds, 'skip'))
    .returning(['id', 'lease_version', 'attempt_count', 'size', 'event_id', 'scheduled_at', 'retried_at'])
    .execute()
  const events = await getEventsById(
    db,
    rows.map(({ event_id }) => event_id),
  )
  const leasedById = new Map<string, LeasedDelivery>()
  for (const { id, lease_version, attempt_count, size, event_id, scheduled_at, retried_at } of rows) {
    const message = events.get(event_id)
    if (message)
      leasedById.set(id, {
        id,
        lease_version,
        attemptCount: attempt_count,
        size,
        message,
        scheduledAt: scheduled_at ?? undefined,
        isManualRetry: retried_at === null ? undefined : true,
      })
  }
  return leasedById
}
