import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { MINUTE, SECOND } from '../lib/clock.ts'
import type { NodeContext } from './context.ts'

const MAX_ENDPOINTS_PER_RUN = 100

/** Makes the waiting retries of endpoints whose outage has ended due, one batch for each endpoint at a time. */
export function createEarlyRetryTask({ store, clock, settings, workNotifier }: NodeContext): PeriodicTask {
  return {
    name: 'send retries after an outage',
    intervalMs: SECOND / 2,
    async run() {
      const endpointIds = await store.listEndedOutages(clock.now(), MAX_ENDPOINTS_PER_RUN)
      for (const endpointId of endpointIds) {
        const step = { endpointId, now: clock.now(), defaultSchedule: settings.retrySchedule }
        const endpoint = await store.advanceRetries(step)
        if (endpoint) workNotifier.notifyEndpoint(endpoint)
      }
      return endpointIds.length === MAX_ENDPOINTS_PER_RUN
    },
  }
}

export function createPruneFlowControlTask({ store, clock }: NodeContext): PeriodicTask {
  return {
    name: 'prune pauses and outages',
    intervalMs: MINUTE,
    run: () => store.pruneFlowControl(clock.getTrustedTime()),
  }
}
