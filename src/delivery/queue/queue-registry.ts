import { type Endpoint, type EndpointRef, requiresExclusiveOwner } from '../../domain/endpoint.ts'
import { EventPayload } from '../../domain/event-payload.ts'
import { MINUTE } from '../../lib/clock.ts'
import type { EndpointPause, NewDelivery, NewEvent } from '../../store/index.ts'
import type { LeaseManager } from '../leases/lease-manager.ts'
import { EndpointQueue, type QueueHost } from './endpoint-queue.ts'

/** An idle queue is kept for this long, to keep its concurrency limit and latency estimates. */
const IDLE_QUEUE_TTL_MS = MINUTE

/** Events that are about to be committed. */
export interface PlannedEvents {
  events: NewEvent[]
  /** The endpoint of each delivery of each event, in order. */
  endpoints: Endpoint[]
}

interface Reservation {
  /** Call when the commit has succeeded. */
  startDeliveries(): void
  cancel(): void
}

function forEachDelivery(
  { events, endpoints }: PlannedEvents,
  visitDelivery: (delivery: NewDelivery, event: NewEvent, endpoint: Endpoint) => void,
): void {
  let index = 0
  for (const event of events) {
    for (const delivery of event.deliveries) visitDelivery(delivery, event, endpoints[index++] as Endpoint)
  }
}

/** The queues of this node: one for each recently active endpoint. */
export class QueueRegistry {
  readonly #host: QueueHost
  readonly #leases: LeaseManager<EndpointQueue>
  readonly #queuesByEndpoint = new Map<string, EndpointQueue>()

  constructor(host: QueueHost, leases: LeaseManager<EndpointQueue>) {
    this.#host = host
    this.#leases = leases
  }

  listQueues(): EndpointQueue[] {
    return [...this.#queuesByEndpoint.values()]
  }

  /** The database has a delivery for `endpoint` that is due at `dueAt`. */
  wakeEndpoint(endpoint: EndpointRef, dueAt: number): void {
    if (!this.#host.context.settings.isDeliveryEnabled) return
    const queue = this.#getOrCreateQueue(endpoint)
    queue.setNextDueAt(dueAt)
    queue.dispatchReady()
  }

  /** A node has stored a due delivery for `endpoint`, which may be a manual retry. */
  handleNotification(endpoint: EndpointRef): void {
    this.#queuesByEndpoint.get(endpoint.id)?.expectManualRetry()
    this.wakeEndpoint(endpoint, this.#host.context.clock.now())
  }

  /** Applies a stored pause, which may come from another node or from before a restart. */
  applyPause(pause: EndpointPause): void {
    const queue = this.#getOrCreateQueue(pause)
    queue.throttle.applyStoredPause(pause)
    if (pause.hasDueManualRetry) queue.expectManualRetry()
    queue.dispatchReady()
  }

  /** Sets `leased` on the deliveries that can start soon. The commit leases them, so they need no claim. */
  reserveDeliveries(plan: PlannedEvents, now: number, leasedAt: number): Reservation {
    const { settings: nodeSettings, workNotifier } = this.#host.context
    const canDeliver = nodeSettings.isDeliveryEnabled && !this.#host.isStopping
    const canLeaseAtInsert = ({ settings }: Endpoint): boolean =>
      canDeliver && settings.kind === 'push' && !requiresExclusiveOwner(settings)
    forEachDelivery(plan, (delivery, { size }, endpoint) => {
      delivery.leased =
        canLeaseAtInsert(endpoint) &&
        this.#getOrCreateQueue(endpoint).reserveCapacity(endpoint.settings, size, now, leasedAt)
    })

    const startDeliveries = (): void => {
      const queues = new Set<EndpointQueue>()
      const endpointsToNotify = new Set<Endpoint>()
      let currentEvent: { event: NewEvent; payload: EventPayload } | undefined
      forEachDelivery(plan, ({ id, leased }, event, endpoint) => {
        if (!canLeaseAtInsert(endpoint)) return void endpointsToNotify.add(endpoint)
        const queue = this.#getOrCreateQueue(endpoint)
        queues.add(queue)
        if (!leased) return queue.setNextDueAt(now)
        if (currentEvent?.event !== event) currentEvent = { event, payload: new EventPayload(event) }
        this.#leases.addLease({
          id,
          lease_version: 1,
          attemptCount: 0,
          size: event.size,
          eventId: event.id,
          eventType: event.type,
          payload: currentEvent.payload,
          queue,
          leasedAt,
          isExclusive: false,
          isEnding: false,
        })
      })
      for (const queue of queues) queue.dispatchReady()
      for (const endpoint of endpointsToNotify) workNotifier.notifyEndpoint(endpoint)
    }
    const cancel = (): void =>
      forEachDelivery(plan, ({ leased }, { size }, endpoint) => {
        if (leased) this.#getOrCreateQueue(endpoint).addUsage(-1, -size)
      })
    return { startDeliveries, cancel }
  }

  removeIdleQueues(): void {
    const activeSince = this.#host.context.clock.monotonic() - IDLE_QUEUE_TTL_MS
    for (const [endpointId, queue] of this.#queuesByEndpoint) {
      if (queue.leaseCount > 0 || queue.nextDueAt !== null || queue.lastActivityAt > activeSince) continue
      if (queue.throttle.getPauseMs(activeSince) > 0) continue
      queue.cancelTimer()
      this.#queuesByEndpoint.delete(endpointId)
    }
    this.#host.memoryLimiter.retainTenants(
      new Set(this.listQueues().map(({ endpointRef }) => endpointRef.tenant)),
    )
  }

  #getOrCreateQueue(endpoint: EndpointRef): EndpointQueue {
    let queue = this.#queuesByEndpoint.get(endpoint.id)
    if (!queue) {
      queue = new EndpointQueue(endpoint, this.#host)
      this.#queuesByEndpoint.set(endpoint.id, queue)
    }
    return queue
  }
}
