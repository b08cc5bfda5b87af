import { closeSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { createTemporaryDirectory } from '../harness/cleanup.ts'
import { publishBacklog } from '../harness/load.ts'
import { createPayload, formatMarker, KB } from '../harness/payload.ts'
import { startReceiver } from '../harness/receiver.ts'
import { getPeakMegabytes } from '../harness/resource-usage.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Table } from '../report/table.ts'
import { EVENT_TYPE } from '../sender.ts'
import { serializeEvent } from '../senders/api.ts'
import { spawnLacreCommand, startLacre } from '../senders/lacre.ts'

type SendResult = { rate: number; peakMegabytes: number }

function writeEvents({ receivers, tenants }: Workload, eventCount: number): string {
  const filePath = join(createTemporaryDirectory(), 'events.jsonl')
  const descriptor = openSync(filePath, 'w')
  const firstSequence = receivers.tracker.trackEvents(eventCount)
  for (let index = 0; index < eventCount; index++) {
    const data = createPayload(KB).replace(formatMarker(0), formatMarker(firstSequence + index))
    writeSync(
      descriptor,
      `${serializeEvent({ tenant: tenants[index % tenants.length] as string, type: EVENT_TYPE, data })}\n`,
    )
  }
  closeSync(descriptor)
  return filePath
}

/** Measures until the last event has arrived, so that both methods include the same work. */
async function measureDeliveryRate(
  { receivers }: Workload,
  eventCount: number,
  publish: () => Promise<unknown>,
): Promise<number> {
  const startedAt = performance.now()
  await publish()
  await receivers.tracker.waitUntilDrained()
  return (eventCount * 1000) / (performance.now() - startedAt)
}

async function sendFile(workload: Workload, eventCount: number): Promise<SendResult> {
  const filePath = writeEvents(workload, eventCount)
  let maxMegabytes = 0
  const rate = await measureDeliveryRate(workload, eventCount, () => {
    const subprocess = spawnLacreCommand(workload.sender, 'send', filePath)
    const samplingTimer = setInterval(() => {
      maxMegabytes = Math.max(maxMegabytes, getPeakMegabytes(subprocess.pid))
    }, 20)
    return subprocess.waitForOutput().finally(() => clearInterval(samplingTimer))
  })
  return { rate, peakMegabytes: maxMegabytes }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const workloadOptions = { tenantCount: options.tenants, origins: [await startReceiver()], batchSize: 100 }
  const workload = await Workload.create(await startLacre(), workloadOptions)
  // A round sends a whole file. The warm-up, which has `seconds` 0, sends a smaller one.
  const createSizedTrial =
    (eventCount: number, sendEvents: (eventCount: number) => Promise<SendResult>): Trial<SendResult> =>
    ({ seconds }) =>
      sendEvents(seconds === 0 ? Math.min(eventCount, options.lines / 10) : eventCount)
  const sendThroughApi = async (eventCount: number): Promise<SendResult> => ({
    rate: await measureDeliveryRate(workload, eventCount, () => publishBacklog(workload, eventCount)),
    peakMegabytes: Number.NaN,
  })
  const sendThroughCommand = (eventCount: number): Promise<SendResult> => sendFile(workload, eventCount)
  const trials = {
    [`Batch API, ${options.lines} events`]: createSizedTrial(options.lines, sendThroughApi),
    [`lacre send, ${options.lines} events`]: createSizedTrial(options.lines, sendThroughCommand),
    [`lacre send, ${options.lines / 10} events`]: createSizedTrial(options.lines / 10, sendThroughCommand),
  }
  const results = await interleaveTrials(trials, { ...options, warmUp: 0 })
  const [apiResult] = [...results.values()] as [SendResult]
  const rows = [...results].map(([method, { rate, peakMegabytes }]) => ({
    Method: method,
    'Delivered/s': rate,
    '% of the API': (100 * rate) / apiResult.rate,
    "The command's peak MB": peakMegabytes,
  }))
  return [{ title: 'Publishing a file', rows }]
}
