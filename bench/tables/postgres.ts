import { BATCH_SIZES, compareSenders } from '../harness/compare.ts'
import { createSaturationTrial, type RoundResult } from '../harness/measure.ts'
import type { Trial } from '../harness/rounds.ts'
import type { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toSenderRows } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import type { Sender } from '../sender.ts'
import { startGraphileWorker } from '../senders/baselines.ts'
import { startLacre } from '../senders/lacre.ts'
import type { Database } from '../senders/postgres.ts'

function createStatementCountingTrial(
  workload: Workload,
): Trial<RoundResult & { statementsPerDelivery: number }> {
  const { database } = workload.sender as Sender & { database: Database }
  return async (options) => {
    const initialCount = await database.countStatements()
    const round = await createSaturationTrial(workload)(options)
    return {
      ...round,
      statementsPerDelivery: ((await database.countStatements()) - initialCount) / round.deliveredCount,
    }
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const senders = {
    Lacre: await startLacre({ engine: 'PostgreSQL' }),
    'graphile-worker': await startGraphileWorker(options),
  }
  const tables: Table[] = []
  for (const [name, batchSize] of Object.entries(BATCH_SIZES)) {
    const rounds = await compareSenders(senders, batchSize, createStatementCountingTrial, options)
    const rows = toSenderRows(rounds).map((row) => ({
      ...row,
      'Statements each': rounds.get(String(row.Sender))?.statementsPerDelivery ?? null,
    }))
    tables.push({ title: `Lacre on PostgreSQL, ${name}`, rows })
  }
  return tables
}
