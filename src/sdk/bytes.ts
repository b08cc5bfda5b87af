/** A request body exactly as it was received. */
export type RawBody = string | Uint8Array | ArrayBuffer

export type Bytes = string | Uint8Array

const encoder = new TextEncoder()
// `ignoreBOM` preserves a BOM, so that bytes and text produce the same result.
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

export function toBytes(value: Bytes): Uint8Array {
  return typeof value === 'string' ? encoder.encode(value) : value
}

/** Throws on bytes that are not UTF-8. */
export function toText(value: Bytes): string {
  return typeof value === 'string' ? value : decoder.decode(value)
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const result = new Uint8Array(parts.reduce((totalLength, part) => totalLength + part.length, 0))
  let offset = 0
  for (const part of parts) {
    result.set(part, offset)
    offset += part.length
  }
  return result
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')
}

/** Returns undefined if `text` is not base64. */
export function decodeBase64(text: string): Uint8Array | undefined {
  try {
    const binary = atob(text)
    const bytes = new Uint8Array(binary.length)
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index)
    return bytes
  } catch {
    return undefined
  }
}

/** The running time does not depend on the index at which `expected` and `actual` differ. */
export function isEqualInConstantTime(expected: string, actual: string): boolean {
  let difference = expected.length ^ actual.length
  for (let index = 0; index < expected.length; index++)
    difference |= expected.charCodeAt(index) ^ actual.charCodeAt(index)
  return difference === 0
}
