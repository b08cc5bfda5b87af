import { createSaturationTrial, type RoundResult } from '../harness/measure.ts'
import { formatSize, KB, MIB } from '../harness/payload.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { shortenRounds } from '../options.ts'
import { toCostColumns } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import { startLacre } from '../senders/lacre.ts'

const CASES = [
  ...[100, KB, 16 * KB, 128 * KB, MIB].map((payloadBytes) => ({ payloadBytes, fanOut: 1 })),
  { payloadBytes: KB, fanOut: 10 },
  { payloadBytes: KB, fanOut: 100 },
  { payloadBytes: MIB, fanOut: 100 },
]

export async function runBenchmark(options: Options): Promise<Table[]> {
  const origins = [await startReceiver()]
  const trials: Record<string, Trial<RoundResult>> = {}
  for (const { payloadBytes, fanOut } of CASES) {
    // One server per case, since memory that one case allocated would count in the next one's peak.
    const tenantCount = Math.ceil(options.tenants / fanOut)
    const workload = await Workload.create(await startLacre(), { tenantCount, origins, payloadBytes, fanOut })
    trials[`${formatSize(payloadBytes)} to ${fanOut}`] = createSaturationTrial(workload)
  }
  const rounds = await interleaveTrials(trials, { ...shortenRounds(options, 2), warmUp: options.warmUp })
  const rows = [...rounds].map(([name, round]) => ({ 'Payload to endpoints': name, ...toCostColumns(round) }))
  return [{ title: 'Payload sizes and fan-out', rows }]
}
