import { describe, expect, test } from 'vitest'
import { ROUTES } from '../../src/api/routes/index.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { createOpenApiAssertion } from './openapi-assertion.ts'
import {
  INVALID_KEY_PROBLEM,
  MISSING_KEY_PROBLEM,
  matchNotFound,
  matchProblem,
  matchUnknownField,
} from './problem-matcher.ts'

// The roles of each route are duplicated here on purpose. A new route fails until it is in ROUTE_CASES.
const NO_KEY = null
const ADMIN_ROLES = ['admin']
const PUBLISH_ROLES = ['admin', 'publish']
const MANAGE_ROLES = ['admin', 'manager']
const READ_ROLES = ['admin', 'manager', 'viewer']
const ALL_ROLES = [...READ_ROLES, 'publish']

const TENANT = 'first-tenant'
const OTHER_TENANT = 'second-tenant'
const EVENT = { tenant: TENANT, type: 'deal.won', data: {} }
const OTHER_TENANT_PROBLEM = matchProblem(403, 'forbidden', 'tenant_not_allowed', { field: 'tenant' })
const RANGE = { since: '2000-01-01T00:00:00Z' }

/** By route id: the allowed roles, the kinds of object in its path, and a valid body. */
const ROUTE_CASES = {
  createEndpoint: [MANAGE_ROLES, [], { tenant: TENANT, kind: 'pull' }],
  listEndpoints: [READ_ROLES],
  getEndpoint: [READ_ROLES, ['endpoint']],
  updateEndpoint: [MANAGE_ROLES, ['endpoint'], { description: 'new' }],
  deleteEndpoint: [MANAGE_ROLES, ['endpoint']],
  rotateSecret: [MANAGE_ROLES, ['endpoint']],
  testEndpoint: [MANAGE_ROLES, ['endpoint']],
  pullDeliveries: [MANAGE_ROLES, ['pullEndpoint']],
  acknowledgeDeliveries: [MANAGE_ROLES, ['pullEndpoint'], { delivery_ids: ['dlv_unknown'] }],
  recoverEndpoint: [MANAGE_ROLES, ['endpoint'], RANGE],
  replayEndpoint: [MANAGE_ROLES, ['endpoint'], RANGE],
  publishEvent: [PUBLISH_ROLES, [], EVENT],
  publishBatch: [PUBLISH_ROLES, [], { events: [EVENT] }],
  listEvents: [READ_ROLES],
  getEvent: [READ_ROLES, ['event']],
  listDeliveries: [READ_ROLES],
  getDelivery: [READ_ROLES, ['delivery']],
  retryDelivery: [MANAGE_ROLES, ['delivery']],
  listJobs: [READ_ROLES],
  getJob: [READ_ROLES, ['job']],
  cancelJob: [MANAGE_ROLES, ['job']],
  listNotifications: [READ_ROLES],
  readNotification: [MANAGE_ROLES, ['notification']],
  putEventType: [ADMIN_ROLES, ['eventType'], { description: 'new' }],
  listEventTypes: [READ_ROLES],
  getEventType: [READ_ROLES, ['eventType']],
  deleteEventType: [ADMIN_ROLES, ['eventType']],
  listTenants: [ADMIN_ROLES],
  getTenant: [READ_ROLES, ['tenant']],
  updateTenant: [ADMIN_ROLES, ['tenant'], { contacts: [] }],
  eraseTenant: [ADMIN_ROLES, ['spareTenant']],
  getCaller: [ALL_ROLES],
  createApiKey: [ADMIN_ROLES, [], { role: 'publish' }],
  listApiKeys: [ADMIN_ROLES],
  deleteApiKey: [ADMIN_ROLES, ['key']],
  createPortalLink: [ADMIN_ROLES, ['tenant']],
  listPortalLinks: [ADMIN_ROLES, ['tenant']],
  deletePortalLink: [ADMIN_ROLES, ['tenant', 'link']],
  getStats: [READ_ROLES],
  getOverview: [ADMIN_ROLES],
  listAudit: [ADMIN_ROLES],
  listRefusals: [ADMIN_ROLES],
  getRefusal: [ADMIN_ROLES, ['absent']],
  retryRefusal: [ADMIN_ROLES, ['absent']],
  discardRefusal: [ADMIN_ROLES, ['absent']],
  getMetrics: [ADMIN_ROLES],
  getHealth: [NO_KEY],
  getReadiness: [NO_KEY],
  getOpenApi: [NO_KEY],
  getReference: [NO_KEY],
}

