import type { AttemptResult } from '../domain/delivery.ts'
import type { Endpoint } from '../domain/endpoint.ts'

/** A signed request, ready to send. */
export interface OutboundRequest {
  /** Alternating names and values. */
  headers: string[]
  body: Buffer
}

/** What the result of an attempt means for scheduling, whatever the protocol. */
export type ResultClass =
  | 'success'
  /** The receiver is unreachable or failing. */
  | 'retryable'
  /** The receiver is up, and rejected this request. The delivery is retried, but concurrency is not reduced. */
  | 'rejected'
  /** The receiver asked for a lower rate. */
  | 'throttled'
  /** The receiver reported that the endpoint no longer exists. */
  | 'gone'
  /** This node could not send the request. It does not count as an attempt. */
  | 'local_error'

export interface TransportResult extends AttemptResult {
  resultClass: ResultClass
  /** The delay that the receiver requested before the next attempt; 0 if none. */
  retryAfterMs: number
}

/** Sends requests over one protocol. */
export interface Transport {
  /**
   * Resolves within the endpoint's timeout. A failure to deliver is a result; a rejection is a defect.
   * `buildRequest` signs, so call it after any wait for credentials.
   */
  send(endpoint: Endpoint, buildRequest: () => OutboundRequest): Promise<TransportResult>
  /** Closes idle connections. */
  close(): void
}
