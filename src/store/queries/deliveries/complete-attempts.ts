import { applyOutcome, isCurrentAttempt } from '../../../domain/delivery.ts'
import type { Database, Engine, FastPathOutcomes } from '../../engine.ts'
import type { AttemptOutcome } from '../../interfaces/attempts.ts'
import type { FailingEndpointRow } from '../../schema/tables.ts'
import { type EndpointFailure, saveOutages, savePauses } from '../endpoints/save-flow-control.ts'
import { createNotification } from '../notifications/create.ts'
import { type DeliveryChange, lockDeliveries, saveDeliveries } from './rows.ts'

export function completeOnFastPath(engine: Engine, outcomes: FastPathOutcomes): Promise<string[]> {
  return engine.completeOnFastPath(outcomes)
}

export function applyOutcomes(engine: Engine, outcomes: AttemptOutcome[]): Promise<FailingEndpointRow[]> {
  return engine.transaction(async (db) => {
    const deliveryIds = new Set(outcomes.map(({ attempt }) => attempt.delivery_id))
    const deliveries = await lockDeliveries(engine, db, [...deliveryIds])
    const changes = new Map(
      deliveries.map((delivery): [string, DeliveryChange] => [delivery.id, [delivery, delivery]]),
    )
    const succeededEndpointIds = new Set<string>()
    const failureTimesByEndpoint = new Map<string, number>()
    const notificationIdsByEndpoint = new Map<string, string>()
    const failures: EndpointFailure[] = []

    // The deliveries of other outcomes were pruned or erased.
    const applicableOutcomes = outcomes.filter(({ attempt }) => changes.has(attempt.delivery_id))
    for (const outcome of applicableOutcomes) {
      const { attempt, affectsHealth, notificationId } = outcome
      const change = changes.get(attempt.delivery_id) as DeliveryChange
      const [, delivery] = change
      const endpointId = delivery.endpoint_id
      change[1] = applyOutcome(delivery, outcome)
      if (attempt.error !== null) failures.push({ endpointId, outcome })
      if (attempt.error === null) succeededEndpointIds.add(endpointId)
      else if (affectsHealth && isCurrentAttempt(delivery, attempt)) {
        if (!failureTimesByEndpoint.has(endpointId))
          failureTimesByEndpoint.set(endpointId, attempt.started_at)
        if (notificationId !== null) notificationIdsByEndpoint.set(endpointId, notificationId)
      }
    }
    if (applicableOutcomes.length === 0) return []

    await saveAttempts(db, applicableOutcomes)
    await saveDeliveries(
      db,
      [...changes.values()].filter(([previousState, nextState]) => previousState !== nextState),
    )
    if (succeededEndpointIds.size > 0) await markEndpointsHealthy(db, [...succeededEndpointIds])
    const failingEndpoints =
      failureTimesByEndpoint.size > 0
        ? await markEndpointsFailing(db, failureTimesByEndpoint, notificationIdsByEndpoint)
        : []
    await saveOutages(db, failures, failingEndpoints)
    await savePauses(db, failures)
    return failingEndpoints
  })
}

async function saveAttempts(db: Database, outcomes: AttemptOutcome[]): Promise<void> {
  await db
    .insertInto('attempts')
    .values(outcomes.map(({ attempt }) => attempt))
    .onConflict((conflict) => conflict.doNothing())
    .execute()
}

async function markEndpointsHealthy(db: Database, endpointIds: string[]): Promise<void> {
  await db.deleteFrom('failing_endpoints').where('endpoint_id', 'in', endpointIds).execute()
  await db
    .updateTable('endpoint_outages')
    .set({ next_step_at: 0 })
    .where('endpoint_id', 'in', endpointIds)
    .where('next_step_at', 'is', null)
    .execute()
}

async function markEndpointsFailing(
  db: Database,
  failureTimesByEndpoint: Map<string, number>,
  notificationIdsByEndpoint: Map<string, string>,
): Promise<FailingEndpointRow[]> {
  const endpointIds = [...failureTimesByEndpoint.keys()].sort()
  await db
    .insertInto('failing_endpoints')
    .values(
      endpointIds.map((endpoint_id) => ({
        endpoint_id,
        since: failureTimesByEndpoint.get(endpoint_id) ?? 0,
        notified: 0,
      })),
    )
    .onConflict((conflict) => conflict.doNothing())
    .execute()
  for (const [endpoint_id, id] of notificationIdsByEndpoint) {
    const firstNotified = await db
      .updateTable('failing_endpoints')
      .set({ notified: 1 })
      .where('endpoint_id', '=', endpoint_id)
      .where('notified', '=', 0)
      .returning('endpoint_id')
      .executeTakeFirst()
    if (firstNotified) await createNotification(db, { id, type: 'endpoint.failing', endpoint_id })
  }
  return db.selectFrom('failing_endpoints').selectAll().where('endpoint_id', 'in', endpointIds).execute()
}
