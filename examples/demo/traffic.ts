import { randomInt } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { Lacre } from 'lacre/sdk'
import type { Receiver } from './receiver.ts'
import { EVENT_TYPES, pickRandom, TENANTS } from './samples.ts'

const HOUR_MS = 3_600_000
const STEP_MS = HOUR_MS / 2
export const HISTORY_MS = 24 * HOUR_MS
/** Limits the disk usage of a demo that is left running. */
const MAX_RUN_TIME_MS = 12 * HOUR_MS

interface TrafficOptions {
  url: string
  apiKey: string
  receiver: Receiver
  clock: { lagMs: number }
  signal: AbortSignal
}

async function createSampleResources(lacre: Lacre, { receiver, clock }: TrafficOptions): Promise<void> {
  for (const { name, description, createData } of EVENT_TYPES)
    await lacre.eventTypes.put(name, { description, example: createData() })
  for (const { id: tenant, name, endpoints } of TENANTS) {
    await lacre.tenants.update(tenant, {
      name,
      contacts: [{ email: `ti@${tenant}.example`, locale: 'pt-BR' }],
    })
    for (const { subdomain, getResponse, ...settings } of endpoints) {
      const pathname = `/webhooks/${receiver.routes.size + 1}`
      const url = Object.assign(new URL(receiver.url), {
        hostname: `${subdomain}.${tenant}.example`,
        pathname,
      }).href
      const { secret } = await lacre.endpoints.create({ ...settings, tenant, url })
      receiver.routes.set(pathname, { secret, handleRequest: () => getResponse(clock.lagMs / HOUR_MS) })
    }
  }
}

function publishEvents(lacre: Lacre, eventCount: number): Promise<unknown> {
  const events = Array.from({ length: eventCount }, () => {
    const { name, createData } = pickRandom(EVENT_TYPES)
    return { tenant: pickRandom(TENANTS).id, type: name, data: createData() }
  })
  return lacre.events.publishBatch(events)
}

/** Includes attempts in flight, whose signatures would expire if the clock advanced. */
async function hasDueDelivery(lacre: Lacre, getTimeMs: () => number): Promise<boolean> {
  for await (const { next_attempt_at } of lacre.deliveries.list({ status: 'pending', limit: 100 }))
    if (Date.parse(next_attempt_at ?? '') < getTimeMs() + 1000) return true
  return false
}

/** Delivers `HISTORY_MS` of events on an accelerated clock, then publishes until `signal` aborts. */
export async function generateTraffic(options: TrafficOptions): Promise<void> {
  const { url, apiKey, clock, signal } = options
  const lacre = new Lacre({ baseUrl: url, apiKey })
  await createSampleResources(lacre, options)
  console.log('Delivering a day of sample traffic…')
  for (; clock.lagMs > 0; clock.lagMs -= STEP_MS) {
    const loadFactor = 1 + Math.cos((2 * Math.PI * (clock.lagMs / HOUR_MS - 4)) / 24)
    await publishEvents(lacre, Math.round(10 + 25 * loadFactor) + randomInt(10))
    do await delay(40, undefined, { signal })
    while (await hasDueDelivery(lacre, () => Date.now() - clock.lagMs))
  }

  const { id, name } = TENANTS[0] as (typeof TENANTS)[number]
  const link = await lacre.portalLinks.create(id, { expires_in_seconds: MAX_RUN_TIME_MS / 1000 })
  console.log(`
Dashboard:  ${url}/portal/
Admin key:  ${apiKey}

The portal, as ${name} sees it:
${link.url}

Events keep coming. Ctrl-C stops the demo and removes its data.`)
  for (const deadline = Date.now() + MAX_RUN_TIME_MS; Date.now() < deadline; ) {
    await publishEvents(lacre, 1)
    await delay(randomInt(2000, 8000), undefined, { signal })
  }
}
