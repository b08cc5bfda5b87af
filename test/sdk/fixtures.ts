import { readFileSync } from 'node:fs'
import { signRequest } from '../../src/sdk/index.ts'

const VECTORS_FILE = 'receivers/vectors.json'
const { defaults, cases } = JSON.parse(readFileSync(VECTORS_FILE, 'utf8'))

export const vectors = cases.map((vector) => ({ ...defaults, ...vector }))
export const { body: BODY, secrets: SECRET, now: NOW } = defaults
export const HEADER = cases[0].header
export const ID = JSON.parse(BODY).id

export function buildEventBody(id, type = 'deal.won', data = {}) {
  return JSON.stringify({ id, event: type, type, timestamp: '2027-01-02T12:00:00.000Z', data })
}

/** Returns the `fetch` options of a signed request. */
export async function buildSignedRequest(body, options = {}) {
  return { method: 'POST', body, headers: await signRequest(body, SECRET, options) }
}

/** Calls `handler` without an adapter, and returns the status and `code` of its response. */
export async function invokeHandler(handler, body, options = {}) {
  const response = await handler({ ...(await buildSignedRequest(body, options)), body: () => body })
  return `${response.status} ${JSON.parse(response.body).code}`
}

export function getOutcome(promise) {
  return promise.then(
    () => 'ok',
    (error) => (error.name === 'TypeError' ? 'type_error' : (error.reason ?? error)),
  )
}

export function runVector(sdk, vector) {
  const body = vector.body_base64 ? Buffer.from(vector.body_base64, 'base64') : vector.body
  const verifyEvent = vector.legacy ? sdk.constructLegacyEvent : sdk.constructEvent
  return getOutcome(
    verifyEvent(body, vector.header, vector.secrets, { now: vector.now, toleranceSeconds: vector.tolerance }),
  )
}

export function createDeferred() {
  let resolvePromise = () => {}
  const promise = new Promise((resolve) => {
    resolvePromise = resolve
  })
  return { resolvePromise, promise }
}
