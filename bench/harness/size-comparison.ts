/** Tables that time the same calls on a small input and on a large one. */
import type { Options } from '../options.ts'
import type { Table } from '../report/table.ts'
import { interleaveTrials, type Trial } from './rounds.ts'
import { timeCalls } from './timing.ts'

/** The mean duration of each task, by name. */
export type DurationsMs = Record<string, number>

/** Calls each task repeatedly for `seconds`. `afterTask` runs after each, and is not timed. */
export async function timeTasks(
  tasks: Record<string, () => unknown>,
  seconds: number,
  afterTask?: () => Promise<void>,
): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  for (const [name, runTask] of Object.entries(tasks)) {
    durationsMs[name] = (await timeCalls(runTask, seconds)).microseconds / 1000
    await afterTask?.()
  }
  return durationsMs
}

/** `trials` has two items: the small input, then the large one. */
export async function compareInputSizes(
  title: string,
  trials: Trial<DurationsMs>[],
  options: Options,
): Promise<Table> {
  const results = await interleaveTrials(Object.fromEntries(trials.entries()), options)
  const [smallDurations, largeDurations] = [...results.values()] as [DurationsMs, DurationsMs]
  const rows = Object.entries(smallDurations).map(([callName, smallMs]) => {
    const largeMs = largeDurations[callName] as number
    return { Call: callName, 'Small, ms': smallMs, 'Large, ms': largeMs, '×': largeMs / smallMs }
  })
  return { title, rows }
}
