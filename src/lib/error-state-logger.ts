import { getCauseMessage } from './errors.ts'
import type { Logger } from './logger.ts'

/** Logs an operation's first failure and its recovery, but not the failures in between. */
export class ErrorStateLogger {
  isFailing = false
  readonly #log: Logger
  readonly #operation: string
  #failedAt = Number.NEGATIVE_INFINITY

  /** `operation` is a verb phrase, such as "claim deliveries". */
  constructor(log: Logger, operation: string) {
    this.#log = log
    this.#operation = operation
  }

  recordFailure(error: unknown): void {
    if (!this.isFailing) {
      // A `Problem` is an expected failure. Any other error is a defect, which needs its stack.
      const stack = error instanceof Error && error.name !== 'Problem' && { stack: error.stack }
      this.#log.error({ reason: getCauseMessage(error), ...stack }, `Cannot ${this.#operation}`)
    }
    this.isFailing = true
    this.#failedAt = performance.now()
  }

  recordSuccess(): void {
    if (this.isFailing) this.#log.info({}, `Able to ${this.#operation} again`)
    this.isFailing = false
  }

  /** Whether the last call failed, less than `durationMs` ago. */
  hasFailedWithin(durationMs: number): boolean {
    return this.isFailing && performance.now() - this.#failedAt < durationMs
  }
}
