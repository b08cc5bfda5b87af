import { compareSenders } from '../harness/compare.ts'
import { createFixedRateTrial } from '../harness/measure.ts'
import type { Options } from '../options.ts'
import { toCostColumns } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import { startBullMq, startGraphileWorker } from '../senders/baselines.ts'
import { startLacre } from '../senders/lacre.ts'

export async function runBenchmark(options: Options): Promise<Table[]> {
  const senders = {
    'Lacre on SQLite': await startLacre(),
    'Lacre on PostgreSQL': await startLacre({ engine: 'PostgreSQL' }),
    BullMQ: await startBullMq(options),
    'graphile-worker': await startGraphileWorker(options),
  }
  const tables: Table[] = []
  // The higher rate runs first, since the lower one alone would not warm up the JIT compiler.
  for (const ratePerSecond of [1000, 200]) {
    const rounds = await compareSenders(
      senders,
      1,
      (workload) => createFixedRateTrial(workload, ratePerSecond),
      options,
    )
    const rows = [...rounds].map(([Sender, round]) => ({ Sender, ...toCostColumns(round) }))
    tables.unshift({ title: `Publish to arrival at ${ratePerSecond} per second`, rows })
  }
  return tables
}
