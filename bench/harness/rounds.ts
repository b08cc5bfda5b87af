import type { Options } from '../options.ts'

export function getPercentile(values: number[], quantile: number): number {
  return Float64Array.from(values).sort()[Math.ceil(values.length * quantile) - 1] ?? Number.NaN
}

export function getMedian(values: number[]): number {
  const sorted = Float64Array.from(values).sort()
  const middleIndex = (values.length - 1) / 2
  return ((sorted[Math.floor(middleIndex)] as number) + (sorted[Math.ceil(middleIndex)] as number)) / 2
}

type Metrics = Record<string, number>
export type Trial<Result> = (options: Options) => Promise<Result>

/** Metrics for which a median would hide the worst round. */
const AGGREGATORS: Record<string, (values: number[]) => number> = {
  peakMegabytes: (values) => Math.max(...values),
  rejectionCount: (values) => values.reduce((total, value) => total + value),
}

export function aggregateRounds<Result extends Metrics>(rounds: Result[]): Result {
  const metrics = Object.keys(rounds[0] as Result).map((name) => {
    const values = rounds.map((round) => round[name] as number)
    return [name, (AGGREGATORS[name] ?? getMedian)(values)]
  })
  return Object.fromEntries(metrics)
}

/** Returns `items` starting at index `offset`, modulo their count. */
export function rotateItems<Item>(items: Item[], offset: number): Item[] {
  const firstIndex = offset % items.length
  return [...items.slice(firstIndex), ...items.slice(0, firstIndex)]
}

/**
 * Warms up each trial, then runs all of them in each round. The order rotates, so that a drift in the
 * machine's speed affects all equally. Returns each trial's result for each round.
 */
export async function runInterleavedRounds<Result>(
  trials: Record<string, Trial<Result>>,
  options: Options,
): Promise<Map<string, Result[]>> {
  const entries = Object.entries(trials).map(([name, trial]) => ({ name, trial, results: [] as Result[] }))
  for (const { trial } of entries) await trial({ ...options, seconds: options.warmUp })
  for (let roundIndex = 0; roundIndex < options.rounds; roundIndex++) {
    for (const { trial, results } of rotateItems(entries, roundIndex)) results.push(await trial(options))
  }
  return new Map(entries.map(({ name, results }) => [name, results]))
}

/** Runs interleaved rounds, and returns each trial's aggregated metrics. */
export async function interleaveTrials<Result extends Metrics>(
  trials: Record<string, Trial<Result>>,
  options: Options,
): Promise<Map<string, Result>> {
  const roundsByTrial = await runInterleavedRounds(trials, options)
  return new Map([...roundsByTrial].map(([name, rounds]) => [name, aggregateRounds(rounds)]))
}

export async function repeatTrial<Result extends Metrics>(
  trial: Trial<Result>,
  options: Options,
): Promise<Result> {
  return (await interleaveTrials({ trial }, options)).get('trial') as Result
}
