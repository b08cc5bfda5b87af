import { KIB, MIB } from '../lib/bytes.ts'
import { countWhile } from '../lib/collections.ts'

export const LIMITS = {
  dataDepth: 128,
  batchEvents: 1000,
  deliveriesPerRequest: 100_000,
  batchBytes: 16 * MIB,
  /** The body of any request other than a publish. */
  requestBytes: 256 * KIB,
  typeLength: 200,
  tenantLength: 255,
  idempotencyKeyLength: 255,
  urlLength: 2048,
  customHeaders: 20,
  secrets: 5,
  overlapSeconds: 7 * 24 * 3600,
  responseBytes: 4 * KIB,
  /** The total size of the payloads in one page of events or one pull. A single payload may exceed it. */
  pageBytes: 4 * MIB,
} as const

/** The leading items whose total `size` is at most `maxBytes`. Always includes the first item. */
export function takeWithinBytes<Item extends { size: number }>(items: Item[], maxBytes: number): Item[] {
  let totalBytes = 0
  const itemCount = countWhile(items, ({ size }) => {
    totalBytes += size
    return totalBytes <= maxBytes
  })
  return items.slice(0, Math.max(itemCount, 1))
}
