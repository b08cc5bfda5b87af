/** A higher limit would only spread the same work over more connections. */
const MAX_STARTS_PER_TICK = 24

interface SchedulableQueue {
  readonly queuedCount: number
  dispatchReady(): void
}

/**
 * Limits the attempts that start in one event loop tick, and shares them among the queues round-robin. Without it,
 * a CPU-bound node would mistake its own delay for a receiver's latency, and open thousands of connections.
 */
export class AttemptScheduler {
  /** The attempts that have started since the node did. */
  startCount = 0
  readonly #waitingQueues = new Set<SchedulableQueue>()
  #freeSlots = MAX_STARTS_PER_TICK
  /** The slots left for the queue that is being dispatched. Null outside `#runTick`. */
  #queueQuota: number | null = null
  #isTickScheduled = false

  /** Whether `queue` may start an attempt now. If not, it is dispatched in a later tick. */
  acquireSlot(queue: SchedulableQueue): boolean {
    this.#scheduleTick()
    const canStart =
      this.#freeSlots > 0 &&
      (this.#queueQuota === null ? this.#waitingQueues.size === 0 : this.#queueQuota-- > 0)
    if (canStart) {
      this.#freeSlots--
      this.startCount++
    } else this.#waitingQueues.add(queue)
    return canStart
  }

  /** Counts the deliveries that wait for a slot, and so for the CPU. Stops counting at about `maxCount`. */
  countBacklog(maxCount: number): number {
    let backlogCount = 0
    for (const { queuedCount } of this.#waitingQueues) {
      backlogCount += queuedCount
      if (backlogCount >= maxCount) break
    }
    return backlogCount
  }

  #scheduleTick(): void {
    if (this.#isTickScheduled) return
    this.#isTickScheduled = true
    setImmediate(() => this.#runTick())
  }

  #runTick(): void {
    this.#isTickScheduled = false
    this.#freeSlots = MAX_STARTS_PER_TICK
    // A queue that exceeds its quota is added again at the end of the set, which this loop then revisits.
    for (const queue of this.#waitingQueues) {
      if (this.#freeSlots === 0) break
      this.#queueQuota = Math.ceil(this.#freeSlots / this.#waitingQueues.size)
      this.#waitingQueues.delete(queue)
      queue.dispatchReady()
    }
    this.#queueQuota = null
  }
}
