import { type Bytes, concatBytes, type RawBody, toBytes } from '../bytes.ts'
import { normalizeBody } from '../verify/arguments.ts'

export type BodySource = RawBody | AsyncIterable<Bytes>

/** Returns the complete body, or undefined as soon as it exceeds `maxBytes`. */
export async function readBody(source: BodySource, maxBytes: number): Promise<Uint8Array | undefined> {
  const isStream = typeof source === 'object' && source !== null && Symbol.asyncIterator in source
  const chunks: Uint8Array[] = []
  let totalBytes = 0
  for await (const chunk of isStream ? source : [normalizeBody(source)]) {
    const bytes = toBytes(chunk)
    totalBytes += bytes.length
    if (totalBytes > maxBytes) return undefined
    chunks.push(bytes)
  }
  return chunks.length === 1 ? chunks[0] : concatBytes(chunks)
}
