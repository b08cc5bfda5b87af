import type { AttemptErrorFields } from './attempt-errors.ts'

export const DELIVERY_STATUSES = ['pending', 'succeeded', 'failed'] as const
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number]

export interface DeliveryState {
  status: DeliveryStatus
  /** The number of attempts since it was created or last retried manually. */
  attempt_count: number
  /**
   * A fencing token, incremented by each lease and manual retry. An outcome with an older version is stale.
   */
  lease_version: number
  leased: 0 | 1
  /**
   * While pending: the time from which it can be claimed. If it is leased, that is the expiry of the lease.
   */
  due_at: number | null
}

/** The immutable fields of a delivery. */
export interface DeliveryIdentity {
  id: string
  tenant: string
  endpoint_id: string
  event_id: string
  event_type: string
  /** The size of its event's `data`, in bytes. */
  size: number
}

export type DeliveryRecord = DeliveryIdentity & DeliveryState

export interface AttemptResult extends AttemptErrorFields {
  duration_ms: number
  status_code: number | null
  response_body: string | null
}

export interface Attempt extends AttemptResult {
  delivery_id: string
  lease_version: number
  number: number
  started_at: number
}

export interface Outcome {
  attempt: Attempt
  /** The time of the next attempt after a failure; null if the retry schedule is exhausted. */
  retryAt: number | null
}

// The state machine. The store applies these transitions under a row lock; docs/delivery.md has the diagram.

function createFinalState(
  status: 'succeeded' | 'failed',
): Omit<DeliveryState, 'attempt_count' | 'lease_version'> {
  return { status, leased: 0, due_at: null }
}

/** Whether `attempt` belongs to the delivery's current lease. */
export function isCurrentAttempt(state: DeliveryState, attempt: Attempt): boolean {
  return state.leased === 1 && state.lease_version === attempt.lease_version
}

/**
 * A success is applied even if its lease is stale. A failure changes the status only if its lease is current.
 */
export function applyOutcome<State extends DeliveryState>(
  state: State,
  { attempt, retryAt }: Outcome,
): State {
  const countedState =
    state.lease_version === attempt.lease_version ? { ...state, attempt_count: attempt.number } : state
  if (attempt.error === null) {
    const lease_version = Math.max(state.lease_version, attempt.lease_version)
    return {
      ...countedState,
      ...createFinalState('succeeded'),
      lease_version,
      attempt_count: countedState.attempt_count || 1,
    }
  }
  if (!isCurrentAttempt(state, attempt)) return countedState
  return retryAt === null
    ? { ...countedState, ...createFinalState('failed') }
    : { ...countedState, leased: 0, due_at: retryAt }
}

export type RetryConflict = 'already_succeeded' | 'attempt_in_progress'

export function getRetryConflict(state: DeliveryState, now: number): RetryConflict | null {
  if (state.status === 'succeeded') return 'already_succeeded'
  return state.leased === 1 && (state.due_at ?? 0) > now ? 'attempt_in_progress' : null
}

/** Restarts the retry schedule, with the first attempt due at `dueAt`. */
export function applyManualRetry<State extends DeliveryState>(state: State, dueAt: number): State {
  return {
    ...state,
    status: 'pending',
    attempt_count: 0,
    lease_version: state.lease_version + 1,
    leased: 0,
    due_at: dueAt,
  }
}

/** The transition for a delivery whose endpoint was disabled or deleted. */
export function applyFailPending<State extends DeliveryState>(state: State): State {
  return state.status === 'pending' ? { ...state, ...createFinalState('failed') } : state
}
