import { type Clock, SECOND } from '../clock.ts'
import { ErrorStateLogger } from '../error-state-logger.ts'
import type { Logger } from '../logger.ts'

const MIN_DELAY_AFTER_RUN_MS = SECOND

export interface PeriodicTask {
  /** A verb phrase. A failure is logged as "Cannot <name>". */
  name: string
  intervalMs: number
  /** Resolves to true to be run again immediately. */
  run(): Promise<unknown>
  /** Stops any background work that `run` started. */
  stop?(): Promise<void>
}

/** Runs `task` now, and then at its interval. Returns a function that stops it and awaits the current run. */
export function startPeriodicTask(
  { clock, log }: { clock: Clock; log: Logger },
  task: PeriodicTask,
): () => Promise<void> {
  const errorState = new ErrorStateLogger(log, task.name)
  let isStopped = false
  let cancelTimer = (): void => {}
  let currentRun = runAndSchedule()

  async function runAndSchedule(): Promise<void> {
    const startedAt = clock.monotonic()
    try {
      while ((await task.run()) === true && !isStopped);
      errorState.recordSuccess()
    } catch (error) {
      errorState.recordFailure(error)
    }
    if (isStopped) return
    // The interval is measured from the start of the run, so that a slow run does not add to it.
    const remainingMs = task.intervalMs - (clock.monotonic() - startedAt)
    cancelTimer = clock.setTimer(
      Math.max(remainingMs, Math.min(task.intervalMs, MIN_DELAY_AFTER_RUN_MS)),
      () => {
        currentRun = runAndSchedule()
      },
    )
  }

  return async () => {
    isStopped = true
    cancelTimer()
    await Promise.all([currentRun, task.stop?.()])
  }
}
