import type { Options } from '../options.ts'
import { toSenderRows } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import type { Sender } from '../sender.ts'
import { createSaturationTrial, type RoundResult } from './measure.ts'
import { startReceiver } from './receiver.ts'
import { interleaveTrials, type Trial } from './rounds.ts'
import { Workload } from './workload.ts'

export const BATCH_SIZES = { 'single events': 1, 'batches of 100': 100 }

/** Runs the same trial on each sender, interleaved. Skips senders with no batch API if `batchSize` > 1. */
export async function compareSenders<Result extends RoundResult>(
  senders: Record<string, Sender>,
  batchSize: number,
  createTrial: (workload: Workload) => Trial<Result>,
  options: Options,
): Promise<Map<string, Result>> {
  const workloadOptions = { tenantCount: options.tenants, origins: [await startReceiver()], batchSize }
  const trials: Record<string, Trial<Result>> = {}
  for (const [name, sender] of Object.entries(senders)) {
    if (batchSize === 1 || sender.buildBatchRequest)
      trials[name] = createTrial(await Workload.create(sender, workloadOptions))
  }
  return interleaveTrials(trials, options)
}

/** The first of `senders` must be Lacre: the ratios are relative to it. */
export async function compareThroughput(
  title: string,
  senders: Record<string, Sender>,
  options: Options,
): Promise<Table[]> {
  const tables: Table[] = []
  for (const [name, batchSize] of Object.entries(BATCH_SIZES)) {
    const rows = toSenderRows(await compareSenders(senders, batchSize, createSaturationTrial, options))
    tables.push({ title: `${title}, ${name}`, rows })
  }
  return tables
}
