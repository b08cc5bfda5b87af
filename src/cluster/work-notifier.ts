import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { EndpointRef } from '../domain/endpoint.ts'
import { CoalescingRunner } from '../lib/async/coalescing-runner.ts'
import type { Clock } from '../lib/clock.ts'
import type { ClusterChannel } from '../store/index.ts'

/** NOTIFY takes a database-wide lock, so broadcasts are batched and at least this far apart. */
const MIN_BROADCAST_INTERVAL_MS = 10

/** Tells the queues and long polls of every node that an endpoint has a due delivery. */
export class WorkNotifier {
  /** The event name is an endpoint id. */
  readonly #emitter = new EventEmitter().setMaxListeners(0)
  readonly #listeners: ((endpoint: EndpointRef) => void)[] = []
  readonly #broadcaster: CoalescingRunner | undefined
  readonly #endpointsToBroadcast = new Map<string, EndpointRef>()

  constructor(cluster: ClusterChannel | null, clock: Clock) {
    if (!cluster) return
    cluster.listen((endpoints) => {
      for (const endpoint of endpoints) this.#handleNotification(endpoint)
    })
    this.#broadcaster = new CoalescingRunner(clock, async () => {
      const endpoints = [...this.#endpointsToBroadcast.values()]
      this.#endpointsToBroadcast.clear()
      // A lost broadcast only delays the delivery until the next poll.
      await cluster.broadcast(endpoints).catch(() => {})
      await delay(MIN_BROADCAST_INTERVAL_MS)
    })
  }

  onAnyEndpoint(listener: (endpoint: EndpointRef) => void): void {
    this.#listeners.push(listener)
  }

  /** Returns a function that removes the listener. */
  onEndpoint(endpointId: string, listener: () => void): () => void {
    this.#emitter.on(endpointId, listener)
    return () => this.#emitter.off(endpointId, listener)
  }

  notifyEndpoint(endpoint: EndpointRef): void {
    this.#handleNotification(endpoint)
    if (!this.#broadcaster) return
    this.#endpointsToBroadcast.set(endpoint.id, endpoint)
    void this.#broadcaster.requestRun()
  }

  #handleNotification(endpoint: EndpointRef): void {
    for (const listener of this.#listeners) listener(endpoint)
    this.#emitter.emit(endpoint.id)
  }
}
