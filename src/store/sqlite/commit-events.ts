import type { Database } from 'better-sqlite3'
import type { CommitResult, EventCommit, NewEvent } from '../engine.ts'
import { buildLeaseBatch } from '../lease-batches/encoding.ts'

/** The hot path, on prepared statements: a query builder would cost more than the writes themselves. */
export function prepareCommitEvents(sqlite: Database): (commit: EventCommit) => CommitResult {
  const selectRevision = sqlite
    .prepare<[], number>(`SELECT revision FROM cache_revisions WHERE scope = '*'`)
    .pluck()
  const selectKey = sqlite.prepare('SELECT 1 FROM events WHERE idempotency_key = ? AND tenant = ?').pluck()
  const insertTenant = sqlite.prepare('INSERT OR IGNORE INTO tenants (id, created_at) VALUES (?, ?)')
  const insertEvent = sqlite.prepare('INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, CAST(? AS TEXT))')
  const selectNextPosition = sqlite
    .prepare(
      'SELECT coalesce(max(position), 0) + 1 FROM pending_deliveries WHERE endpoint_id = ? AND position > 0',
    )
    .pluck()
  const insertPending = sqlite.prepare(
    'INSERT INTO pending_deliveries VALUES (?, ?, ?, ?, ?, ?, 0, 0, 0, ?, ?, NULL, NULL, NULL)',
  )
  const insertLeaseBatch = sqlite.prepare(
    'INSERT INTO lease_batches VALUES (:id, :last_id, :oldest_event_id, :due_at, :remaining_count, :deliveries)',
  )

  function storeEvent(event: NewEvent, now: number): void {
    const { id, tenant, type, size } = event
    insertEvent.run(
      id,
      tenant,
      type,
      event.timestamp,
      event.idempotency_key,
      event.delivery_count,
      size,
      event.data,
    )
    for (const delivery of event.deliveries) {
      if (delivery.leased) continue
      const position = delivery.ordered ? selectNextPosition.get(delivery.endpoint_id) : 0
      insertPending.run(delivery.id, tenant, delivery.endpoint_id, id, type, size, now, position)
    }
  }

  const isKeyInUse = ({ idempotency_key: key, tenant }: NewEvent): boolean =>
    key !== null && selectKey.get(key, tenant) === 1

  return sqlite.transaction((commit: EventCommit): CommitResult => {
    const revision = selectRevision.get() as number
    const accepted = (commit.revision ?? revision) === revision && !commit.events.some(isKeyInUse)
    if (accepted) {
      for (const tenant of commit.newTenants) insertTenant.run(tenant, commit.now)
      for (const event of commit.events) storeEvent(event, commit.now)
      const leaseBatch = buildLeaseBatch(commit)
      if (leaseBatch) insertLeaseBatch.run(leaseBatch)
    }
    return { revision, accepted }
  }).immediate
}
