import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { type Clock, SECOND } from '../lib/clock.ts'
import type { Store } from '../store/index.ts'

const LEADER_LOCK_NAME = 'leader'
const LEADER_LOCK_MS = 15 * SECOND
const RENEWAL_INTERVAL_MS = LEADER_LOCK_MS / 5

/** Elects one node through a lock that expires, so that another takes over if the leader crashes. */
export class LeaderElector {
  readonly #store: Store
  readonly #clock: Clock
  readonly #nodeId: string
  #lastElection: { isLeader: Promise<boolean>; requestedAt: number } | undefined

  constructor({ store, clock, nodeId }: { store: Store; clock: Clock; nodeId: string }) {
    this.#store = store
    this.#clock = clock
    this.#nodeId = nodeId
  }

  /** Returns a task that runs `task` only while this node is the leader. */
  restrictToLeader(task: PeriodicTask): PeriodicTask {
    if (this.#store.cluster === null) return task
    return {
      name: task.name,
      get intervalMs() {
        return task.intervalMs
      },
      run: async () => (await this.#isLeader()) && task.run(),
    }
  }

  #isLeader(): Promise<boolean> {
    const requestedAt = this.#clock.monotonic()
    if (!this.#lastElection || requestedAt - this.#lastElection.requestedAt >= RENEWAL_INTERVAL_MS) {
      const now = this.#clock.now()
      const locks = this.#store.acquireLocks([LEADER_LOCK_NAME], {
        owner: this.#nodeId,
        now,
        until: now + LEADER_LOCK_MS,
      })
      this.#lastElection = { isLeader: locks.then((acquired) => acquired.length > 0), requestedAt }
    }
    return this.#lastElection.isLeader
  }
}
