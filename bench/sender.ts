/** The interface that Lacre, the baselines and the peers implement for the benchmark. */

export interface BenchEvent {
  tenant: string
  type: string
  /** JSON text with a marker that the receiver finds inside any envelope, even after re-serialising. */
  data: string
}

/**
 * A JSON POST to the sender's `url`. It is built once and sent many times with only the markers in `data`
 * changed, so it must carry no id or idempotency key of its own. Any 2xx means accepted.
 */
export interface PublishRequest {
  path: string
  headers: Record<string, string>
  body: string
}

export interface Sender {
  /** The origin of its API, plain HTTP on loopback. */
  url: string
  /** Subscribes `url` to every event of `tenant`, creating the tenant if needed. Returns the endpoint's id. */
  createEndpoint(tenant: string, url: string): Promise<string>
  buildPublishRequest(event: BenchEvent): PublishRequest
  /** Undefined if the sender has no batch API. All `events` have the same tenant. */
  buildBatchRequest?(events: BenchEvent[]): PublishRequest
  /** Restores state that degraded while the sender was idle. It is not timed. */
  prepareRound?(): Promise<void>
  /** The sender's process id, then those of its databases. Their descendants are measured too. */
  getProcessIds(): number[]
  /** Stops the processes that the benchmark started. A peer is left running. */
  stop(): Promise<void>
}

/** What `peers/<name>.ts` exports. `processIds` comes from `--pids name=1,2,3`, and may be empty. */
export interface PeerModule {
  attachPeer(url: string, processIds: number[]): Promise<Sender>
}

/** The one event type that the benchmark publishes. */
export const EVENT_TYPE = 'deal.won'
