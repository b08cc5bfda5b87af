import type { Bytes } from '../bytes.ts'

/** HMAC-SHA256 of `prefix` followed by `body`. */
export type ComputeHmac = (
  key: Bytes,
  prefix: string,
  body: Bytes,
  encoding: 'hex' | 'base64',
) => string | Promise<string>

export type VerifyEd25519 = (
  publicKey: Uint8Array,
  prefix: string,
  body: Bytes,
  signature: Uint8Array,
) => boolean | Promise<boolean>

export type GenerateToken = () => string
