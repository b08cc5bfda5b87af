import { createHmac } from 'node:crypto'
import { startLacre } from './lacre.ts'
import { type ReceiverHandler, startReceiver } from './receiver.ts'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** A receiver handler that reads the request and never responds. */
export const neverRespond = () => undefined

export function computeHmac(secret, ...parts) {
  return parts.reduce((hmac, part) => hmac.update(part), createHmac('sha256', secret)).digest('hex')
}

/** Returns the timestamp of a request's `Lacre-Signature`, in Unix seconds. */
export function getSignatureTimestamp({ headers }) {
  return Number(/^t=(\d+),/.exec(headers['lacre-signature'])?.[1])
}

/** Returns the `Lacre-Signature` of `request` when it is signed with exactly `secrets`. */
export function buildExpectedSignature(secrets, request) {
  const timestamp = getSignatureTimestamp(request)
  return [
    `t=${timestamp}`,
    ...secrets.map((secret) => `v1=${computeHmac(secret, `${timestamp}.`, request.bytes)}`),
  ].join(',')
}

export function getEventIds(requests) {
  return requests.map(({ headers }) => headers['x-webhook-id'])
}

export function getRetryDelayMs({ next_attempt_at, last_attempt }) {
  return Date.parse(next_attempt_at) - Date.parse(last_attempt.started_at) - last_attempt.duration_ms
}

/** Starts a server and a receiver, and creates an endpoint with the settings in `endpoint`. Other options are the server's. */
export async function startDeliveryFixture(
  engine,
  handler?: ReceiverHandler,
  { endpoint: settings = {}, ...options } = {},
) {
  const lacre = await startLacre(engine, options)
  const receiver = await startReceiver(handler)
  // Under load, the default timeout would close a connection before a test reused it.
  receiver.server.keepAliveTimeout = 10 * MINUTE
  const endpoint = await lacre.createEndpoint({ url: receiver.url, ...settings })
  const path = `/v1/webhook_endpoints/${endpoint.id}`
  return {
    lacre,
    receiver,
    endpoint,
    path,
    /** Publishes an event, and resolves to its delivery once the first attempt is recorded. */
    publishAndWaitForAttempt: async (event = {}) =>
      lacre.waitForDelivery((await lacre.publishEvent(event)).id, { attempt_count: 1 }),
    /** Advances the clock to a delivery's next attempt, and resolves once that attempt is recorded. */
    advanceToNextAttempt({ id, next_attempt_at, attempt_count }) {
      lacre.clock.advanceTime(Math.max(Date.parse(next_attempt_at) - lacre.clock.now(), 0))
      return lacre.waitForResource(`/v1/deliveries/${id}`, { attempt_count: attempt_count + 1 })
    },
    /** Advances the clock, then waits for a retry of another tenant, by which time all due work has been dispatched. */
    async advanceAndDispatch(durationMs) {
      const controlReceiver = await startReceiver(() => (controlReceiver.requests.length === 1 ? 500 : 200))
      const tenant = `control-${controlReceiver.port}`
      await lacre.createEndpoint({ tenant, url: controlReceiver.url, retry_schedule: [0.05] })
      lacre.clock.advanceTime(durationMs)
      await lacre.waitForDelivery((await lacre.publishEvent({ tenant })).id, { status: 'succeeded' })
    },
  }
}
