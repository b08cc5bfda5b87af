import fc from 'fast-check'
import { expect, test } from 'vitest'
import { getIdTime } from '../../src/domain/ids.ts'
import { MIB } from '../../src/lib/bytes.ts'
import type { Page, PageQuery } from '../../src/store/interfaces/pagination.ts'
import type { Store } from '../../src/store/store.ts'
import { assertProperty } from '../support/property.ts'
import { describeEachEngine } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAuditRow,
  buildEvent,
  buildFailure,
  buildJobRow,
  buildKeyRow,
  buildSuccess,
  claimDeliveries,
  commitEvents,
  enqueueDelivery,
  generateId,
  getIds,
  NOW,
  setDisabled,
} from './fixtures.ts'

async function listAllRows<Row>(listPage: (page: PageQuery) => Promise<Page<Row>>, limit = 2) {
  const rows: Row[] = []
  let cursor: string | undefined
  do {
    const page = await listPage({ limit, cursor })
    expect(page.rows.length).toBeLessThanOrEqual(limit)
    if (cursor !== undefined) expect(page.rows).not.toEqual([])
    rows.push(...page.rows)
    cursor = page.nextCursor ?? undefined
  } while (cursor !== undefined)
  return rows
}

const getIdsNewestFirst = (rows: { id: string }[]) => getIds(rows).sort().reverse()

function getMatchingIds(rows, { since = 0, until = Number.POSITIVE_INFINITY, ...filters }) {
  const isInRange = ({ id }) => getIdTime(id) >= since && getIdTime(id) < until
  return getIdsNewestFirst(
    rows.filter(
      (row) => isInRange(row) && Object.entries(filters).every(([name, value]) => row[name] === value),
    ),
  )
}

/** Adds two tenants, a common type and a rare one, and deliveries in every status. */
async function addHistory(store: Store) {
  const endpoints = [
    await addEndpoint(store, 'a'),
    await addEndpoint(store, 'a'),
    await addEndpoint(store, 'b'),
  ]
  const events = Array.from({ length: 230 }, (_, index) => {
    const matchingEndpoints =
      index % 4 === 0 ? endpoints.slice(2) : index % 5 === 0 ? endpoints.slice(0, 2) : []
    return buildEvent(matchingEndpoints, {
      tenant: index % 4 === 0 ? 'b' : 'a',
      type: index % 11 ? 'common' : 'rare',
      createdAt: NOW + (index % 9),
      leased: true,
    })
  })
  await commitEvents(store, { events })
  const deliveries = events
    .flatMap(({ id, tenant, type, deliveries }) =>
      deliveries.map((delivery) => ({ ...delivery, lease_version: 1, tenant, type, event_id: id })),
    )
    .map((delivery, index) => ({ ...delivery, status: ['pending', 'succeeded', 'failed'][index % 3] }))
  const completedDeliveries = deliveries.filter(({ status }) => status !== 'pending')
  await store.completeAttempts(
    completedDeliveries.map((delivery) =>
      delivery.status === 'failed' ? buildFailure(delivery, null) : buildSuccess(delivery),
    ),
  )
  return { endpoints, events, deliveries }
}

const timestamp = fc.integer({ min: NOW - 1, max: NOW + 10 })
const eventFilters = {
  tenant: fc.constantFrom('a', 'b'),
  type: fc.constantFrom('common', 'rare', 'none'),
  since: timestamp,
  until: timestamp,
}
const pageSize = fc.integer({ min: 3, max: 40 })

