import type { NodeContext } from '../delivery/context.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'

const MAX_STEP_SIZE = 400
const MIN_STEP_SIZE = 4
const STEP_TOLERANCE_MS = 250
const MIN_INTERVAL_MS = 10
const MAX_INTERVAL_MS = 500

/** Sizes the steps of a job. The size doubles while a step takes about as long as the smallest one did. */
class StepSizer {
  size = MIN_STEP_SIZE
  /** The middle delivery of the last step. The next step waits for its first attempt. */
  waitForDeliveryId: string | null = null
  lastStepAt: number
  #lastSize = MIN_STEP_SIZE
  #baselineMs = 0

  constructor(now: number) {
    this.lastStepAt = now
  }

  recordStep(queuedIds: string[], now: number): void {
    const elapsedMs = now - this.lastStepAt
    const size = this.size
    // If the step waited for no delivery, its duration does not measure the receiver.
    if (this.waitForDeliveryId !== null) {
      if (this.#lastSize <= MIN_STEP_SIZE) this.#baselineMs = elapsedMs
      const isWithinBaseline = elapsedMs < this.#baselineMs * 1.5 + STEP_TOLERANCE_MS
      this.size = isWithinBaseline
        ? Math.min(size * 2, MAX_STEP_SIZE)
        : Math.max(Math.floor(size / 4), MIN_STEP_SIZE)
    }
    this.#lastSize = size
    this.waitForDeliveryId = queuedIds[Math.floor(queuedIds.length / 2)] ?? null
    this.lastStepAt = now
  }
}

/**
 * Queues the deliveries of recover and replay jobs in steps, at the rate at which each endpoint receives them,
 * so that a new event never waits behind a large backlog.
 */
export function createAdvanceJobsTask({ store, clock, ids, workNotifier }: NodeContext): PeriodicTask {
  let sizers = new Map<string, StepSizer>()
  const task: PeriodicTask = {
    name: 'advance recover and replay jobs',
    intervalMs: MAX_INTERVAL_MS,
    async run() {
      const jobs = await store.listRunningJobs()
      sizers = new Map(jobs.map(({ id }) => [id, sizers.get(id) ?? new StepSizer(clock.monotonic())]))
      let hasAdvanced = false
      for (const job of jobs) {
        const sizer = sizers.get(job.id) as StepSizer
        const now = clock.now()
        const deliveryIds = Array.from({ length: MAX_STEP_SIZE }, () => ids.generateId('dlv', now))
        const { size, waitForDeliveryId } = sizer
        const queuedIds = await store.advanceJob(job, { deliveryIds, size, waitForDeliveryId, now })
        if (queuedIds === null) continue
        if (queuedIds.length > 0) workNotifier.notifyEndpoint({ id: job.endpoint_id, tenant: job.tenant })
        sizer.recordStep(queuedIds, clock.monotonic())
        hasAdvanced = true
      }
      // The interval grows with the time since any job last advanced.
      const idleMs = clock.monotonic() - Math.max(...[...sizers.values()].map(({ lastStepAt }) => lastStepAt))
      task.intervalMs = Math.min(Math.max(idleMs / 4, MIN_INTERVAL_MS), MAX_INTERVAL_MS)
      return hasAdvanced
    },
  }
  return task
}
