import { LeaderElector } from '../cluster/leader-elector.ts'
import { createEarlyRetryTask, createPruneFlowControlTask } from '../delivery/flow-control-tasks.ts'
import { PULL_LEASE_MS } from '../delivery/pull/claim-for-pull.ts'
import { createExpirePullsTask } from '../delivery/pull/expire-pulls-task.ts'
import { type PeriodicTask, startPeriodicTask } from '../lib/async/periodic-task.ts'
import { createDisableIdleEndpointsTask } from '../maintenance/disable-idle-endpoints-task.ts'
import { createEraseTenantsTask } from '../maintenance/erase-tenants-task.ts'
import { createPruneTask } from '../maintenance/prune-task.ts'
import { createEmailExpiryTask, createEmailTask } from '../notifications/email-task.ts'
import { createOperatorEventsTask } from '../notifications/operator-events-task.ts'
import { createOutboxDrainTask } from '../publish/outbox/drain-task.ts'
import { createAdvanceJobsTask } from '../recovery/advance-jobs-task.ts'
import type { Service } from '../service/service.ts'

interface TaskEntry {
  /** The leader is one of the delivery nodes. */
  runsOn: 'all_nodes' | 'delivery_nodes' | 'leader'
  /** Null if the settings or the store do not need it. */
  task: PeriodicTask | null
  /** Keeps running at shutdown until the attempts in flight are recorded. */
  stopsLast?: true
}

/** Every periodic task of a node. */
function listPeriodicTasks(service: Service): TaskEntry[] {
  const { store, clock, dispatcher, settings, shutdownSignal } = service
  return [
    { runsOn: 'all_nodes', task: clock.createSyncTask() },
    { runsOn: 'all_nodes', task: service.cacheInvalidator.createSyncTask(), stopsLast: true },
    { runsOn: 'all_nodes', task: service.attemptStats.createFlushTask(), stopsLast: true },
    { runsOn: 'all_nodes', task: service.failureLogger.createSummaryTask(), stopsLast: true },
    { runsOn: 'all_nodes', task: service.tracing?.createFlushTask() ?? null, stopsLast: true },

    { runsOn: 'delivery_nodes', task: dispatcher.createPollTask() },
    { runsOn: 'delivery_nodes', task: dispatcher.createLeaseRenewalTask(), stopsLast: true },
    { runsOn: 'delivery_nodes', task: createEmailTask(service, settings) },

    {
      runsOn: 'leader',
      task: store.capabilities.outbox ? createOutboxDrainTask(service, shutdownSignal) : null,
    },
    { runsOn: 'leader', task: createAdvanceJobsTask(service) },
    { runsOn: 'leader', task: createExpirePullsTask(service) },
    { runsOn: 'leader', task: createDisableIdleEndpointsTask(service, shutdownSignal) },
    { runsOn: 'leader', task: settings.retryOnRecovery ? createEarlyRetryTask(service) : null },
    { runsOn: 'leader', task: createPruneFlowControlTask(service) },
    { runsOn: 'leader', task: createPruneTask(service) },
    { runsOn: 'leader', task: createEraseTenantsTask(service) },
    { runsOn: 'leader', task: createOperatorEventsTask(service) },
    { runsOn: 'leader', task: createEmailExpiryTask(service) },
    { runsOn: 'leader', task: clock.createBackwardJumpTask(PULL_LEASE_MS) },
  ]
}

/** Starts this node's tasks. Returns a function that stops them; those that stop last wait for `drained`. */
export function startPeriodicTasks(service: Service): (drained: Promise<void>) => Promise<void> {
  const elector = new LeaderElector(service)
  const running = listPeriodicTasks(service).flatMap(({ runsOn, task, stopsLast }) => {
    if (task === null || (runsOn !== 'all_nodes' && !service.settings.isDeliveryEnabled)) return []
    return {
      stopsLast,
      stop: startPeriodicTask(service, runsOn === 'leader' ? elector.restrictToLeader(task) : task),
    }
  })
  return async (drained) => {
    await Promise.all(running.map(({ stopsLast, stop }) => (stopsLast ? drained.finally(stop) : stop())))
  }
}
