import { setTimeout as sleep } from 'node:timers/promises'
import { MARKER, MARKER_DIGITS } from './payload.ts'

/** Longer than the first retry delay, so that a retried delivery is not reported as lost. */
const STALL_TIMEOUT_MS = 80_000

/** Tracks the published events and the arrival of their deliveries. Duplicates count once. */
export class DeliveryTracker {
  readonly fanOut: number
  /** Deliveries that are published, or being published, and have not arrived. */
  pendingCount = 0
  deliveredCount = 0
  lastArrivalAt = 0
  #publishedAt: number[] = []
  #completedFlags = new Uint8Array(1024)
  #latencies: number[] = []

  constructor(fanOut: number) {
    this.fanOut = fanOut
  }

  /** Starts tracking `eventCount` events, and returns the sequence number of the first. */
  trackEvents(eventCount: number): number {
    const firstSequence = this.#publishedAt.length
    const now = performance.now()
    for (let index = 0; index < eventCount; index++) this.#publishedAt.push(now)
    this.pendingCount += eventCount * this.fanOut
    const requiredLength = (firstSequence + eventCount) * this.fanOut
    if (requiredLength > this.#completedFlags.length) {
      const resizedFlags = new Uint8Array(requiredLength * 2)
      resizedFlags.set(this.#completedFlags)
      this.#completedFlags = resizedFlags
    }
    return firstSequence
  }

  /** Stops tracking events that were rejected and will not be retried. */
  untrackEvents(firstSequence: number, eventCount: number): void {
    for (
      let deliveryIndex = firstSequence * this.fanOut;
      deliveryIndex < (firstSequence + eventCount) * this.fanOut;
      deliveryIndex++
    )
      this.#markCompleted(deliveryIndex)
  }

  /** `endpointIndex` is the index of the tenant's endpoint that received `body`. */
  recordArrival(body: Buffer, endpointIndex: number): void {
    const digitsOffset = body.indexOf(MARKER) + MARKER.length
    const sequenceNumber = Number(body.toString('latin1', digitsOffset, digitsOffset + MARKER_DIGITS))
    const publishedAt = this.#publishedAt[sequenceNumber]
    if (publishedAt === undefined || endpointIndex >= this.fanOut) {
      throw new Error(`Received a delivery that was never published: ${body.subarray(0, 200)}`)
    }
    if (!this.#markCompleted(sequenceNumber * this.fanOut + endpointIndex)) return
    this.deliveredCount++
    this.lastArrivalAt = performance.now()
    this.#latencies.push(this.lastArrivalAt - publishedAt)
  }

  /** Returns and clears the publish-to-arrival latencies, in milliseconds. */
  flushLatencies(): number[] {
    return this.#latencies.splice(0)
  }

  /** Resolves when every accepted event has arrived. Rejects if none arrives for STALL_TIMEOUT_MS. */
  async waitUntilDrained(): Promise<void> {
    const startedAt = performance.now()
    while (this.pendingCount > 0) {
      if (performance.now() - Math.max(startedAt, this.lastArrivalAt) > STALL_TIMEOUT_MS) {
        throw new Error(
          `${this.pendingCount} accepted deliveries never arrived (${this.deliveredCount} did).`,
        )
      }
      await sleep(10)
    }
  }

  #markCompleted(deliveryIndex: number): boolean {
    if (this.#completedFlags[deliveryIndex]) return false
    this.#completedFlags[deliveryIndex] = 1
    this.pendingCount--
    return true
  }
}
