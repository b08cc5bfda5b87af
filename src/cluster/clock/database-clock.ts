import { type Clock, SECOND } from '../../lib/clock.ts'
import type { ClusterChannel } from '../../store/index.ts'

const MIN_JUMP_MS = SECOND

/** The database's time, estimated from the local clock and a measured offset. */
export class DatabaseClock {
  readonly #localClock: Clock
  readonly #cluster: ClusterChannel
  #offsetMs = 0
  /** The database's time minus the monotonic time, at the last measurement. */
  #monotonicOriginMs: number

  constructor(localClock: Clock, cluster: ClusterChannel) {
    this.#localClock = localClock
    this.#cluster = cluster
    this.#monotonicOriginMs = this.#getLocalMonotonicOrigin()
  }

  /** Ignores a jump of the local clock, which would expire other nodes' leases and misdate ids. */
  now(): number {
    const now = this.#localClock.now() + this.#offsetMs
    const expectedTime = this.#localClock.monotonic() + this.#monotonicOriginMs
    return Math.abs(now - expectedTime) > MIN_JUMP_MS ? Math.round(expectedTime) : now
  }

  async measureOffset(): Promise<void> {
    const originBefore = this.#getLocalMonotonicOrigin()
    const offsetMs = await this.#cluster.getClockOffset()
    // The measurement is invalid if the local clock jumped during it.
    if (Math.abs(this.#getLocalMonotonicOrigin() - originBefore) > MIN_JUMP_MS) return
    this.#offsetMs = offsetMs
    this.#monotonicOriginMs = this.#getLocalMonotonicOrigin() + offsetMs
  }

  #getLocalMonotonicOrigin(): number {
    return this.#localClock.now() - this.#localClock.monotonic()
  }
}
