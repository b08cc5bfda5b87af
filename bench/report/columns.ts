import type { RoundResult } from '../harness/measure.ts'
import { RATE_COLUMN, type Row } from './table.ts'

export function toLatencyColumns({ p50, p99 }: Pick<RoundResult, 'p50' | 'p99'>): Row {
  return { 'p50 ms': p50, 'p99 ms': p99 }
}

export function toCostColumns(round: RoundResult): Row {
  return {
    [RATE_COLUMN]: round.rate,
    'CPU µs each': round.cpuMicroseconds,
    ...toLatencyColumns(round),
    'Peak MB': round.peakMegabytes,
    '429/503': round.rejectionCount,
  }
}

/** Returns one row per sender, with ratios relative to the first. */
export function toSenderRows(rounds: Map<string, RoundResult>): Row[] {
  const [lacre] = [...rounds.values()] as [RoundResult]
  return [...rounds].map(([Sender, round]) => ({
    Sender,
    ...toCostColumns(round),
    'Database MB': round.databaseMegabytes || null,
    "Lacre's rate ×": lacre.rate / round.rate,
    "Lacre's CPU ×": lacre.cpuMicroseconds / round.cpuMicroseconds,
  }))
}

/** Returns one row per case, with its rate as a percentage of the first's. */
export function toCaseRows(rounds: Map<string, RoundResult>): Row[] {
  const [baseline] = [...rounds.values()] as [RoundResult]
  return [...rounds].map(([caseName, round]) => ({
    Case: caseName,
    ...toCostColumns(round),
    '% of first': (100 * round.rate) / baseline.rate,
  }))
}
