import type { EndpointRef } from '../../domain/endpoint.ts'
import type { EventMessage } from '../../domain/event.ts'
import type { LeaseTerm } from './coordination.ts'

/** Identifies one lease of a delivery. `lease_version` is the fencing token. */
export interface LeaseToken {
  id: string
  lease_version: number
}

export interface ClaimRequest {
  endpointId: string
  /** The maximum number of deliveries. */
  limit: number
  /** The maximum total payload size. The first delivery is claimed even if it is larger. */
  bytes: number
  /** Claim nothing unless this node holds, or can acquire, the endpoint's lock. */
  requiresOwnership: boolean
  /** Claim only the head of the endpoint's queue. */
  ordered: boolean
  /** Claim only the deliveries that were retried manually. The claim's `nextDueAt` then covers only those. */
  isPaused?: boolean
}

export interface ClaimTerm extends LeaseTerm {
  /** Marks the deliveries as pulled. They cannot be claimed again until they are completed or released. */
  pull?: true
}

export interface LeasedDelivery extends LeaseToken {
  attemptCount: number
  size: number
  message: EventMessage
  /** Set on an early retry: when it was originally due. */
  scheduledAt?: number | undefined
  isManualRetry?: true | undefined
}

export interface Claim {
  endpointId: string
  deliveries: LeasedDelivery[]
  /** When the next delivery is due; null if there is none, or another node holds the endpoint's lock. */
  nextDueAt: number | null
}

export interface Backlog extends EndpointRef {
  /** The due time of the endpoint's earliest pending delivery. */
  due_at: number
}

/** A lease reserves a pending delivery for one node until its `due_at`. After that, any node may claim it. */
export interface LeaseStore {
  /** Returns the endpoints that have a delivery due by `dueBy`, including deliveries whose lease has expired. */
  listBacklogsDueBy(dueBy: number): Promise<Backlog[]>
  /** Leases due deliveries, earliest first. Returns one claim for each request, in the same order. */
  claimDeliveries(requests: ClaimRequest[], term: ClaimTerm): Promise<Claim[]>
  /** Returns the ids of the deliveries whose lease was extended. */
  renewLeases(tokens: LeaseToken[], until: number): Promise<string[]>
  /** Releases leases whose attempts never started, and makes their deliveries due at `dueAt`. */
  releaseLeases(tokens: LeaseToken[], dueAt: number): Promise<void>
  /**
   * Releases all locks, and all leases except pulls. Only for the start of a node that has exclusive use of the
   * database, where any lease is left over from a crash.
   */
  releaseAllLeases(now: number): Promise<void>
}
