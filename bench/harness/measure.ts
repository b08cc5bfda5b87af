import { setTimeout as sleep } from 'node:timers/promises'
import type { Options } from '../options.ts'
import { publishAtFixedRate, publishAtMaxRate } from './load.ts'
import {
  getCpuMicroseconds,
  getPeakMegabytes,
  getProportionalMegabytes,
  resetPeakMemory,
} from './resource-usage.ts'
import { getPercentile, type Trial } from './rounds.ts'
import type { Workload } from './workload.ts'

/** Time for a sender to store its last results, so that this CPU time counts in its own round. */
const COMPLETION_DELAY_MS = 50

export type RoundResult = {
  deliveredCount: number
  rate: number
  cpuMicroseconds: number
  p50: number
  p99: number
  peakMegabytes: number
  databaseMegabytes: number
  rejectionCount: number
}

/** Measures from the start of `generateLoad` until it has resolved and its last delivery has arrived. */
export async function measureRound(
  workload: Workload,
  generateLoad: () => Promise<unknown>,
  waitUntilDrained = (): Promise<void> => workload.receivers.tracker.waitUntilDrained(),
): Promise<RoundResult> {
  await workload.sender.prepareRound?.()
  const { tracker } = workload.receivers
  const pids = workload.sender.getProcessIds()
  resetPeakMemory(pids[0])
  tracker.flushLatencies()
  const initialCounters = {
    deliveredCount: tracker.deliveredCount,
    rejectionCount: workload.rejectionCount,
    cpu: getCpuMicroseconds(pids),
  }
  const startedAt = performance.now()
  await generateLoad()
  const loadEndedAt = performance.now()
  await waitUntilDrained()
  const seconds = (Math.max(loadEndedAt, tracker.lastArrivalAt) - startedAt) / 1000
  const deliveredCount = tracker.deliveredCount - initialCounters.deliveredCount
  const latencies = tracker.flushLatencies()
  await sleep(COMPLETION_DELAY_MS)
  return {
    deliveredCount,
    rate: deliveredCount / seconds,
    cpuMicroseconds: (getCpuMicroseconds(pids) - initialCounters.cpu) / deliveredCount,
    p50: getPercentile(latencies, 0.5),
    p99: getPercentile(latencies, 0.99),
    peakMegabytes: getPeakMegabytes(pids[0]),
    databaseMegabytes: getProportionalMegabytes(pids.slice(1)),
    rejectionCount: workload.rejectionCount - initialCounters.rejectionCount,
  }
}

export function createSaturationTrial(workload: Workload): Trial<RoundResult> {
  return (options) => measureRound(workload, () => publishAtMaxRate(workload, options))
}

export function createFixedRateTrial(workload: Workload, ratePerSecond: number): Trial<RoundResult> {
  return (options) => measureRound(workload, () => publishAtFixedRate(workload, ratePerSecond, options))
}

/** Measures from the call of `startDrain` until the backlog is empty or `--drain-seconds` have passed. */
export function measureDrain(
  workload: Workload,
  startDrain: () => Promise<unknown>,
  options: Options,
): Promise<RoundResult> {
  const endAt = performance.now() + options.drainSeconds * 1000
  async function pollBacklog(): Promise<void> {
    await startDrain()
    while (workload.receivers.tracker.pendingCount > 0 && performance.now() < endAt) await sleep(10)
  }
  return measureRound(workload, pollBacklog, async () => {})
}
