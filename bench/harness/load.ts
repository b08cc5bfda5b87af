import { setTimeout as sleep } from 'node:timers/promises'
import type { Options } from '../options.ts'
import { Connection } from './connection.ts'
import { MIB } from './payload.ts'
import type { Workload } from './workload.ts'

const MAX_IN_FLIGHT_BYTES = 64 * MIB

async function runClients(
  { sender }: Workload,
  clientCount: number,
  runClient: (connection: Connection) => Promise<void>,
): Promise<void> {
  const connections = Array.from({ length: clientCount }, () => new Connection(sender.url))
  try {
    await Promise.all(connections.map(runClient))
  } finally {
    for (const connection of connections) connection.close()
  }
}

/**
 * Each client publishes again as soon as it has a response. Clients pause while `window` deliveries are in
 * flight, so that a sender which accepts faster than it delivers is measured at its sustained rate.
 */
export function publishAtMaxRate(workload: Workload, { seconds, clients, window }: Options): Promise<void> {
  const { tracker } = workload.receivers
  const endAt = performance.now() + seconds * 1000
  const maxInFlight = Math.min(window, MAX_IN_FLIGHT_BYTES / workload.payloadBytes)
  // All paused clients share one timer.
  let sharedDelay: Promise<void> | undefined
  return runClients(workload, clients, async (connection) => {
    while (performance.now() < endAt) {
      if (tracker.pendingCount < maxInFlight) {
        await workload.publish(connection, endAt)
        continue
      }
      sharedDelay ??= sleep(2).then(() => {
        sharedDelay = undefined
      })
      await sharedDelay
    }
  })
}

/** Starts `ratePerSecond` tasks per second without waiting for earlier ones, to avoid coordinated omission. */
export async function runAtFixedRate(
  ratePerSecond: number,
  seconds: number,
  runTask: () => Promise<void>,
): Promise<void> {
  const startedAt = performance.now()
  const taskCount = Math.round(ratePerSecond * seconds)
  const tasks: Promise<unknown>[] = []
  const failures: unknown[] = []
  while (tasks.length < taskCount && failures.length === 0) {
    const delayMs = startedAt + (tasks.length * 1000) / ratePerSecond - performance.now()
    if (delayMs > 0) await sleep(delayMs)
    else tasks.push(runTask().catch((error) => failures.push(error)))
  }
  await Promise.all(tasks)
  if (failures.length > 0) throw failures[0]
}

export async function publishAtFixedRate(
  workload: Workload,
  ratePerSecond: number,
  { seconds, clients }: Options,
): Promise<void> {
  const idleConnections = Array.from({ length: clients }, () => new Connection(workload.sender.url))
  await runAtFixedRate(ratePerSecond / workload.batchSize, seconds, async () => {
    const connection = idleConnections.pop() ?? new Connection(workload.sender.url)
    await workload.publish(connection).finally(() => idleConnections.push(connection))
  }).finally(() => {
    for (const connection of idleConnections) connection.close()
  })
}

/** Publishes events for at least `deliveryCount` deliveries, without waiting for them to arrive. */
export function publishBacklog(workload: Workload, deliveryCount: number): Promise<void> {
  let remainingRequests = Math.ceil(deliveryCount / workload.receivers.tracker.fanOut / workload.batchSize)
  return runClients(workload, 8, async (connection) => {
    while (remainingRequests-- > 0) await workload.publish(connection)
  })
}
