import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { publishAtFixedRate } from '../harness/load.ts'
import { type ReceiverBehaviour, startReceiver } from '../harness/receiver.ts'
import { getProportionalMegabytes } from '../harness/resource-usage.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Row, Table } from '../report/table.ts'
import { type Lacre, startLacre } from '../senders/lacre.ts'

const SAMPLE_COUNT = 20
const EVENTS_PER_SECOND: Record<ReceiverBehaviour, number> = { instant: 68, slow: 10, failing: 20, hung: 2 }
const FLAGS = ['--retention', '1m', '--retry-schedule', '1s,2s,5s', '--timeout', '2s']

async function takeSample(lacre: Lacre): Promise<Row> {
  const getFileMegabytes = (name: string): number => statSync(join(lacre.dataDir, name)).size / 1e6
  return {
    'Memory MB': getProportionalMegabytes(lacre.getProcessIds()),
    Descriptors: readdirSync(`/proc/${lacre.getProcessIds()[0]}/fd`).length,
    'Database MB': getFileMegabytes('lacre.db'),
    'WAL MB': getFileMegabytes('lacre.db-wal'),
    Pending: (await lacre.request<{ pending: number }>('GET', '/v1/overview')).pending,
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const origins = [await startReceiver()]
  const lacre = await startLacre({ flags: FLAGS })
  const workloads = await Promise.all(
    Object.entries(EVENTS_PER_SECOND).map(async ([name, rate]) => {
      const behaviour = name as ReceiverBehaviour
      return {
        behaviour,
        rate,
        workload: await Workload.create(lacre, { tenantCount: 12, origins, behaviour }),
      }
    }),
  )
  const seconds = (options.soakMinutes * 60) / SAMPLE_COUNT
  // Opens connections only on demand, since Lacre closes unused ones.
  const roundOptions = { ...options, seconds, clients: 0 }
  const rows: Row[] = []
  while (rows.length < SAMPLE_COUNT) {
    await Promise.all(workloads.map(({ workload, rate }) => publishAtFixedRate(workload, rate, roundOptions)))
    rows.push({ Minute: ((rows.length + 1) * seconds) / 60, ...(await takeSample(lacre)) })
    console.error(JSON.stringify(rows.at(-1)))
  }
  for (const { behaviour, workload } of workloads) {
    if (behaviour === 'instant' || behaviour === 'slow') await workload.receivers.tracker.waitUntilDrained()
  }
  const rateSummary = workloads.map(({ behaviour, rate }) => `${rate} to ${behaviour} receivers`).join(', ')
  return [
    {
      title: 'Soak',
      note: `Events per second: ${rateSummary}. On SQLite, with \`${FLAGS.join(' ')}\`.`,
      rows,
    },
  ]
}
