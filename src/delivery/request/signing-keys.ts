import { createPrivateKey, createPublicKey, type KeyObject, randomBytes } from 'node:crypto'
import type { SigningSecret } from '../../domain/endpoint.ts'
import { PUBLIC_KEY_PREFIX, SECRET_PREFIX } from '../../signing/standard.ts'

/** The PKCS #8 encoding of an Ed25519 private key is this prefix and the 32-byte seed (RFC 8410). */
const ED25519_PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex')

export function generateSigningSecret(secret = randomBytes(32).toString('hex')): SigningSecret {
  return { secret, seed: randomBytes(32).toString('base64'), expires_at: null }
}

/**
 * The Standard Webhooks HMAC key: the decoded base64 of a `whsec_` secret, or the UTF-8 bytes of any other.
 */
export function getStandardKey(secret: string): Buffer {
  return secret.startsWith(SECRET_PREFIX)
    ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64')
    : Buffer.from(secret)
}

export function formatStandardSecret(secret: string): string {
  return SECRET_PREFIX + getStandardKey(secret).toString('base64')
}

export function derivePrivateKey(seed: string): KeyObject {
  const key = Buffer.concat([ED25519_PKCS8_PREFIX, Buffer.from(seed, 'base64')])
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' })
}

export function derivePublicKey(seed: string): string {
  const { x: publicKey = '' } = createPublicKey(derivePrivateKey(seed)).export({ format: 'jwk' })
  return PUBLIC_KEY_PREFIX + Buffer.from(publicKey, 'base64url').toString('base64')
}
