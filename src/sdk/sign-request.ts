import { computeHmac, generateToken } from '#crypto'
import { buildStandardPrefix, formatStandard, STANDARD_HEADERS, SVIX_HEADERS } from '../signing/standard.ts'
import {
  ATTEMPT_HEADER,
  buildTimestampedPrefix,
  DEFAULT_BRAND,
  formatLegacy,
  formatTimestamped,
  getSignatureHeaderName,
  ID_HEADER,
  LEGACY_HEADER,
} from '../signing/timestamped.ts'
import { type Bytes, type RawBody, toText } from './bytes.ts'
import { normalizeBody, resolveClock } from './verify/arguments.ts'
import { deriveStandardKey, parseSecrets, type Secrets } from './verify/keys.ts'

export const SIGNING_SCHEMES = ['timestamped', 'standard', 'svix'] as const

export interface SignOptions {
  brand?: string | undefined
  /** Unix seconds. The system clock by default. */
  now?: number | undefined
  /** The body's own `id` by default. */
  id?: string | undefined
  /** `['timestamped']` by default. */
  schemes?: readonly (typeof SIGNING_SCHEMES)[number][] | undefined
}

const EVENT_ID_PATTERN = /^[!-~]+$/

/**
 * Returns the headers that the server would send with `rawBody`, for testing a receiver.
 *
 * @example
 * await fetch(url, { method: 'POST', body, headers: await signRequest(body, secret) })
 */
export async function signRequest(
  rawBody: RawBody,
  secrets: Secrets,
  options: SignOptions = {},
): Promise<Record<string, string>> {
  const body = normalizeBody(rawBody)
  const keys = parseSecrets(secrets).secrets
  const { now } = resolveClock(options)
  const { brand = DEFAULT_BRAND, schemes = ['timestamped'], id = extractEventId(body) } = options
  if (!/^[A-Za-z0-9-]+$/.test(brand)) throw new TypeError('brand may contain only letters, digits and "-".')
  if (id !== undefined && !EVENT_ID_PATTERN.test(id))
    throw new TypeError('id must be printable ASCII with no spaces.')

  const headers: Record<string, string> = { 'Content-Type': 'application/json' }
  if (id !== undefined) Object.assign(headers, { [ID_HEADER]: id, [ATTEMPT_HEADER]: '1' })
  const standardId = id ?? `msg_${generateToken()}`
  for (const scheme of schemes) {
    if (!SIGNING_SCHEMES.includes(scheme))
      throw new TypeError(`Each scheme must be one of ${SIGNING_SCHEMES.join(', ')}.`)
    if (scheme === 'timestamped') {
      const digests = await Promise.all(
        keys.map((key) => computeHmac(key, buildTimestampedPrefix(now), body, 'hex')),
      )
      headers[getSignatureHeaderName(brand)] = formatTimestamped(now, digests)
      headers[LEGACY_HEADER] = formatLegacy(await computeHmac(keys[0] as Bytes, '', body, 'hex'))
    } else {
      const headerNames = scheme === 'svix' ? SVIX_HEADERS : STANDARD_HEADERS
      const signatures = keys.map((key) => signStandard(key, buildStandardPrefix(standardId, now), body))
      headers[headerNames.id] = standardId
      headers[headerNames.timestamp] = String(now)
      headers[headerNames.signature] = (await Promise.all(signatures)).join(' ')
    }
  }
  return headers
}

async function signStandard(secret: Bytes, prefix: string, body: Bytes): Promise<string> {
  const key = deriveStandardKey(secret)
  if (!key) throw new TypeError('The text after whsec_ in a secret must be base64.')
  return formatStandard('v1', await computeHmac(key, prefix, body, 'base64'))
}

function extractEventId(body: Bytes): string | undefined {
  try {
    const { id } = JSON.parse(toText(body))
    return typeof id === 'string' && EVENT_ID_PATTERN.test(id) ? id : undefined
  } catch {
    // A test may sign a body that is not an event.
    return undefined
  }
}
