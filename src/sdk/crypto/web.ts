/** The implementation of `#crypto` for every runtime except Node. */
import { type Bytes, concatBytes, toBytes, toHex } from '../bytes.ts'
import type { ComputeHmac, GenerateToken, VerifyEd25519 } from './types.ts'

function joinBytes(...parts: Bytes[]): Uint8Array<ArrayBuffer> {
  return concatBytes(parts.map(toBytes))
}

export const computeHmac: ComputeHmac = async (key, prefix, body, encoding) => {
  const algorithm = { name: 'HMAC', hash: 'SHA-256' }
  const cryptoKey = await crypto.subtle.importKey('raw', joinBytes(key), algorithm, false, ['sign'])
  const digest = new Uint8Array(await crypto.subtle.sign('HMAC', cryptoKey, joinBytes(prefix, body)))
  return encoding === 'hex' ? toHex(digest) : btoa(String.fromCharCode(...digest))
}

export const verifyEd25519: VerifyEd25519 = async (publicKey, prefix, body, signature) => {
  const cryptoKey = await crypto.subtle.importKey('raw', joinBytes(publicKey), 'Ed25519', false, ['verify'])
  return crypto.subtle.verify('Ed25519', cryptoKey, joinBytes(signature), joinBytes(prefix, body))
}

export const generateToken: GenerateToken = () => crypto.randomUUID()
