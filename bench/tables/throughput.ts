import { compareThroughput } from '../harness/compare.ts'
import type { Options } from '../options.ts'
import type { Table } from '../report/table.ts'
import { startBullMq, startGraphileWorker } from '../senders/baselines.ts'
import { startLacre } from '../senders/lacre.ts'

export async function runBenchmark(options: Options): Promise<Table[]> {
  const senders = {
    Lacre: await startLacre(),
    BullMQ: await startBullMq(options),
    'graphile-worker': await startGraphileWorker(options),
  }
  return compareThroughput('Lacre on SQLite', senders, options)
}
