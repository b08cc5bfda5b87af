/** The implementation of `#crypto` for Node, where node:crypto is many times faster than Web Crypto. */
import { createPublicKey, randomUUID, verify } from 'node:crypto'
import type { GenerateToken, VerifyEd25519 } from './types.ts'

export { computeHmac } from '../../signing/hmac.ts'

export const verifyEd25519: VerifyEd25519 = (publicKey, prefix, body, signature) => {
  const x = Buffer.from(publicKey).toString('base64url')
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } })
  return verify(null, Buffer.concat([Buffer.from(prefix), Buffer.from(body)]), key, signature)
}

export const generateToken: GenerateToken = () => randomUUID()
