import type { EndpointRef } from '../../domain/endpoint.ts'

export interface EndpointPause extends EndpointRef {
  /** The URL whose receiver requested the pause. */
  url: string | null
  pausedUntil: number
  hasDueManualRetry: boolean
}

export interface RecoveryStep {
  endpointId: string
  now: number
  /** The server's retry schedule, which the endpoint may override. */
  defaultSchedule: readonly number[]
}

/** The state toward a receiver that all nodes share. `completeAttempts` creates pauses and outages. */
export interface FlowControlStore {
  listPauses(now: number): Promise<EndpointPause[]>
  /** Ends the outage of an endpoint whose test request succeeded. One earlier failure counts as an outage. */
  endOutage(endpointId: string): Promise<void>
  /** Returns the ids of up to `limit` endpoints whose outage has ended and whose next step is due. */
  listEndedOutages(now: number, limit: number): Promise<string[]>
  /** Makes one batch of waiting retries due. Returns their endpoint, or null if there were none. */
  advanceRetries(step: RecoveryStep): Promise<EndpointRef | null>
  /** Deletes expired pauses, and the pauses and outages of deleted endpoints. */
  pruneFlowControl(now: number): Promise<void>
}
