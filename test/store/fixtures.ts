import { NO_ATTEMPT_ERROR } from '../../src/domain/attempt-errors.ts'
import type { Attempt, DeliveryIdentity } from '../../src/domain/delivery.ts'
import type { EndpointSettings } from '../../src/domain/endpoint.ts'
import { getIdBoundary, IdGenerator, type IdPrefix } from '../../src/domain/ids.ts'
import type { EventCommit, NewEvent } from '../../src/store/engine.ts'
import type { AttemptOutcome } from '../../src/store/interfaces/attempts.ts'
import type { ClaimRequest, LeaseToken } from '../../src/store/interfaces/leases.ts'
import type { AuditRow, EndpointRow, JobRow, KeyRow } from '../../src/store/schema/tables.ts'
import type { Store } from '../../src/store/store.ts'
import { KEY_CHECK_VALUE, type TestDatabase } from '../support/stores.ts'

export const NOW = Date.parse('2027-01-02T12:00:00Z')
export const LEASE_MS = 15_000

/** The driver's `code` for a duplicate primary key, by engine name. */
export const DUPLICATE_KEY_CODES = { SQLite: 'SQLITE_CONSTRAINT_PRIMARYKEY', PostgreSQL: '23505' }

const generatorsByTime = new Map<number, IdGenerator>()

/** Uses one generator per `time`, since a generator's ids never decrease and a test may go back in time. */
export function generateId(prefix: IdPrefix, time = NOW) {
  const generator = generatorsByTime.get(time) ?? new IdGenerator()
  generatorsByTime.set(time, generator)
  return generator.generateId(prefix, time)
}

export const getIds = (rows: { id: string }[]) => rows.map(({ id }) => id)

export function buildEndpointRow(tenant = 'acme', settings: Partial<EndpointSettings> = {}): EndpointRow {
  return {
    id: generateId('whe'),
    tenant,
    disabled_reason: null,
    version: 1,
    updated_at: NOW,
    settings: JSON.stringify({
      url: 'https://example.com/hook',
      event_types: null,
      filter: null,
      ...settings,
    }),
    encrypted_credentials: KEY_CHECK_VALUE,
  }
}

export async function addEndpoint(store: Store, ...args: Parameters<typeof buildEndpointRow>) {
  const endpoint = buildEndpointRow(...args)
  await store.createEndpoint(endpoint, 100)
  return endpoint
}

export async function setDisabled(store: Store, { id }: EndpointRow, isDisabled: boolean) {
  const { failing_since, ...row } = (await store.getEndpoint(id)) as EndpointRow & { failing_since: null }
  const updatedRow = {
    ...row,
    version: row.version + 1,
    disabled_reason: isDisabled ? 'manual' : null,
  } as const
  await store.updateEndpoint(updatedRow, !isDisabled)
}

type EventOptions = Partial<Omit<NewEvent, 'data'>> & {
  data?: string
  createdAt?: number
  leased?: boolean
  ordered?: boolean
}

export function buildEvent(endpoints: EndpointRow[], options: EventOptions = {}): NewEvent {
  const { createdAt = NOW, leased = false, ordered = false, data = '{"n":1}', ...overrides } = options
  return {
    id: generateId('evt', createdAt),
    tenant: endpoints[0]?.tenant ?? 'acme',
    type: 'deal.won',
    timestamp: new Date(createdAt).toISOString(),
    idempotency_key: null,
    delivery_count: endpoints.length,
    size: Buffer.byteLength(data),
    data: Buffer.from(data),
    deliveries: endpoints.map(({ id }) => ({
      id: generateId('dlv', createdAt),
      endpoint_id: id,
      leased,
      ordered,
    })),
    ...overrides,
  }
}

export function commitEvents(store: Store, overrides: Partial<EventCommit>) {
  const { now = NOW } = overrides
  const defaults = { now, leaseUntil: now + LEASE_MS, revision: null, newTenants: [], events: [] }
  return store.commitEvents({ ...defaults, ...overrides })
}

export type TestDelivery = DeliveryIdentity & LeaseToken

/** Commits `count` events for `endpoint` in one transaction, and returns their deliveries. */
export async function enqueueDeliveries(
  store: Store,
  endpoint: EndpointRow,
  count: number,
  options: EventOptions = {},
): Promise<TestDelivery[]> {
  const events = Array.from({ length: count }, () => buildEvent([endpoint], options))
  await commitEvents(store, { events, now: options.createdAt ?? NOW })
  return events.map(({ id, tenant, type, size, deliveries }) => ({
    id: deliveries[0].id,
    tenant,
    endpoint_id: endpoint.id,
    event_id: id,
    event_type: type,
    size,
    lease_version: options.leased ? 1 : 0,
  }))
}

/** Commits one event for `endpoint`, and returns its delivery. */
export async function enqueueDelivery(store: Store, endpoint: EndpointRow, options?: EventOptions) {
  const [delivery] = await enqueueDeliveries(store, endpoint, 1, options)
  return delivery
}

type ClaimOptions = Partial<ClaimRequest> & { now?: number; owner?: string; pull?: true }

