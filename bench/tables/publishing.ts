/** One caller publishing through each interface. Every event must reach the receiver. */
import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type * as Sdk from '../../src/sdk/index.ts'
import { createTemporaryDirectory, registerCleanup } from '../harness/cleanup.ts'
import { Connection } from '../harness/connection.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { createPayload, formatMarker, KB, MIB } from '../harness/payload.ts'
import { startReceiver } from '../harness/receiver.ts'
import { getMedian, type Trial } from '../harness/rounds.ts'
import { compareInputSizes, type DurationsMs, timeTasks } from '../harness/size-comparison.ts'
import { timeCalls } from '../harness/timing.ts'
import { Workload } from '../harness/workload.ts'
import { type Options, shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'
import { EVENT_TYPE } from '../sender.ts'
import { API_KEY } from '../senders/api.ts'
import { ENGINES, type Engine, type Lacre, spawnLacreCommand, startLacre } from '../senders/lacre.ts'
import { startDatabase } from '../senders/postgres.ts'

interface EmbeddedLacre {
  publish(event: object): Promise<unknown>
  publishBatch(events: object[]): Promise<unknown>
  api: Sdk.ApiClient
  close(): Promise<void>
}

const { createLacre } = await importBuiltModule<{ createLacre(options: object): Promise<EmbeddedLacre> }>(
  'index.js',
)
const { ApiClient } = await importBuiltModule<typeof Sdk>('sdk/index.js')

/** Ten of the largest events fit in a batch's 16 MiB. */
const BATCH_SIZE = 10
/** Time for an arrival to be recorded, and for `lacre listen` to start its next pull. */
const IDLE_DELAY_MS = 40

async function startEmbeddedLacre(engine: Engine): Promise<EmbeddedLacre> {
  const storeOptions =
    engine === 'SQLite'
      ? { dataDir: join(createTemporaryDirectory(), 'data') }
      : { databaseUrl: (await startDatabase()).url, encryptionKey: randomBytes(32).toString('hex') }
  const embedded = await createLacre({ ...storeOptions, allowNetwork: ['127.0.0.0/8'], logLevel: 'warn' })
  registerCleanup(() => embedded.close())
  return embedded
}

/** Starts `lacre listen`, and returns the id of the endpoint that it creates. */
async function startListenCommand(lacre: Lacre, tenant: string, url: string): Promise<string> {
  const subprocess = spawnLacreCommand(lacre, 'listen', '--tenant', tenant, '--forward-to', url)
  // Uses SIGINT, since after SIGKILL its watchdog would outlive the server.
  registerCleanup(
    () => subprocess.isRunning() && process.kill(subprocess.pid, 'SIGINT') && subprocess.waitForOutput(),
  )
  const listPath = `/v1/webhook_endpoints?tenant=${tenant}`
  for (; subprocess.isRunning(); await sleep(10)) {
    const [endpoint] = (await lacre.request<{ data: { id: string }[] }>('GET', listPath)).data
    if (endpoint) return endpoint.id
  }
  throw new Error(`lacre listen exited:\n${await subprocess.waitForOutput()}`)
}

/** Returns the median publish-to-arrival latency, with one event in flight at a time. */
async function measureArrivalMs(
  workload: Workload,
  connection: Connection,
  seconds: number,
): Promise<number> {
  const { tracker } = workload.receivers
  tracker.flushLatencies()
  await timeCalls(async () => {
    await workload.publish(connection)
    await tracker.waitUntilDrained()
    await sleep(IDLE_DELAY_MS)
  }, seconds)
  return getMedian(tracker.flushLatencies())
}

async function createPublishingTrial(
  lacre: Lacre,
  embedded: EmbeddedLacre,
  payloadBytes: number,
): Promise<Trial<DurationsMs>> {
  const origin = await startReceiver()
  const workloadOptions = { tenantCount: 1, origins: [origin], payloadBytes }
  const pushWorkload = await Workload.create(lacre, workloadOptions)
  const listenWorkload = await Workload.create(lacre, {
    ...workloadOptions,
    createEndpoint: startListenCommand.bind(null, lacre),
  })
  const { tracker } = pushWorkload.receivers
  const tenant = pushWorkload.tenants[0] as string
  await embedded.api.endpoints.create({ tenant, url: pushWorkload.receivers.getUrl(origin, 0) })
  const client = new ApiClient({ baseUrl: lacre.url, apiKey: API_KEY })
  const filePath = join(createTemporaryDirectory(), 'data.json')
  const deal: object = JSON.parse(createPayload(payloadBytes))
  const createEvent = () => ({
    tenant,
    type: EVENT_TYPE,
    data: { ...deal, reference: formatMarker(tracker.trackEvents(1)) },
  })
  const createBatch = () => Array.from({ length: BATCH_SIZE }, createEvent)

  return async ({ seconds }) => {
    const connection = new Connection(lacre.url)
    const tasks = {
      'A pre-serialised POST /events': () => pushWorkload.publish(connection),
      'Client, publish': () => client.events.publish(createEvent()),
      [`Client, publishBatch of ${BATCH_SIZE}`]: () => client.events.publishBatch(createBatch()),
      'Embedded, publish': () => embedded.publish(createEvent()),
      [`Embedded, publishBatch of ${BATCH_SIZE}`]: () => embedded.publishBatch(createBatch()),
      'lacre send of one event, from start to exit'() {
        writeFileSync(
          filePath,
          createPayload(payloadBytes).replace(formatMarker(0), formatMarker(tracker.trackEvents(1))),
        )
        const flags = ['--tenant', tenant, '--type', EVENT_TYPE, '--data-file', filePath]
        return spawnLacreCommand(lacre, 'send', ...flags).waitForOutput()
      },
    }
    try {
      return {
        ...(await timeTasks(tasks, seconds, () => tracker.waitUntilDrained())),
        'Publish to arrival, sent by the server': await measureArrivalMs(pushWorkload, connection, seconds),
        'Publish to arrival, through lacre listen': await measureArrivalMs(
          listenWorkload,
          connection,
          seconds,
        ),
      }
    } finally {
      connection.close()
    }
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const tables: Table[] = []
  for (const engine of ENGINES) {
    const lacre = await startLacre({ engine })
    const embedded = await startEmbeddedLacre(engine)
    const trials = [
      await createPublishingTrial(lacre, embedded, KB),
      await createPublishingTrial(lacre, embedded, MIB),
    ]
    const table = await compareInputSizes(
      `Publishing 1 KB and 1 MiB on ${engine}`,
      trials,
      shortenRounds(options, 8),
    )
    tables.push({ ...table, note: 'Calls follow one another while the earlier events are being delivered.' })
  }
  return tables
}
