import type { EndpointRef } from '../../domain/endpoint.ts'
import type { EventPayload } from '../../domain/event-payload.ts'
import { SECOND } from '../../lib/clock.ts'
import type { LeasedDelivery } from '../../store/index.ts'

/** The deliveries of a node that has crashed can be claimed again after this long. */
export const LEASE_MS = 20 * SECOND
export const LEASE_RENEWAL_INTERVAL_MS = 4 * SECOND

/** The operations of an endpoint's queue that lease management needs. */
export interface LeaseQueue {
  readonly endpointRef: EndpointRef
  enqueueLease(lease: ActiveLease): void
  /** Removes and returns the queued leases that were acquired before `leasedBefore`, on the monotonic clock. */
  takeQueued(leasedBefore?: number): ActiveLease[]
  /** Adds to the queue's count of leases and of payload bytes. Negative values subtract. */
  addUsage(leaseCount: number, payloadBytes: number): void
  /** Records that the database has a delivery due at `dueAt`. An earlier known time is kept. */
  setNextDueAt(dueAt: number): void
  /** Starts the attempts that can start, and schedules the rest. Call it whenever capacity may have been freed. */
  dispatchReady(): void
}

/** A delivery that this node has leased, until the result of its attempt is stored or the lease is released. */
export interface ActiveLease<Queue extends LeaseQueue = LeaseQueue> extends Omit<LeasedDelivery, 'message'> {
  eventId: string
  eventType: string
  /** Null once the attempt has ended, so that the payload is not promoted to the old generation. */
  payload: EventPayload | null
  queue: Queue
  /** When the lease was last requested, on the monotonic clock. */
  leasedAt: number
  /** Whether it was leased under exclusive ownership of its endpoint. */
  isExclusive: boolean
  /** Its result is waiting to be stored, or it is being released. */
  isEnding: boolean
}
