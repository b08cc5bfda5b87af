import { createHmac, hash } from 'node:crypto'

type Bytes = string | Uint8Array

const BLOCK_BYTES = 64
const DIGEST_BYTES = 32
/** Above this size, copying the body costs more than `createHmac`. */
const MAX_INNER_BYTES = 16 * 1024
const INNER_PAD = 0x36363636
const OUTER_PAD = 0x5c5c5c5c

const innerMessage = Buffer.allocUnsafeSlow(MAX_INNER_BYTES)
const outerMessage = Buffer.allocUnsafeSlow(BLOCK_BYTES + DIGEST_BYTES)
const innerKeyWords = new Int32Array(innerMessage.buffer, 0, BLOCK_BYTES / 4)
const outerKeyWords = new Int32Array(outerMessage.buffer, 0, BLOCK_BYTES / 4)

/** A UTF-16 code unit takes at most three bytes in UTF-8. */
function getMaxByteLength(value: Bytes): number {
  return typeof value === 'string' ? 3 * value.length : value.length
}

/** Returns the offset after the written bytes. */
function writeInnerMessage(value: Bytes, offset: number): number {
  if (typeof value === 'string') return offset + innerMessage.write(value, offset)
  innerMessage.set(value, offset)
  return offset + value.length
}

/**
 * HMAC-SHA256 of `prefix` followed by `body`. For a small body, creating and collecting an `Hmac` object costs as
 * much as the hashing, so this computes the two hashes of RFC 2104 directly.
 */
export function computeHmac(key: Bytes, prefix: string, body: Bytes, encoding: 'hex' | 'base64'): string {
  const maxMessageBytes = BLOCK_BYTES + getMaxByteLength(prefix) + getMaxByteLength(body)
  const fitsBuffer = Math.max(maxMessageBytes, getMaxByteLength(key)) <= MAX_INNER_BYTES
  // A short key is padded with zeros.
  innerKeyWords.fill(0)
  if (!fitsBuffer || writeInnerMessage(key, 0) > BLOCK_BYTES)
    return createHmac('sha256', key).update(prefix).update(body).digest(encoding)

  for (let index = 0; index < innerKeyWords.length; index++) {
    const keyWord = innerKeyWords[index] as number
    innerKeyWords[index] = keyWord ^ INNER_PAD
    outerKeyWords[index] = keyWord ^ OUTER_PAD
  }
  const bodyOffset = prefix === '' ? BLOCK_BYTES : writeInnerMessage(prefix, BLOCK_BYTES)
  const endOffset = writeInnerMessage(body, bodyOffset)
  outerMessage.write(hash('sha256', innerMessage.subarray(0, endOffset), 'binary'), BLOCK_BYTES, 'binary')
  return hash('sha256', outerMessage, encoding)
}
