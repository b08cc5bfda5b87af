// Copies a Svix environment's customers, endpoints and event types into Lacre. See docs/migrating-from-svix.md.
import { isApiError, Lacre } from 'lacre/sdk'

const { SVIX_AUTH_TOKEN, SVIX_SERVER_URL, LACRE_API_KEY, LACRE_URL } = process.env
if (!SVIX_AUTH_TOKEN || !SVIX_SERVER_URL || !LACRE_API_KEY || !LACRE_URL) {
  console.error('Set SVIX_AUTH_TOKEN, SVIX_SERVER_URL, LACRE_API_KEY and LACRE_URL.')
  process.exit(2)
}
const lacre = new Lacre({ apiKey: LACRE_API_KEY, baseUrl: LACRE_URL })

/**
 * Uses `fetch` directly, because the major versions of Svix's client name these calls and fields differently.
 */
async function fetchFromSvix(path) {
  const response = await fetch(`${SVIX_SERVER_URL.replace(/\/$/, '')}/api/v1/${path}`, {
    headers: { Authorization: `Bearer ${SVIX_AUTH_TOKEN}` },
  })
  if (response.ok) return response.json()
  const { status } = response
  throw Object.assign(new Error(`Svix responded with ${status} to ${path}: ${await response.text()}`), {
    status,
  })
}

async function* listSvixItems(path) {
  for (let page = { done: false }; !page.done; ) {
    page = await fetchFromSvix(page.iterator ? `${path}?iterator=${encodeURIComponent(page.iterator)}` : path)
    yield* page.data
  }
}

/** Identifies an endpoint within its tenant, so that a second run skips those already imported. */
function buildEndpointKey({ url, description, event_types }) {
  const { origin, pathname, search } = new URL(url)
  return JSON.stringify([origin, pathname, search, description, event_types])
}

/**
 * Returns the reason if the endpoint is skipped. An endpoint that Lacre cannot reproduce exactly is skipped,
 * because it could receive events that it should not.
 */
async function copyEndpoint(app, endpoint, tenant, existingKeys) {
  const path = `app/${app.id}/endpoint/${endpoint.id}`
  const eventTypes = endpoint.eventTypes ?? endpoint.filterTypes
  const settings = {
    url: endpoint.url,
    description: endpoint.description || null,
    event_types: eventTypes?.length ? eventTypes : null,
  }
  const existingIndex = existingKeys.indexOf(buildEndpointKey(settings))
  if (existingIndex >= 0) return void existingKeys.splice(existingIndex, 1)

  if (endpoint.channels?.length) return 'It listens to channels.'
  const transformation = await fetchFromSvix(`${path}/transformation`).catch((error) => {
    // Not every Svix server or plan has transformations.
    if (![403, 404].includes(error.status)) throw error
  })
  if (transformation?.enabled) return 'It has a transformation.'
  const { headers, sensitive } = await fetchFromSvix(`${path}/headers`)
  if (sensitive.length > 0) return `Svix does not show the value of its header ${sensitive.join(', ')}.`

  const { id } = await lacre.endpoints.create({
    ...settings,
    tenant,
    secret: (await fetchFromSvix(`${path}/secret`)).key,
    schemes: ['svix', 'standard'],
    envelope: false,
    headers,
    rate_limit: endpoint.throttleRate || endpoint.rateLimit || null,
  })
  if (endpoint.disabled) await lacre.endpoints.update(id, { status: 'disabled' })
}

const existingTypeNames = new Set()
for await (const { name } of lacre.eventTypes.list()) existingTypeNames.add(name)
for await (const { name, description } of listSvixItems('event-type')) {
  if (!existingTypeNames.has(name)) await lacre.eventTypes.put(name, { description: description || null })
}

for await (const app of listSvixItems('app')) {
  const tenant = app.uid ?? app.id
  await lacre.tenants.update(tenant, { name: app.name.slice(0, 200) || null })
  const existingKeys = []
  for await (const endpoint of lacre.endpoints.list({ tenant }))
    if (endpoint.url) existingKeys.push(buildEndpointKey(endpoint))

  for await (const endpoint of listSvixItems(`app/${app.id}/endpoint`)) {
    const skipReason = await copyEndpoint(app, endpoint, tenant, existingKeys).catch((error) => {
      if (isApiError(error) && error.status === 422) return error.message
      throw error
    })
    console.log(`${tenant} ${endpoint.id}: ${skipReason ? `LEFT OUT. ${skipReason}` : 'in Lacre'}`)
    if (skipReason) process.exitCode = 1
  }
}
