const TEXT_TYPE_OID = 25
const HEADER_BYTES = 20

/** Encodes a `text[]` in PostgreSQL's binary format, which needs no escaping or parsing. */
export function encodeTextArray(values: readonly (string | Uint8Array | null)[]): Buffer {
  let maxBytes = HEADER_BYTES
  // A UTF-16 code unit takes at most three bytes in UTF-8.
  for (const value of values)
    maxBytes += 4 + (typeof value === 'string' ? 3 * value.length : (value?.length ?? 0))
  const bytes = Buffer.allocUnsafe(maxBytes)
  // The header: dimension count, has-nulls flag, element type, length and lower bound.
  for (const [index, headerValue] of [1, 1, TEXT_TYPE_OID, values.length, 1].entries())
    bytes.writeInt32BE(headerValue, 4 * index)

  let offset = HEADER_BYTES
  for (const value of values) {
    if (value instanceof Uint8Array) bytes.set(value, offset + 4)
    const length = typeof value === 'string' ? bytes.write(value, offset + 4) : (value?.length ?? -1)
    offset = bytes.writeInt32BE(length, offset) + Math.max(length, 0)
  }
  return bytes.subarray(0, offset)
}

export function encodeScalarArray(values: readonly (number | boolean | null)[]): string {
  return `{${JSON.stringify(values).slice(1, -1)}}`
}
