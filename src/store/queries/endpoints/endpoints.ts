import type { EndpointRef } from '../../../domain/endpoint.ts'
import type { Database, Engine } from '../../engine.ts'
import type { DisableRequest, EndpointWithHealth, TenantEndpoints } from '../../interfaces/endpoints.ts'
import { expandBatchesForEndpoint, hasNoBatchedDeliveries } from '../../lease-batches/index.ts'
import type { AuditRow, EndpointRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { incrementRevision } from '../coordination/revision.ts'
import { createNotification } from '../notifications/create.ts'
import { getIds } from '../shared/rows.ts'
import { ensureTenant } from '../tenants/ensure.ts'
import { selectEndpointsWithHealth } from './health.ts'
import { assertKeyIsCurrent } from './key-check.ts'

export function createEndpoint(
  engine: Engine,
  endpoint: EndpointRow,
  maxEndpoints: number,
  audit?: AuditRow,
): Promise<boolean> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, `tenant:${endpoint.tenant}`)
    await assertKeyIsCurrent(db, endpoint.encrypted_credentials)
    const { count } = await db
      .selectFrom('endpoints')
      .select((builder) => builder.fn.countAll<number>().as('count'))
      .where('tenant', '=', endpoint.tenant)
      .executeTakeFirstOrThrow()
    if (count >= maxEndpoints) return false
    await ensureTenant(db, endpoint.tenant, endpoint.updated_at)
    await insertAuditEntry(db, audit)
    await db.insertInto('endpoints').values(endpoint).execute()
    return true
  })
}

export function getEndpoint({ db }: Engine, id: string): Promise<EndpointWithHealth | undefined> {
  return selectEndpointsWithHealth(db).where('id', '=', id).executeTakeFirst()
}

export async function loadTenantEndpoints({ db }: Engine, tenantIds: string[]): Promise<TenantEndpoints> {
  if (tenantIds.length === 0) return { existing: [], erasing: [], endpoints: [] }
  const tenants = await db
    .selectFrom('tenants')
    .select(['id', 'erasing'])
    .where('id', 'in', tenantIds)
    .execute()
  const endpoints = await db.selectFrom('endpoints').selectAll().where('tenant', 'in', tenantIds).execute()
  return { existing: getIds(tenants), erasing: getIds(tenants.filter(({ erasing }) => erasing)), endpoints }
}

export function updateEndpoint(
  engine: Engine,
  { id, ...endpoint }: EndpointRow,
  clearsFailing: boolean,
  audit?: AuditRow,
): Promise<boolean> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, `tenant:${endpoint.tenant}`)
    await assertKeyIsCurrent(db, endpoint.encrypted_credentials)
    const updatedRow = await db
      .updateTable('endpoints')
      .set(endpoint)
      .where('id', '=', id)
      .where('version', '=', endpoint.version - 1)
      .returning('id')
      .executeTakeFirst()
    if (!updatedRow) return false
    // If the endpoint became ordered, its in-flight deliveries are now the head of its queue.
    await expandBatchesForEndpoint(engine, db, id)
    if (clearsFailing) await clearFailing({ ...engine, db }, id)
    await db
      .deleteFrom('endpoint_pauses')
      .where('endpoint_id', '=', id)
      .where('url', '!=', JSON.parse(endpoint.settings).url ?? '')
      .execute()
    if (endpoint.disabled_reason !== null) await cancelEndpointJobs(db, id, endpoint.updated_at)
    await insertAuditEntry(db, audit)
    return true
  })
}

export function deleteEndpoint(
  engine: Engine,
  { id, tenant }: EndpointRef,
  now: number,
  audit?: AuditRow,
): Promise<void> {
  return engine.transaction(async (db) => {
    await incrementRevision(db, `tenant:${tenant}`)
    await insertAuditEntry(db, audit)
    await db.deleteFrom('endpoints').where('id', '=', id).execute()
    await clearFailing({ ...engine, db }, id)
    await cancelEndpointJobs(db, id, now)
  })
}

export async function clearFailing({ db }: Engine, endpointId: string): Promise<void> {
  await db.deleteFrom('failing_endpoints').where('endpoint_id', '=', endpointId).execute()
}

export function disableEndpoint(engine: Engine, request: DisableRequest): Promise<boolean> {
  const { endpoint, reason, failingBy, notificationId, now } = request
  return engine.transaction(async (db) => {
    await incrementRevision(db, `tenant:${endpoint.tenant}`)
    const failingSince = db
      .selectFrom('failing_endpoints')
      .select('since')
      .where('endpoint_id', '=', endpoint.id)
    const disabledRow = await db
      .updateTable('endpoints')
      .set((builder) => ({ disabled_reason: reason, version: builder('version', '+', 1), updated_at: now }))
      .where('id', '=', endpoint.id)
      .where('disabled_reason', 'is', null)
      .where(failingSince, '<=', failingBy)
      .returning('id')
      .executeTakeFirst()
    if (!disabledRow) return false
    await cancelEndpointJobs(db, endpoint.id, now)
    await createNotification(db, { id: notificationId, type: 'endpoint.disabled', endpoint_id: endpoint.id })
    return true
  })
}

export function listIdleFailingEndpoints(engine: Engine, failingBy: number): Promise<EndpointRow[]> {
  return engine.db
    .selectFrom('failing_endpoints')
    .innerJoin('endpoints', 'endpoints.id', 'failing_endpoints.endpoint_id')
    .selectAll('endpoints')
    .where('since', '<=', failingBy)
    .where('disabled_reason', 'is', null)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('pending_deliveries')
            .select('pending_deliveries.id')
            .whereRef('pending_deliveries.endpoint_id', '=', 'endpoints.id'),
        ),
      ),
    )
    .where(hasNoBatchedDeliveries(engine))
    .execute()
}

async function cancelEndpointJobs(db: Database, endpointId: string, now: number): Promise<void> {
  await db
    .updateTable('jobs')
    .set({ status: 'cancelled', finished_at: now })
    .where('endpoint_id', '=', endpointId)
    .where('status', '=', 'running')
    .execute()
}
