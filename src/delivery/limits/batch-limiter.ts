import { LIMITS } from '../../domain/limits.ts'
import { KIB } from '../../lib/bytes.ts'
import { type Clock, SECOND } from '../../lib/clock.ts'
import type { AttemptScheduler } from './attempt-scheduler.ts'

/** A batch of this size or less never waits. */
const MAX_SMALL_BATCH_BYTES = 32 * KIB
/** The events being committed or waiting to be sent that keep a node busy until the next commit. */
const BUSY_EVENT_COUNT = 512
/** A node with nothing to send is limited by its database, which gains from larger commits. */
const MAX_COMMITTING_EVENTS_WHEN_IDLE = 1024
/** Attempts that a busy node starts for each event that it admits. More than 1, so that its queues shrink. */
const STARTS_PER_EVENT = 2
const MAX_WAIT_MS = SECOND

type SchedulerState = Pick<AttemptScheduler, 'startCount' | 'countBacklog'>

interface WaitingBatch {
  queuedAt: number
  eventCount: number
  admit(): void
}

/**
 * Delays the parsing of large batches while the node is CPU-bound. Admitting them sooner would deliver nothing
 * sooner, and would only keep more events in memory. A slow receiver delays no batch, because its deliveries
 * do not wait for the CPU.
 */
export class BatchLimiter {
  readonly #scheduler: SchedulerState
  readonly #clock: Clock
  readonly #waitingBatches: WaitingBatch[] = []
  #committingEventCount = 0
  /** The scheduler's `startCount` at which a busy node admits the next batch. */
  #nextStartCount = 0

  constructor(scheduler: SchedulerState, clock: Clock) {
    this.#scheduler = scheduler
    this.#clock = clock
  }

  async runBatch<Result>(bodyBytes: number, publish: () => Promise<Result>): Promise<Result> {
    if (bodyBytes <= MAX_SMALL_BATCH_BYTES) return publish()
    // An estimate, because the body is not parsed yet.
    const eventCount = Math.min(Math.ceil(bodyBytes / KIB), LIMITS.batchEvents)
    await new Promise<void>((admit) => {
      this.#waitingBatches.push({ queuedAt: this.#clock.monotonic(), eventCount, admit })
      if (this.#waitingBatches.length === 1) this.#admitNextBatch()
    })
    try {
      return await publish()
    } finally {
      this.#committingEventCount -= eventCount
    }
  }

  #hasCapacity(backlogCount: number): boolean {
    if (backlogCount === 0) return this.#committingEventCount < MAX_COMMITTING_EVENTS_WHEN_IDLE
    return (
      this.#committingEventCount + backlogCount < BUSY_EVENT_COUNT ||
      this.#scheduler.startCount >= this.#nextStartCount
    )
  }

  /** Admits at most one batch per tick, so that attempts start between batches. */
  #admitNextBatch(): void {
    const [batch] = this.#waitingBatches
    if (!batch) return
    const backlogCount = this.#scheduler.countBacklog(BUSY_EVENT_COUNT)
    const canAdmit = this.#hasCapacity(backlogCount) || this.#clock.monotonic() - batch.queuedAt > MAX_WAIT_MS
    if (canAdmit) {
      this.#waitingBatches.shift()
      this.#committingEventCount += batch.eventCount
      this.#nextStartCount = this.#scheduler.startCount + STARTS_PER_EVENT * batch.eventCount
      batch.admit()
    }
    if (this.#waitingBatches.length === 0) return
    if (canAdmit || backlogCount > 0) setImmediate(() => this.#admitNextBatch())
    else setTimeout(() => this.#admitNextBatch(), 1)
  }
}
