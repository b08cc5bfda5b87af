import { publishBacklog } from '../harness/load.ts'
import { createFixedRateTrial, type RoundResult } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toLatencyColumns } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import { startLacre } from '../senders/lacre.ts'

const HUNG_ENDPOINT_COUNT = 50
const EVENTS_PER_SECOND = 200

export async function runBenchmark(options: Options): Promise<Table[]> {
  const healthyOrigin = await startReceiver()
  const hungOriginsByCase = {
    Quiet: undefined,
    'Hung on the same host and port': healthyOrigin,
    'Hung on another host': await startReceiver({ host: '127.0.0.2' }),
  }
  const trials: Record<string, Trial<RoundResult>> = {}
  for (const [name, origin] of Object.entries(hungOriginsByCase)) {
    const lacre = await startLacre()
    // The baseline server gets the same load with responsive endpoints, so that all three are equally warm.
    const backgroundWorkload = await Workload.create(lacre, {
      tenantCount: HUNG_ENDPOINT_COUNT,
      origins: [origin ?? healthyOrigin],
      behaviour: origin ? 'hung' : 'instant',
      batchSize: 20,
    })
    await publishBacklog(backgroundWorkload, options.waiting)
    if (!origin) await backgroundWorkload.receivers.tracker.waitUntilDrained()
    trials[name] = createFixedRateTrial(
      await Workload.create(lacre, { tenantCount: 1, origins: [healthyOrigin] }),
      EVENTS_PER_SECOND,
    )
  }
  const rounds = await interleaveTrials(trials, options)
  const baseline = rounds.get('Quiet') as RoundResult
  const rows = [...rounds].map(([caseName, round]) => ({
    Case: caseName,
    ...toLatencyColumns(round),
    'p99 × quiet': round.p99 / baseline.p99,
    'Peak MB': round.peakMegabytes,
  }))
  const title = `A healthy endpoint at ${EVENTS_PER_SECOND} per second, beside ${HUNG_ENDPOINT_COUNT} hung ones`
  return [{ title, note: `${options.waiting} deliveries wait for the hung endpoints.`, rows }]
}
