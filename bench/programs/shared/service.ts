/**
 * The API that the baselines share. They do less than Lacre, which favours them: endpoints are in memory,
 * there is one signature, and there is no history, validation, idempotency or address guard.
 */
import { randomBytes, randomUUID } from 'node:crypto'
import Fastify, { type FastifyInstance } from 'fastify'
import { type Endpoint, postSignedRequest } from './post.ts'

export interface Delivery {
  endpointId: string
  eventId: string
  body: string
}

interface PublishedEvent {
  tenant: string
  type: string
  data: unknown
}

export const STORE_URL = process.env.STORE_URL as string
export const MAX_ATTEMPTS = 8

const authorization = `Bearer ${process.env.API_KEY}`
const endpoints = new Map<string, Endpoint>()
const endpointIdsByTenant = new Map<string, string[]>()

export function sendDelivery({ endpointId, eventId, body }: Delivery): Promise<void> {
  return postSignedRequest(endpoints.get(endpointId) as Endpoint, eventId, body)
}

/** `enqueue` is called once per request, and resolves when its deliveries are stored. */
export function createService(enqueue: (deliveries: Delivery[]) => Promise<unknown>): FastifyInstance {
  async function publishEvents(events: PublishedEvent[]): Promise<{ id: string }[]> {
    const timestamp = new Date().toISOString()
    const deliveries: Delivery[] = []
    const receipts = events.map(({ tenant, type, data }) => {
      const id = randomUUID()
      const body = JSON.stringify({ id, type, timestamp, data })
      for (const endpointId of endpointIdsByTenant.get(tenant) ?? []) {
        deliveries.push({ endpointId, eventId: id, body })
      }
      return { id }
    })
    await enqueue(deliveries)
    return receipts
  }

  return Fastify({ bodyLimit: 16 * 2 ** 20, onProtoPoisoning: 'ignore', onConstructorPoisoning: 'ignore' })
    .addHook('onRequest', (request, reply, next) => {
      if (request.headers.authorization === authorization) next()
      else reply.code(401).send()
    })
    .post<{ Body: { tenant: string; url: string } }>('/v1/webhook_endpoints', async ({ body }) => {
      const id = randomUUID()
      const { origin, pathname: path } = new URL(body.url)
      endpoints.set(id, { id, origin, path, secret: randomBytes(32).toString('hex') })
      endpointIdsByTenant.set(body.tenant, [...(endpointIdsByTenant.get(body.tenant) ?? []), id])
      return { id }
    })
    .post<{ Body: PublishedEvent }>('/v1/events', async ({ body }, reply) => {
      reply.code(202)
      return (await publishEvents([body]))[0]
    })
    .post<{ Body: { events: PublishedEvent[] } }>('/v1/events/batch', async ({ body }, reply) => {
      reply.code(202)
      return { data: await publishEvents(body.events) }
    })
}

export async function startListening(service: FastifyInstance): Promise<void> {
  await service.listen({ host: '127.0.0.1', port: Number(process.env.PORT) })
}