/** Returns a factory for each kind of object. Each creates one in TENANT, and resolves to its id. */
function createFactories(lacre, url) {
  let sequenceNumber = 0
  const createResource = async (path, body?) => (await lacre.requestJson('POST', `/v1/${path}`, body)).id
  const factories = {
    tenant: async () => TENANT,
    spareTenant: async () =>
      (await lacre.requestJson('PATCH', `/v1/tenants/spare-${sequenceNumber++}`, {})).id,
    // For refusals, which the API cannot create.
    absent: async () => `evt_${'0'.repeat(26)}`,
    endpoint: (event_types = ['none']) =>
      createResource('webhook_endpoints', { tenant: TENANT, url, event_types }),
    pullEndpoint: () => createResource('webhook_endpoints', { tenant: TENANT, kind: 'pull' }),
    event: (type = 'deal.won') => createResource('events', { ...EVENT, type }),
    async delivery() {
      const type = `failing.${sequenceNumber++}`
      const endpoint = await factories.endpoint([type])
      await factories.event(type)
      return (
        await lacre.waitForResource(`/v1/deliveries?endpoint_id=${endpoint}`, {
          data: [{ status: 'failed' }],
        })
      ).data[0].id
    },
    notification: () =>
      factories.delivery().then(async () => (await lacre.requestJson('GET', '/v1/notifications')).data[0].id),
    job: async () => createResource(`webhook_endpoints/${await factories.endpoint()}/recover`, RANGE),
    eventType: async () => (await lacre.requestJson('PUT', '/v1/event_types/deal.won', { example: {} })).name,
    key: () => createResource('api_keys', { role: 'viewer', tenant: TENANT }),
    link: () => createResource(`tenants/${TENANT}/portal_links`),
  }
  return factories
}

async function createCallers(lacre) {
  const callers = [
    { role: null, hasKey: false, api: lacre.authenticateWith(null) },
    { role: null, hasKey: true, api: lacre.authenticateWith(`lacre_key_${'0'.repeat(48)}`) },
  ]
  const tenantBoundKeys = [TENANT, OTHER_TENANT].flatMap((tenant) =>
    ['publish', 'manager', 'viewer'].map((role) => ({ role, tenant })),
  )
  for (const keyInput of [{ role: 'admin' }, { role: 'publish' }, ...tenantBoundKeys]) {
    callers.push({
      ...keyInput,
      api: lacre.authenticateWith((await lacre.requestJson('POST', '/v1/api_keys', keyInput)).key),
    })
    if (!keyInput.tenant || keyInput.role === 'publish') continue
    const { url } = await lacre.requestJson('POST', `/v1/tenants/${keyInput.tenant}/portal_links`, {
      role: keyInput.role,
    })
    callers.push({ ...keyInput, isLink: true, api: lacre.authenticateWith(/token=(\w+)/.exec(url)[1]) })
  }
  return callers
}

async function startRouteFixture(engine) {
  const lacre = await startLacre(engine, { retrySchedule: 'none' })
  const factories = createFactories(lacre, (await startReceiver(() => 500)).url)
  async function buildPath(route) {
    let { path } = route
    for (const kind of ROUTE_CASES[route.id][1] ?? []) path = path.replace(/\{\w+\}/, await factories[kind]())
    return path
  }
  for (const createObject of Object.values(factories)) await createObject()
  return { lacre, buildPath, expectDocumented: await createOpenApiAssertion(lacre) }
}

