import { PUBLIC_KEY_PREFIX, SECRET_PREFIX } from '../../signing/standard.ts'
import { type Bytes, decodeBase64 } from '../bytes.ts'

/**
 * One secret, or several during a rotation. The type admits `undefined` so that `process.env.X` compiles, but
 * that value throws a TypeError.
 */
export type Secrets = string | undefined | readonly (string | undefined)[]

export interface Keys {
  secrets: Bytes[]
  publicKeys: Uint8Array[]
}

const ED25519_KEY_BYTES = 32

export function parseKeys(input: Secrets): Keys {
  const secretList: readonly unknown[] = Array.isArray(input) ? input : [input]
  if (secretList.length === 0)
    throw new TypeError("The list of webhook secrets is empty. Pass the endpoint's secret.")
  const keys: Keys = { secrets: [], publicKeys: [] }
  for (const secret of secretList) {
    const text = typeof secret === 'string' ? secret.trim() : ''
    if (text === '' || text === SECRET_PREFIX) {
      throw new TypeError(
        "A webhook secret is empty, unset or not a string. Pass the endpoint's secret unmodified, " +
          'and check that its environment variable is set.',
      )
    }
    // A public key is not secret, so it must never be used as an HMAC key. `includes` also matches a quoted
    // key.
    if (text.includes(PUBLIC_KEY_PREFIX)) keys.publicKeys.push(parsePublicKey(text))
    else keys.secrets.push(secret as string)
  }
  return keys
}

/** Like `parseKeys`, but rejects public keys, for the schemes that have none. */
export function parseSecrets(input: Secrets): Keys {
  const keys = parseKeys(input)
  if (keys.publicKeys.length > 0) {
    throw new TypeError(
      "A whpk_ public key works only in verifyRequest and handlers. Pass the endpoint's secret.",
    )
  }
  return keys
}

function parsePublicKey(text: string): Uint8Array {
  const bytes = decodeBase64(text.slice(PUBLIC_KEY_PREFIX.length))
  if (bytes?.length === ED25519_KEY_BYTES) return bytes
  throw new TypeError(
    'A public key must be whpk_ followed by 32 bytes in base64. Copy it again from the endpoint.',
  )
}

/**
 * Returns the Standard Webhooks HMAC key: a `whsec_` secret is base64-decoded, and any other is used as is.
 */
export function deriveStandardKey(secret: Bytes): Bytes | undefined {
  if (typeof secret !== 'string' || !secret.startsWith(SECRET_PREFIX)) return secret
  const bytes = decodeBase64(secret.slice(SECRET_PREFIX.length))
  return bytes?.length ? bytes : undefined
}
