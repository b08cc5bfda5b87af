import type { Attempt } from '../../domain/delivery.ts'
import type { Endpoint, EndpointSettings } from '../../domain/endpoint.ts'
import { getRetryDelayMs, getRetrySchedule } from '../../domain/retry-policy.ts'
import type { AttemptOutcome } from '../../store/index.ts'
import type { ResultClass, TransportResult } from '../../transports/transport.ts'
import type { NodeContext } from '../context.ts'
import type { ActiveLease } from '../leases/active-lease.ts'

/** What an endpoint's queue concluded from a failed attempt. */
export interface FailureAssessment {
  /** Set if the receiver paused the endpoint. */
  pausedUntil: number | undefined
  isInFailureRun: boolean
}

export interface AttemptReport {
  startedAt: number
  result: TransportResult
  /** Null for a success. */
  failure: FailureAssessment | null
}

/** A push attempt whose result is not stored yet. */
export interface FinishedAttempt {
  lease: ActiveLease
  endpoint: Endpoint
  resultClass: ResultClass
  outcome: AttemptOutcome
}

/** Decides whether and when the delivery is retried after `attempt`. `scheduledAt` is set if it was an early retry. */
export function buildOutcome(
  { settings, clock, ids }: Pick<NodeContext, 'settings' | 'clock' | 'ids'>,
  endpoint: EndpointSettings,
  attempt: Attempt,
  retryAfterMs = 0,
  scheduledAt = 0,
): AttemptOutcome {
  if (attempt.error === null) return { attempt, retryAt: null, affectsHealth: true, notificationId: null }
  const now = clock.now()
  const schedule = getRetrySchedule(endpoint, settings.retrySchedule)
  // The delay counts from when an early retry was originally due, so the rest of the schedule keeps its times.
  const earlyByMs = Math.max(scheduledAt - now, 0)
  const delayMs = getRetryDelayMs(attempt.number, schedule, Math.random(), retryAfterMs - earlyByMs)
  return {
    attempt,
    retryAt: delayMs === null ? null : now + earlyByMs + delayMs,
    // A defect in the sender must not lead to disabling the endpoint.
    affectsHealth: endpoint.kind === 'push' && attempt.error_reason !== 'internal_error',
    notificationId: delayMs === null ? ids.generateId('ntf', now) : null,
  }
}
