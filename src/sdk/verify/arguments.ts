/** Validates the caller's arguments. An invalid one throws a TypeError before any sender input is read. */
import type { Bytes, RawBody } from '../bytes.ts'

const DEFAULT_TOLERANCE_SECONDS = 300

export interface ClockOptions {
  /** The maximum difference between the signature's timestamp and `now`. 300 by default. */
  toleranceSeconds?: number | undefined
  /** Unix seconds. The system clock by default. */
  now?: number | undefined
}

export interface Clock {
  toleranceSeconds: number
  now: number
}

export function createParsedBodyError(): TypeError {
  return new TypeError(
    'The webhook body must be the raw bytes or text of the request, but it was already parsed or read, ' +
      'most likely by JSON middleware. In Express, put the webhook route before express.json() and give it ' +
      "express.raw({ type: 'application/json' }). With a Fetch Request, pass await request.arrayBuffer().",
  )
}

export function normalizeBody(body: RawBody): Bytes {
  if (typeof body === 'string' || body instanceof Uint8Array) return body
  // Test runners and edge sandboxes pass buffers from another realm, for which `instanceof` is false.
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength)
  if (Object.prototype.toString.call(body) === '[object ArrayBuffer]') return new Uint8Array(body)
  throw createParsedBodyError()
}

export function resolveClock(options: ClockOptions): Clock {
  const { toleranceSeconds = DEFAULT_TOLERANCE_SECONDS, now = Date.now() / 1000 } = options
  if (typeof toleranceSeconds !== 'number' || !(toleranceSeconds >= 0)) {
    throw new TypeError('toleranceSeconds must be a number that is at least 0. The default is 300.')
  }
  if (!Number.isFinite(now)) {
    throw new TypeError('now must be a number of Unix seconds. The default is the system clock.')
  }
  return { toleranceSeconds, now: Math.floor(now) }
}

export function validatePositive(name: string, value: number): number {
  if (!Number.isFinite(value) || value <= 0) throw new TypeError(`${name} must be a number greater than 0.`)
  return value
}