/** Returns the problem that the caller must receive, or null if it may call the route. */
function getExpectedProblem({ role, tenant, hasKey }, [roles, kinds = [], body]) {
  if (roles === NO_KEY) return null
  if (role === null) return hasKey ? INVALID_KEY_PROBLEM : MISSING_KEY_PROBLEM
  if (!roles.includes(role)) return matchProblem(403, 'forbidden', 'role_not_allowed', { role })
  if (kinds.includes('absent')) return matchNotFound('refusal')
  if (tenant !== OTHER_TENANT) return null
  if (kinds.some((kind) => kind !== 'eventType'))
    return matchNotFound(kinds[0] === 'pullEndpoint' ? 'endpoint' : kinds[0])
  return JSON.stringify(body)?.includes(TENANT) ? OTHER_TENANT_PROBLEM : null
}

test('every route is in ROUTE_CASES', () => {
  expect(ROUTES.map(({ id }) => id).sort()).toEqual(Object.keys(ROUTE_CASES).sort())
})

describe.each(ENGINES)('on %s', (engine) => {
  test('every route allows only its roles, isolates tenants, and responds as its schema specifies', async () => {
    const { lacre, buildPath, expectDocumented } = await startRouteFixture(engine)
    const callers = await createCallers(lacre)
    for (const route of ROUTES) {
      let path = await buildPath(route)
      for (const { api, ...caller } of callers) {
        const label = `${route.id} as ${JSON.stringify(caller)}`
        const expected = getExpectedProblem(caller, ROUTE_CASES[route.id])
        const response = await api.sendRequest(route.method, path, ROUTE_CASES[route.id][2])
        expectDocumented(route, response)
        if (expected) expect(response, label).toMatchObject(expected)
        else expect(response.status, `${label}: ${response.text}`).toBeLessThan(300)

        if (caller.tenant === OTHER_TENANT)
          expect(response.text, label).not.toMatch(/first-tenant|(whe|evt|dlv)_\w{26}/)
        if (caller.tenant === OTHER_TENANT && !expected && route.query?.properties.tenant)
          expect(await api.sendRequest('GET', `${path}?tenant=${TENANT}`), label).toMatchObject(
            OTHER_TENANT_PROBLEM,
          )
        if (!expected && route.method !== 'GET') path = await buildPath(route)
      }
    }
  }, 120_000)

  test("naming another tenant's endpoint or event in a filter finds nothing", async () => {
    const { lacre } = await startRouteFixture(engine)
    const [{ endpoint_id, event_id }] = (await lacre.requestJson('GET', '/v1/deliveries?status=failed')).data
    const [job] = (await lacre.requestJson('GET', '/v1/jobs')).data
    const otherTenantApi = lacre.authenticateWith(
      (await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: OTHER_TENANT })).key,
    )
    for (const path of [
      `/v1/deliveries?endpoint_id=${endpoint_id}`,
      `/v1/deliveries?event_id=${event_id}`,
      `/v1/jobs?endpoint_id=${job.endpoint_id}`,
    ]) {
      expect((await lacre.requestJson('GET', path)).data).not.toEqual([])
      expect((await otherTenantApi.requestJson('GET', path)).data).toEqual([])
    }
    const statsPath = `/v1/stats?endpoint_id=${endpoint_id}`
    await lacre.waitForResource(statsPath, {
      data: expect.arrayContaining([expect.objectContaining({ failed: 1 })]),
    })
    expect((await otherTenantApi.sendRequest('GET', statsPath)).text).not.toContain('"failed":1')
  })

  test('every route that needs a key rejects an unknown field, and handles any text as an id', async () => {
    const { lacre, buildPath, expectDocumented } = await startRouteFixture(engine)
    for (const route of ROUTES.filter(({ roles }) => roles)) {
      const [path, body] = [await buildPath(route), ROUTE_CASES[route.id][2]]
      const invalidRequests = [[`${path}?unexpected=1`, body]]
      if (route.method !== 'GET') invalidRequests.push([path, { ...body, unexpected: 1 }])
      for (const invalidRequest of invalidRequests) {
        const response = await lacre.sendRequest(route.method, ...invalidRequest)
        expect(response, route.id).toMatchObject(matchUnknownField('unexpected'))
      }
      for (const id of route.params
        ? ['%00', "'%20OR%201=1", '%F0%9F%98%80', '__proto__', 'x'.repeat(5000)]
        : [])
        expectDocumented(
          route,
          await lacre.sendRequest(route.method, route.path.replace(/\{\w+\}/g, id), body),
        )
    }
  })
})
