import type { Clock } from '../clock.ts'

/**
 * Runs a function on request, one run at a time. Requests made during a run are coalesced into the next run,
 * which starts as soon as the current one ends. The function must not reject.
 */
export class CoalescingRunner {
  readonly #runOnce: () => Promise<void>
  readonly #clock: Clock
  #isRequested = false
  #currentRun: Promise<void> | undefined
  #startedAt = 0

  constructor(clock: Clock, runOnce: () => Promise<void>) {
    this.#clock = clock
    this.#runOnce = runOnce
  }

  /** Resolves when no run is in progress or requested. */
  requestRun(): Promise<void> {
    this.#isRequested = true
    this.#currentRun ??= this.#runWhileRequested()
    return this.#currentRun
  }

  /** The duration of the current run so far; 0 if idle. */
  getRunDurationMs(): number {
    return this.#currentRun ? this.#clock.monotonic() - this.#startedAt : 0
  }

  async #runWhileRequested(): Promise<void> {
    this.#startedAt = this.#clock.monotonic()
    // Coalesces the other requests of this event loop iteration.
    await new Promise(setImmediate)
    while (this.#isRequested) {
      this.#isRequested = false
      this.#startedAt = this.#clock.monotonic()
      await this.#runOnce()
    }
    this.#currentRun = undefined
  }
}
