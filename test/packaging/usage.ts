/** Compiled against the built declarations, and never run. */
import type { IncomingMessage } from 'node:http'
import { Redis } from 'ioredis'
import {
  type Api,
  constructEvent,
  createHandler,
  isApiError,
  Lacre,
  postgresStore,
  redisStore,
  verifyRequest,
} from 'lacre/sdk'
import pg from 'pg'
import { createClient } from 'redis'

interface Events {
  'deal.won': { amount: number }
  'deal.lost': { reason: string }
}

declare const request: IncomingMessage
const secret = process.env.WEBHOOK_SECRET

const event = await constructEvent<Events>(Buffer.from(''), request.headers['lacre-signature'], [secret])
// @ts-expect-error The test request has no id.
event.id satisfies string
if (event.type === 'deal.won') {
  event.id satisfies string
  event.data.amount satisfies number
  // @ts-expect-error That is another type's field.
  event.data.reason
}

const { payload } = await verifyRequest('', request.headers, secret)
payload.type satisfies string
const withoutEnvelope = await verifyRequest('', new Headers(), secret, { envelope: false })
// @ts-expect-error A body with no envelope is unknown.
withoutEnvelope.payload.type

createHandler<Events>({
  secret,
  on: { 'deal.lost': ({ data }) => data.reason, test: ({ timestamp }) => timestamp },
})
createHandler({ secret, on: { anything: ({ id }) => id.length } })
createHandler({ secret, envelope: false, onPayload: (_payload, { id }) => id })
// @ts-expect-error The type is misspelled.
createHandler<Events>({ secret, on: { 'deal.wno': () => {} } })

postgresStore(new pg.Pool())
postgresStore(new pg.Client())
redisStore(new Redis())
redisStore(createClient())

const lacre = new Lacre<Events>({
  apiKey: process.env.LACRE_API_KEY,
  baseUrl: 'http://127.0.0.1:7420',
  fetch,
})
await lacre.events.publish({ type: 'deal.won', data: { amount: 1 }, timestamp: new Date() })
await lacre.events.publishBatch([{ type: 'deal.lost', rawData: '{"reason":"price"}' }])
// @ts-expect-error That is another type's data.
await lacre.events.publish({ type: 'deal.won', data: { reason: 'price' } })
await lacre.endpoints.rotateSecret('whe_1')
// @ts-expect-error The range is required.
await lacre.endpoints.recover('whe_1')
// @ts-expect-error There is no such status.
lacre.deliveries.list({ status: 'lost' })
for await (const delivery of lacre.deliveries.list({ status: 'failed' })) {
  delivery satisfies Api.Delivery
  await lacre.deliveries.retry(delivery.id).catch((error: unknown) => {
    if (isApiError(error, 'already_succeeded')) error.code satisfies 'already_succeeded'
  })
}
