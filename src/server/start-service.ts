import { setMaxListeners } from 'node:events'
import { CacheInvalidator } from '../cache/cache-invalidator.ts'
import { EndpointCache } from '../cache/endpoint-cache.ts'
import { NodeClock } from '../cluster/clock/node-clock.ts'
import { WorkNotifier } from '../cluster/work-notifier.ts'
import { Dispatcher } from '../delivery/dispatcher.ts'
import { AttemptExecutor } from '../delivery/executor.ts'
import { RequestBuilder } from '../delivery/request/request-builder.ts'
import { IdGenerator } from '../domain/ids.ts'
import { type Clock, systemClock } from '../lib/clock.ts'
import { getCauseMessage, StartError } from '../lib/errors.ts'
import type { Logger } from '../lib/logger.ts'
import { VERSION } from '../lib/version.ts'
import { Publisher } from '../publish/publisher.ts'
import { Authenticator } from '../service/authenticator.ts'
import type { Service } from '../service/service.ts'
import type { Settings } from '../settings/table.ts'
import type { Store } from '../store/index.ts'
import { AttemptFailureLogger } from '../telemetry/attempt-failure-logger.ts'
import { AttemptStatsBuffer } from '../telemetry/attempt-stats-buffer.ts'
import { Metrics } from '../telemetry/metrics.ts'
import { createTracing } from '../telemetry/tracing.ts'
import { HttpTransport } from '../transports/http/http-transport.ts'
import { AddressGuard } from '../transports/network/address-guard.ts'
import { AddressPolicy } from '../transports/network/address-policy.ts'
import { createSystemResolver, type Resolver } from '../transports/network/resolver.ts'
import { createAbortableClock } from './abortable-clock.ts'
import { createLogger } from './create-logger.ts'
import { openStore } from './open-store.ts'
import { startPeriodicTasks } from './periodic-tasks.ts'

/** The dependencies that a host program or a test may inject. */
export interface Dependencies {
  clock?: Clock | undefined
  resolver?: Resolver | undefined
  log?: Logger | undefined
}

interface RunningService {
  service: Service
  /** Rejects further publishes, and finishes and records the attempts in flight. The store stays open. */
  stop(): Promise<void>
}

/** Runs the first queries of a node. If one fails, closes the store and throws a `StartError`. */
async function initializeFromStore(
  store: Store,
  { maxDataSize }: Settings,
  { localClock, ids, log }: { localClock: Clock; ids: IdGenerator; log: Logger },
): Promise<{ clock: NodeClock; cacheInvalidator: CacheInvalidator }> {
  try {
    const clock = await NodeClock.create(localClock, { store, ids, log })
    const cacheInvalidator = new CacheInvalidator(store, clock)
    await cacheInvalidator.syncChanges()
    // On a single node, every lease at startup was left by a crash.
    if (store.cluster === null) await store.releaseAllLeases(clock.now())
    if (store.capabilities.outbox) await store.saveMaxDataSize(maxDataSize)
    return { clock, cacheInvalidator }
  } catch (error) {
    await store.close()
    throw new StartError(`Cannot use the database: ${getCauseMessage(error)}`)
  }
}

/** Opens the store, creates the components of a node, and starts delivering. */
export async function startService(settings: Settings, dependencies: Dependencies): Promise<RunningService> {
  const { clock: localClock = systemClock, resolver = createSystemResolver() } = dependencies
  const log = dependencies.log ?? (await createLogger(settings.logLevel))
  const ids = new IdGenerator()
  const { store, cipher } = await openStore(settings, { holdsServerLock: true })
  const { clock, cacheInvalidator } = await initializeFromStore(store, settings, { localClock, ids, log })

  const guard = new AddressGuard(
    new AddressPolicy(settings.allowNetwork, settings.allowHttp),
    resolver,
    localClock,
  )
  const transport = new HttpTransport(settings, guard, localClock)
  const shutdown = new AbortController()
  setMaxListeners(0, shutdown.signal)
  const backgroundTransport = new HttpTransport(
    settings,
    guard,
    createAbortableClock(localClock, shutdown.signal),
  )
  // Signatures carry the local time, not the database's.
  const requestBuilder = new RequestBuilder({ ...settings, version: VERSION }, localClock)
  const metrics = new Metrics()
  const context = {
    nodeId: ids.generateId('node', clock.now()),
    settings: { ...settings, isDeliveryEnabled: settings.role !== 'api' },
    store,
    clock,
    ids,
    cipher,
    cacheInvalidator,
    endpointCache: new EndpointCache(store, cipher, cacheInvalidator),
    workNotifier: new WorkNotifier(store.cluster, clock),
    requestBuilder,
    executor: new AttemptExecutor({ requestBuilder, transport, clock, log }),
    backgroundExecutor: new AttemptExecutor({ requestBuilder, transport: backgroundTransport, clock, log }),
    log,
    failureLogger: new AttemptFailureLogger(log),
    metrics,
    attemptStats: new AttemptStatsBuffer(store, metrics),
    tracing: createTracing(store, VERSION),
  }
  const dispatcher = new Dispatcher(context)
  const publisher = new Publisher(context, dispatcher)
  const authenticator = new Authenticator(context)
  if (settings.apiKey !== null) authenticator.addBuiltInKey(settings.apiKey, 'LACRE_API_KEY')
  const service: Service = {
    ...context,
    version: VERSION,
    publisher,
    dispatcher,
    guard,
    authenticator,
    activeTestCounts: new Map(),
    shutdownSignal: shutdown.signal,
  }

  const stopPeriodicTasks = startPeriodicTasks(service)
  return {
    service,
    async stop() {
      shutdown.abort()
      await stopPeriodicTasks(dispatcher.stop(publisher.close()))
      await Promise.allSettled([
        context.attemptStats.flushCounts(),
        context.tracing?.flushAll(),
        store.releaseLocks(context.nodeId),
      ])
      transport.close()
      backgroundTransport.close()
    },
  }
}
