import type { IdGenerator } from '../../domain/ids.ts'
import type { PeriodicTask } from '../../lib/async/periodic-task.ts'
import { type Clock, SECOND } from '../../lib/clock.ts'
import type { Logger } from '../../lib/logger.ts'
import type { Store } from '../../store/index.ts'
import { createBackwardJumpTask } from './backward-jump-task.ts'
import { DatabaseClock } from './database-clock.ts'
import { ForwardJumpGuard } from './forward-jump-guard.ts'

interface ClockDependencies {
  store: Store
  ids: IdGenerator
  log: Logger
}

/**
 * The time of a node, and the only entry to this directory, which has all handling of clock skew and clock jumps.
 * On PostgreSQL, `now()` is the database's time, so that a lease expires at the same moment on every node.
 */
export class NodeClock implements Clock {
  readonly #localClock: Clock
  readonly #dependencies: ClockDependencies
  readonly #databaseClock: DatabaseClock | null
  readonly #forwardJumpGuard: ForwardJumpGuard

  /** Reads the database's clock first, so that its offset is not mistaken for a jump. */
  static async create(localClock: Clock, dependencies: ClockDependencies): Promise<NodeClock> {
    const { cluster } = dependencies.store
    const databaseClock = cluster && new DatabaseClock(localClock, cluster)
    await databaseClock?.measureOffset()
    return new NodeClock(localClock, databaseClock, dependencies)
  }

  private constructor(
    localClock: Clock,
    databaseClock: DatabaseClock | null,
    dependencies: ClockDependencies,
  ) {
    this.#localClock = localClock
    this.#databaseClock = databaseClock
    this.#dependencies = dependencies
    this.#forwardJumpGuard = new ForwardJumpGuard(this, dependencies.log, dependencies.ids)
  }

  now(): number {
    return (this.#databaseClock ?? this.#localClock).now()
  }

  monotonic(): number {
    return this.#localClock.monotonic()
  }

  setTimer(delayMs: number, callback: () => void): () => void {
    return this.#localClock.setTimer(delayMs, callback)
  }

  /** The time for irreversible decisions: pruning and disabling. It ignores a forward jump for a day. */
  getTrustedTime(): number {
    return this.#forwardJumpGuard.getTrustedTime()
  }

  /** Returns the task in which every node detects forward jumps and measures the database's clock offset. */
  createSyncTask(): PeriodicTask {
    return {
      name: 'synchronize the clock',
      intervalMs: SECOND,
      run: async () => {
        this.getTrustedTime()
        await this.#databaseClock?.measureOffset()
      },
    }
  }

  /** Returns the leader's task that shifts due times after a backward jump, after which no lease lasts longer than `maxLeaseMs`. */
  createBackwardJumpTask(maxLeaseMs: number): PeriodicTask {
    return createBackwardJumpTask({ ...this.#dependencies, clock: this }, maxLeaseMs)
  }
}
