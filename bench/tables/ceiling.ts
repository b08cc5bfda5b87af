import { BATCH_SIZES } from '../harness/compare.ts'
import { createSaturationTrial, measureRound, type RoundResult } from '../harness/measure.ts'
import { createPayload, KB } from '../harness/payload.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toCaseRows } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import type { Api } from '../senders/api.ts'
import { startRelay } from '../senders/baselines.ts'
import { startLacre } from '../senders/lacre.ts'

const EVENTS_PER_BURST = 5000

function createBurstTrial(relay: Api, workload: Workload): Trial<RoundResult> {
  const burst = { endpointId: workload.endpointIds[0], data: createPayload(KB), eventCount: EVENTS_PER_BURST }
  return async ({ seconds, clients }) => {
    const round = await measureRound(workload, async () => {
      for (const endAt = performance.now() + seconds * 1000; performance.now() < endAt; ) {
        await relay.request('POST', '/burst', {
          ...burst,
          clients,
          firstSequence: workload.receivers.tracker.trackEvents(EVENTS_PER_BURST),
        })
      }
    })
    // Nothing is published, so there is no publish-to-arrival latency.
    return { ...round, p50: Number.NaN, p99: Number.NaN }
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const workloadOptions = { tenantCount: options.tenants, origins: [await startReceiver()] }
  const relay = await startRelay()
  const lacre = await startLacre()
  const trials: Record<string, Trial<RoundResult>> = {
    'Bare signed POSTs': createBurstTrial(relay, await Workload.create(relay, workloadOptions)),
    'Fastify forwarding single events, storing nothing': createSaturationTrial(
      await Workload.create(relay, workloadOptions),
    ),
  }
  for (const [name, batchSize] of Object.entries(BATCH_SIZES)) {
    trials[`Lacre, ${name}`] = createSaturationTrial(
      await Workload.create(lacre, { ...workloadOptions, batchSize }),
    )
  }
  return [{ title: 'The ceiling', rows: toCaseRows(await interleaveTrials(trials, options)) }]
}
