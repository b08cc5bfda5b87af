/** Standard Webhooks (https://www.standardwebhooks.com): `v1` is HMAC-SHA256 and `v1a` is Ed25519. */

export const SECRET_PREFIX = 'whsec_'
export const PUBLIC_KEY_PREFIX = 'whpk_'

export interface StandardHeaderNames {
  id: string
  timestamp: string
  signature: string
}

export const STANDARD_HEADERS: StandardHeaderNames = {
  id: 'webhook-id',
  timestamp: 'webhook-timestamp',
  signature: 'webhook-signature',
}

export const SVIX_HEADERS: StandardHeaderNames = {
  id: 'svix-id',
  timestamp: 'svix-timestamp',
  signature: 'svix-signature',
}

/** Returns the text that precedes the body in the signed bytes. */
export function buildStandardPrefix(id: string, timestamp: number | string): string {
  return `${id}.${timestamp}.`
}

export function formatStandard(version: 'v1' | 'v1a', base64Signature: string): string {
  return `${version},${base64Signature}`
}