describeEachEngine((engine) => {
  test('paginating events returns each matching event once', async () => {
    const store = await engine.createStore()
    const { events } = await addHistory(store)
    await assertProperty(
      fc.asyncProperty(fc.record(eventFilters, { requiredKeys: [] }), pageSize, async (filters, limit) => {
        const rows = await listAllRows((page) => store.reader.listEvents({ ...filters, ...page }), limit)
        expect(getIds(rows)).toEqual(getMatchingIds(events, filters))
        const { type, tenant = 'a', ...range } = filters
        expect(await store.reader.countEvents(tenant, range)).toBe(
          getMatchingIds(events, { tenant, ...range }).length,
        )
      }),
      60,
    )
  })

  test('paginating deliveries returns each matching delivery once', async () => {
    const store = await engine.createStore()
    const { endpoints, deliveries } = await addHistory(store)
    const filterOptions = {
      ...eventFilters,
      endpoint_id: fc.constantFrom(...getIds(endpoints)),
      event_id: fc.constantFrom(...deliveries.map(({ event_id }) => event_id)),
      status: fc.constantFrom('pending', 'succeeded', 'failed'),
    }
    // At most three filters, since more would rarely match any delivery.
    const deliveryFilters = fc
      .tuple(fc.record(filterOptions), fc.subarray(Object.keys(filterOptions), { maxLength: 3 }))
      .map(([values, names]) => Object.fromEntries(names.map((name) => [name, values[name]])))
    await assertProperty(
      fc.asyncProperty(deliveryFilters, pageSize, async (filters, limit) => {
        const rows = await listAllRows((page) => store.reader.listDeliveries({ ...filters, ...page }), limit)
        expect(getIds(rows)).toEqual(getMatchingIds(deliveries, filters))
      }),
      150,
    )
  })

  test('a listed delivery shows its last attempt, without the body', async () => {
    const store = await engine.createStore()
    const endpoint = await addEndpoint(store)
    await store.completeAttempts([
      buildFailure(await enqueueDelivery(store, endpoint, { leased: true }), NOW),
    ])
    const lastOutcome = buildSuccess((await claimDeliveries(store, endpoint)).deliveries[0], { number: 2 })
    await store.completeAttempts([lastOutcome])
    await enqueueDelivery(store, endpoint)
    const { response_body, ...summary } = lastOutcome.attempt
    expect((await store.reader.listDeliveries({ limit: 9 })).rows.map((row) => row.last_attempt)).toEqual([
      null,
      summary,
    ])
  })

  test('a page of large events is shorter than its limit, and has a cursor', async () => {
    const store = await engine.createStore()
    const events = Array.from({ length: 5 }, () => buildEvent([], { data: `"${'x'.repeat(MIB - 2)}"` }))
    await commitEvents(store, { events })
    expect((await store.reader.listEvents({ limit: 50 })).rows).toHaveLength(4)
    expect(getIds(await listAllRows(store.reader.listEvents, 50))).toEqual(getIdsNewestFirst(events))
  })

  test('endpoints and notifications are filtered by tenant, health and unread, and counted in the overview', async () => {
    const store = await engine.createStore()
    expect(await store.reader.getOverview(NOW)).toMatchObject({
      tenants: 0,
      pending: 0,
      oldest_pending: null,
      oldest_due_at: null,
    })
    const allEndpoints = []
    for (const tenant of ['a', 'a', 'a', 'b']) allEndpoints.push(await addEndpoint(store, tenant))
    const [healthyEndpoint, failingEndpoint, disabledEndpoint, otherTenantEndpoint] = allEndpoints
    for (const endpoint of [failingEndpoint, disabledEndpoint, otherTenantEndpoint])
      await addCompletedDelivery(store, endpoint, 'failed')
    await setDisabled(store, disabledEndpoint, true)
    const listEndpointIds = async (filters = {}) =>
      getIds(await listAllRows((page) => store.reader.listEndpoints({ ...filters, ...page })))
    expect(await listEndpointIds()).toEqual(getIdsNewestFirst(allEndpoints))
    expect(await listEndpointIds({ tenant: 'a', health: 'failing' })).toEqual([failingEndpoint.id])
    expect(await listEndpointIds({ health: 'disabled' })).toEqual([disabledEndpoint.id])

    const listNotifications = (filters = {}) =>
      listAllRows((page) => store.reader.listNotifications({ ...filters, ...page }))
    const [newestId, readId, oldestId] = getIds(await listNotifications())
    await store.markNotificationRead(readId, undefined, NOW)
    expect(getIds(await listNotifications({ unread: true }))).toEqual([newestId, oldestId])
    expect(getIds(await listNotifications({ unread: false }))).toEqual([readId])
    expect(await listNotifications({ tenant: 'b' })).toMatchObject([{ endpoint_id: otherTenantEndpoint.id }])

    const leasedDelivery = await enqueueDelivery(store, healthyEndpoint, { createdAt: NOW - 9, leased: true })
    await enqueueDelivery(store, failingEndpoint, { createdAt: NOW - 4 })
    expect(await store.reader.getOverview(NOW)).toEqual({
      tenants: 2,
      endpoints: 4,
      failing_endpoints: 2,
      disabled_endpoints: 1,
      pending: 2,
      oldest_pending: leasedDelivery.id,
      oldest_due_at: NOW - 4,
    })
  })

  test("the overview does not count the operator's tenant", async () => {
    const store = await engine.createStore()
    for (const tenant of ['a', 'lacre:operator']) await addEndpoint(store, tenant)
    expect(await store.reader.getOverview(NOW)).toMatchObject({ tenants: 1, endpoints: 2 })
  })

  test('keys, jobs and audit entries are listed by each of their filters', async () => {
    const store = await engine.createStore()
    const [keys, jobs, auditEntries] = [[], [], []]
    for (const [index, tenant] of ['a', 'b', 'a', 'a', 'b', 'a'].entries()) {
      keys.push(buildKeyRow({ tenant, kind: index % 3 ? 'api_key' : 'portal_link' }))
      jobs.push(buildJobRow(await addEndpoint(store, tenant), 'replay'))
      auditEntries.push(
        buildAuditRow({ id: generateId('aud', NOW + index), tenant, target: `target ${index % 2}` }),
      )
      await store.createKey(keys[index], NOW)
      await store.createJob(jobs[index], 9, auditEntries[index])
    }
    const listKeys = ({ kind, ...query }) => store.reader.listKeys(kind, query)
    for (const [listPage, rows, ...filterOptions] of [
      [listKeys, keys, { kind: 'api_key' }, { kind: 'portal_link' }, { kind: 'api_key', tenant: 'b' }],
      [store.reader.listJobs, jobs, {}, { tenant: 'a' }, { endpoint_id: jobs[1].endpoint_id }],
      [
        store.reader.listAudit,
        auditEntries,
        {},
        { tenant: 'b' },
        { target: 'target 1' },
        { since: NOW + 1, until: NOW + 4 },
      ],
    ]) {
      for (const filters of filterOptions)
        expect(getIds(await listAllRows((page) => listPage({ ...filters, ...page })))).toEqual(
          getMatchingIds(rows, filters),
        )
    }
  })

  test('event types are listed in byte order', async () => {
    const store = await engine.createStore()
    const names = ['b', 'a.z', 'B', 'a_b', 'a/c']
    for (const name of names)
      await store.putEventType({ name, description: null, schema: null, example: null, updated_at: NOW })
    expect((await listAllRows(store.reader.listEventTypes)).map(({ name }) => name)).toEqual(names.toSorted())
  })

  test('tenants are listed newest first, and a search is literal and case-insensitive', async () => {
    const store = await engine.createStore()
    const ids = ['1 a', '100%', 'a_b!', 'axb', "o'neil \\", 'ÇÃO']
    for (const [index, id] of ids.entries())
      await store.updateTenant(id, index === 0 ? { name: 'AÇÚCAR União' } : {}, NOW + Math.floor(index / 4))
    const searchTenantIds = async (search?: string) =>
      getIds(await listAllRows((page) => store.reader.listTenants({ search, ...page }), 1))
    expect(await searchTenantIds()).toEqual(ids.toReversed())
    for (const [search, id] of [
      ['%', '100%'],
      ['A_B', 'a_b!'],
      ['!', 'a_b!'],
      ['\\', "o'neil \\"],
      ['ÇÃO', 'ÇÃO'],
      ['ção', 'ÇÃO'],
      ['açúcar UNIÃO', '1 a'],
    ])
      expect(await searchTenantIds(search), search).toEqual([id])
  })
})
