/** The `timestamped` scheme: `<Brand>-Signature`, and the legacy header that is sent with it. */

export const DEFAULT_BRAND = 'Lacre'
export const LEGACY_HEADER = 'X-Webhook-Signature'
export const ID_HEADER = 'X-Webhook-Id'
export const ATTEMPT_HEADER = 'X-Webhook-Attempt'

export function getSignatureHeaderName(brand: string): string {
  return `${brand}-Signature`
}

/** Returns the text that precedes the body in the signed bytes. */
export function buildTimestampedPrefix(timestamp: number | string): string {
  return `${timestamp}.`
}

export function formatTimestamped(timestamp: number, hexDigests: readonly string[]): string {
  return `t=${timestamp},v1=${hexDigests.join(',v1=')}`
}

export function formatLegacy(hexDigest: string): string {
  return `sha256=${hexDigest}`
}