export function buildClaimRequest({ id }: EndpointRow, overrides: Partial<ClaimRequest> = {}): ClaimRequest {
  return { endpointId: id, limit: 10, bytes: 1e9, requiresOwnership: false, ordered: false, ...overrides }
}

export async function claimDeliveries(store: Store, endpoint: EndpointRow, options: ClaimOptions = {}) {
  const { now = NOW, owner = 'one', pull, ...overrides } = options
  const term = { owner, now, until: now + LEASE_MS, ...(pull && { pull }) }
  // The dispatcher also calls this before it claims. It expands the expired lease batches.
  await store.listBacklogsDueBy(now)
  const [claim] = await store.claimDeliveries([buildClaimRequest(endpoint, overrides)], term)
  return claim
}

export function buildAttempt({ id, lease_version }: LeaseToken, overrides: Partial<Attempt> = {}): Attempt {
  const result = { duration_ms: 12, status_code: 200, ...NO_ATTEMPT_ERROR, response_body: 'ok' }
  return { delivery_id: id, lease_version, number: 1, started_at: NOW, ...result, ...overrides }
}

/** An outcome without `delivery`, which takes the slow path. */
export function buildSuccess(token: LeaseToken, overrides?: Partial<Attempt>): AttemptOutcome {
  return { attempt: buildAttempt(token, overrides), retryAt: null, affectsHealth: true, notificationId: null }
}

/** An outcome without `delivery`, which takes the slow path. */
export function buildFailure(
  token: LeaseToken,
  retryAt: number | null,
  overrides?: Partial<Attempt>,
): AttemptOutcome {
  const attempt = buildAttempt(token, {
    status_code: 500,
    error: 'http_status',
    error_reason: 'http_status',
    error_detail: 'Status 500.',
    ...overrides,
  })
  return {
    attempt,
    retryAt,
    affectsHealth: true,
    notificationId: retryAt === null ? generateId('ntf') : null,
  }
}

export function getIdentity({ lease_version, ...identity }: TestDelivery): DeliveryIdentity {
  return identity
}

/** Stores a success for each delivery as the dispatcher does, which tries the fast path first. */
export function completeSuccesses(store: Store, deliveries: TestDelivery[], overrides?: Partial<Attempt>) {
  const outcomes = deliveries.map((delivery) => ({
    ...buildSuccess(delivery, overrides),
    delivery: getIdentity(delivery),
  }))
  return store.completeAttempts(outcomes, NOW + LEASE_MS)
}

/** Stores a failure as the dispatcher does, which tries the fast path first. */
export function completeFailure(store: Store, delivery: TestDelivery, retryAt: number | null) {
  return store.completeAttempts(
    [{ ...buildFailure(delivery, retryAt), delivery: getIdentity(delivery) }],
    NOW + LEASE_MS,
  )
}

/**
 * Returns the sorted delivery ids of the stored attempts, by the path that stored them. The fast path writes to
 * `completed_deliveries`, and the slow path to `attempts`.
 */
export async function listAttemptsByPath(database: TestDatabase) {
  const selectIds = async (statement: string) => (await database.runSql(statement)).map(({ id }) => id).sort()
  return {
    fastPath: await selectIds('SELECT id FROM completed_deliveries WHERE started_at IS NOT NULL'),
    slowPath: await selectIds('SELECT delivery_id AS id FROM attempts'),
  }
}

/** Adds a delivery that reached `status` in one attempt. */
export async function addCompletedDelivery(
  store: Store,
  endpoint: EndpointRow,
  status: 'succeeded' | 'failed',
  options: EventOptions = {},
) {
  const delivery = await enqueueDelivery(store, endpoint, { ...options, leased: true })
  await store.completeAttempts([
    status === 'succeeded' ? buildSuccess(delivery) : buildFailure(delivery, null),
  ])
  return delivery
}

export function buildJobRow(
  endpoint: EndpointRow,
  kind: JobRow['kind'],
  overrides: Partial<JobRow> = {},
): JobRow {
  const { since = 0 } = overrides
  return {
    id: generateId('job'),
    tenant: endpoint.tenant,
    endpoint_id: endpoint.id,
    kind,
    status: 'running',
    since,
    until: NOW + 1000,
    only_missing: 0,
    cursor: getIdBoundary(kind === 'recover' ? 'dlv' : 'evt', since),
    total: 0,
    processed: 0,
    queued: 0,
    finished_at: null,
    ...overrides,
  }
}

export function buildKeyRow(overrides: Partial<KeyRow> = {}): KeyRow {
  const id = generateId('key')
  const nullFields = { tenant: null, description: null, locale: null, expires_at: null }
  return { id, hash: `hash of ${id}`, kind: 'api_key', role: 'admin', ...nullFields, ...overrides }
}

export function buildAuditRow(overrides: Partial<AuditRow> = {}): AuditRow {
  return {
    id: generateId('aud'),
    tenant: 'acme',
    actor: 'key_1',
    actor_role: 'admin',
    action: 'changed',
    target: 'whe_1',
    fields: '[]',
    ...overrides,
  }
}
