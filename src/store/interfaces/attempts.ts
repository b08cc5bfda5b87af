import type { DeliveryIdentity, Outcome } from '../../domain/delivery.ts'
import type { FastPathOutcomes } from '../engine.ts'
import type { FailingEndpointRow } from '../schema/tables.ts'

export interface AttemptOutcome extends Outcome {
  /** False for a failure that must not mark the endpoint as failing. */
  affectsHealth: boolean
  /**
   * Set on a delivery's last failure. It becomes the id of the `endpoint.failing` notification, unless one was
   * created since the endpoint began to fail.
   */
  notificationId: string | null
  /** Set on a failure by which the receiver paused its endpoint. */
  pause?: { url: string | null; until: number }
  /** Set on a failure that may show an outage. */
  outageEvidence?: { isInFailureRun: boolean; isEarlyRetry: boolean }
  /** Enables the fast path, which stores a success without reading the delivery. */
  delivery?: DeliveryIdentity
}

export interface AttemptStore {
  /**
   * Stores attempts and updates their deliveries and the health of their endpoints. Returns the endpoints that
   * these outcomes mark as failing. It is idempotent but not atomic: after an error, repeat the whole call.
   *
   * A failure takes the fast path only with `leaseUntil`. Its delivery then stays leased until that time if the
   * call is interrupted.
   */
  completeAttempts(outcomes: AttemptOutcome[], leaseUntil?: number): Promise<FailingEndpointRow[]>
}

/** The two transactions that implement `completeAttempts`. They are not part of `Store`. */
export interface AttemptQueries {
  /** Returns the ids of the successes that were not stored because their lease is not the delivery's current one. */
  completeOnFastPath(outcomes: FastPathOutcomes): Promise<string[]>
  /** Locks the deliveries and applies the state machine. Idempotent. Returns the endpoints marked as failing. */
  applyOutcomes(outcomes: AttemptOutcome[]): Promise<FailingEndpointRow[]>
}
