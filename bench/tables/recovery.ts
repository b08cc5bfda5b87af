import { publishBacklog } from '../harness/load.ts'
import { createFixedRateTrial, measureDrain } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import { getPeakMegabytes } from '../harness/resource-usage.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Row, Table } from '../report/table.ts'
import { RATE_COLUMN } from '../report/table.ts'
import { startLacre } from '../senders/lacre.ts'

async function measureJob(name: 'recover' | 'replay', deliveryCount: number, options: Options): Promise<Row> {
  const origins = [await startReceiver()]
  const since = new Date().toISOString()
  const lacre = await startLacre()
  const liveWorkload = await Workload.create(lacre, { tenantCount: 1, origins })
  const failedWorkload = await Workload.create(lacre, {
    tenantCount: 1,
    origins,
    payloadBytes: 100,
    batchSize: 200,
    behaviour: 'hung',
  })
  const endpointPath = `/v1/webhook_endpoints/${failedWorkload.endpointIds[0]}`
  await publishBacklog(failedWorkload, deliveryCount)
  // Disabling the endpoint fails all its pending deliveries.
  await lacre.request('PATCH', endpointPath, { status: 'disabled' })
  // The restart aborts the hung requests, and frees the memory that publishing the backlog used.
  await lacre.stop()
  await lacre.start()
  failedWorkload.receivers.startSucceeding()
  await lacre.request('PATCH', endpointPath, { status: 'enabled' })
  const [round, { p99 }] = await Promise.all([
    measureDrain(failedWorkload, () => lacre.request('POST', `${endpointPath}/${name}`, { since }), options),
    createFixedRateTrial(liveWorkload, 200)(options),
  ])
  const peakMemoryMegabytes = getPeakMegabytes(lacre.getProcessIds()[0])
  await lacre.stop()
  return {
    Job: name,
    Deliveries: deliveryCount,
    Measured: round.deliveredCount,
    [RATE_COLUMN]: round.rate,
    'Peak MB': peakMemoryMegabytes,
    'Live traffic p99 ms': p99,
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const rows: Row[] = []
  for (const name of ['recover', 'replay'] as const) {
    for (const deliveryCount of [options.pending / 10, options.pending])
      rows.push(await measureJob(name, deliveryCount, options))
  }
  return [{ title: 'Recover and replay, of 100 B events', rows }]
}
