import type { CacheInvalidator } from '../cache/cache-invalidator.ts'
import type { EndpointCache } from '../cache/endpoint-cache.ts'
import type { NodeClock } from '../cluster/clock/node-clock.ts'
import type { WorkNotifier } from '../cluster/work-notifier.ts'
import type { IdGenerator } from '../domain/ids.ts'
import type { CredentialCipher } from '../lib/cipher.ts'
import type { Logger } from '../lib/logger.ts'
import type { Store } from '../store/index.ts'
import type { AttemptFailureLogger } from '../telemetry/attempt-failure-logger.ts'
import type { AttemptStatsBuffer } from '../telemetry/attempt-stats-buffer.ts'
import type { Metrics } from '../telemetry/metrics.ts'
import type { Tracing } from '../telemetry/tracing.ts'
import type { AttemptExecutor } from './executor.ts'
import type { RequestBuilder } from './request/request-builder.ts'

/** Durations are in milliseconds. */
export interface DeliverySettings {
  /** False on a node that only serves the API. */
  isDeliveryEnabled: boolean
  retrySchedule: readonly number[]
  retryOnRecovery: boolean
  timeout: number
  disableAfter: number
  retention: number
}

/** The dependencies that the components of a node share. */
export interface NodeContext {
  /** Identifies this process as the owner of locks. */
  nodeId: string
  settings: DeliverySettings
  store: Store
  clock: NodeClock
  ids: IdGenerator
  cipher: CredentialCipher
  cacheInvalidator: CacheInvalidator
  endpointCache: EndpointCache
  workNotifier: WorkNotifier
  requestBuilder: RequestBuilder
  executor: AttemptExecutor
  /** For requests that shutdown does not wait for: they time out as soon as it begins. */
  backgroundExecutor: AttemptExecutor
  log: Logger
  failureLogger: AttemptFailureLogger
  metrics: Metrics
  attemptStats: AttemptStatsBuffer
  tracing: Tracing | null
}
