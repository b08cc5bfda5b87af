import { seedHistory } from '../harness/history.ts'
import { createSaturationTrial } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toCaseRows } from '../report/columns.ts'
import { formatCell, type Table } from '../report/table.ts'
import { startLacre } from '../senders/lacre.ts'

const DELIVERIES_PER_EVENT = 10

export async function runBenchmark(options: Options): Promise<Table[]> {
  const workloadOptions = { tenantCount: options.tenants, origins: [await startReceiver()] }
  const seededServer = await startLacre()
  const historyWorkload = await Workload.create(seededServer, workloadOptions)
  await seedHistory(seededServer, options.history, DELIVERIES_PER_EVENT)
  const manyEndpointsWorkload = await Workload.create(await startLacre(), {
    ...workloadOptions,
    tenantCount: options.endpoints,
  })
  const trials = {
    'Empty store': createSaturationTrial(await Workload.create(await startLacre(), workloadOptions)),
    [`${formatCell(options.history)} deliveries in the history`]: createSaturationTrial(historyWorkload),
    [`${formatCell(options.endpoints)} endpoints, all busy`]: createSaturationTrial(manyEndpointsWorkload),
  }
  const note = `The history spans four weeks of the same endpoints, at ${DELIVERIES_PER_EVENT} deliveries per event.`
  return [
    {
      title: 'Single events on a large store',
      note,
      rows: toCaseRows(await interleaveTrials(trials, options)),
    },
  ]
}
