import { publishBacklog } from '../harness/load.ts'
import { createFixedRateTrial, measureDrain } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import { getPeakMegabytes } from '../harness/resource-usage.ts'
import { getMedian } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Row, Table } from '../report/table.ts'
import { type Lacre, startLacre } from '../senders/lacre.ts'

function getPeakMemoryColumn(lacre: Lacre): Row {
  return { 'Peak MB': getPeakMegabytes(lacre.getProcessIds()[0]) }
}

async function measureStartup(caseName: string, lacre: Lacre, { rounds }: Options): Promise<Row> {
  const durationsMs: number[] = []
  while (durationsMs.length < rounds) {
    await lacre.stop()
    const startedAt = performance.now()
    await lacre.start()
    durationsMs.push(performance.now() - startedAt)
  }
  return { Case: caseName, ...getPeakMemoryColumn(lacre), 'Ready after ms': getMedian(durationsMs) }
}

async function measureBacklog(origins: string[], options: Options): Promise<Row[]> {
  const lacre = await startLacre()
  const rows = [await measureStartup('Start-up, empty', lacre, options)]
  const workload = await Workload.create(lacre, {
    tenantCount: 5,
    fanOut: 10,
    origins,
    batchSize: 20,
    behaviour: 'hung',
  })
  await publishBacklog(workload, options.pending)
  const pendingCount = workload.receivers.tracker.pendingCount
  rows.push({
    Case: `Accepting ${pendingCount} deliveries for 50 hung endpoints`,
    ...getPeakMemoryColumn(lacre),
  })
  rows.push(await measureStartup('Start-up after kill -9, with those pending', lacre, options))
  const round = await measureDrain(workload, async () => workload.receivers.startSucceeding(), options)
  rows.push({
    Case: `Draining them (${round.deliveredCount} measured)`,
    ...getPeakMemoryColumn(lacre),
    'Attempts/s': round.rate,
  })
  await lacre.stop()
  return rows
}

async function measureRetryStorm(origins: string[], options: Options): Promise<Row> {
  const lacre = await startLacre({ flags: ['--retry-schedule', '1s,1s,1s,1s,1s,1s,1s'] })
  const healthyWorkload = await Workload.create(lacre, { tenantCount: 1, origins })
  const failingWorkload = await Workload.create(lacre, {
    tenantCount: 5,
    fanOut: 10,
    origins,
    batchSize: 20,
    behaviour: 'failing',
  })
  await publishBacklog(failingWorkload, options.waiting)
  const initialRequestCount = failingWorkload.receivers.requestCount
  const startedAt = performance.now()
  const { p99 } = await createFixedRateTrial(
    healthyWorkload,
    200,
  )({ ...options, seconds: options.seconds * options.rounds })
  return {
    Case: `Retry storm: ${options.waiting} deliveries that fail, each due again after 1 s`,
    ...getPeakMemoryColumn(lacre),
    'Attempts/s':
      ((failingWorkload.receivers.requestCount - initialRequestCount) * 1000) /
      (performance.now() - startedAt),
    "A healthy endpoint's p99 ms": p99,
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const origins = [await startReceiver()]
  return [
    {
      title: 'Backlogs',
      rows: [...(await measureBacklog(origins, options)), await measureRetryStorm(origins, options)],
    },
  ]
}
