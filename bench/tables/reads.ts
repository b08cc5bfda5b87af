import { setTimeout as sleep } from 'node:timers/promises'
import { HISTORY_TYPES, seedHistory } from '../harness/history.ts'
import { publishBacklog } from '../harness/load.ts'
import { createFixedRateTrial, createSaturationTrial, type RoundResult } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { timeCalls } from '../harness/timing.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { shortenRounds } from '../options.ts'
import { toCostColumns } from '../report/columns.ts'
import type { Row, Table } from '../report/table.ts'
import { ENGINES, type Engine, type Lacre, startLacre } from '../senders/lacre.ts'

const SMALL_HISTORY_DELIVERIES = 10_000
// Few enough that every list fills its first page in the small history too.
const TENANT_COUNT = 4
const DELIVERIES_PER_EVENT = 4
const READ_INTERVAL_MS = 20

interface SeededServer {
  lacre: Lacre
  workload: Workload
  paths: Record<string, string>
}

async function buildReadPaths(
  lacre: Lacre,
  { tenants: [tenant], endpointIds: [endpoint] }: Workload,
): Promise<Record<string, string>> {
  const formatDaysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString()
  const range = `since=${formatDaysAgo(21)}&until=${formatDaysAgo(14)}`
  type Page = { data: { id: string; event_id: string }[]; next_cursor: string }
  const { data, next_cursor } = await lacre.request<Page>('GET', `/v1/deliveries?${range}`)
  const [delivery] = data
  if (!delivery) throw new Error('The API lists no seeded delivery.')
  const type = HISTORY_TYPES[1]
  const scopes = { '': '', ' of a tenant': `tenant=${tenant}`, ' of an endpoint': `endpoint_id=${endpoint}` }
  const scopedPaths = Object.entries(scopes).flatMap(([scopeName, scope]) => [
    [`Deliveries${scopeName}`, `/v1/deliveries?${scope}`],
    [`Failed deliveries${scopeName}`, `/v1/deliveries?status=failed&${scope}`],
    [`Deliveries${scopeName} by type`, `/v1/deliveries?type=${type}&${scope}`],
    ...['1h', '24h', '7d', '30d'].map((span) => [
      `Chart${scopeName}, ${span}`,
      `/v1/stats?range=${span}&${scope}`,
    ]),
  ])
  return {
    ...Object.fromEntries(scopedPaths),
    'Pending deliveries': '/v1/deliveries?status=pending',
    'Succeeded deliveries': '/v1/deliveries?status=succeeded',
    'Deliveries in a past week': `/v1/deliveries?${range}`,
    'Deliveries, a deep page': `/v1/deliveries?cursor=${next_cursor}`,
    'Deliveries of an event': `/v1/deliveries?event_id=${delivery.event_id}`,
    'Deliveries of an unused type': '/v1/deliveries?type=never.sent',
    'One delivery': `/v1/deliveries/${delivery.id}`,
    Events: '/v1/events',
    'Events of a tenant': `/v1/events?tenant=${tenant}`,
    'Events by type': `/v1/events?type=${type}`,
    'Events of a tenant by type': `/v1/events?tenant=${tenant}&type=${type}`,
    'Events in a past week': `/v1/events?${range}`,
    'One event': `/v1/events/${delivery.event_id}`,
    Endpoints: '/v1/webhook_endpoints',
    Notifications: '/v1/notifications',
    Overview: '/v1/overview',
  }
}

async function startSeededServer(engine: Engine, deliveryCount: number): Promise<SeededServer> {
  const origins = [await startReceiver()]
  const lacre = await startLacre({ engine })
  const workload = await Workload.create(lacre, { tenantCount: TENANT_COUNT, origins })
  await seedHistory(lacre, deliveryCount, DELIVERIES_PER_EVENT)
  await publishBacklog(
    await Workload.create(lacre, { tenantCount: 1, origins, batchSize: 100, behaviour: 'hung' }),
    deliveryCount / 100,
  )
  return { lacre, workload, paths: await buildReadPaths(lacre, workload) }
}

async function timeReads(
  smallServer: SeededServer,
  largeServer: SeededServer,
  options: Options,
): Promise<Row[]> {
  const rows: Row[] = []
  for (const readName of Object.keys(smallServer.paths)) {
    const createTrial =
      ({ lacre, paths }: SeededServer): Trial<{ microseconds: number }> =>
      ({ seconds }) =>
        timeCalls(() => lacre.request('GET', paths[readName] as string), seconds)
    const timings = await interleaveTrials(
      { small: createTrial(smallServer), large: createTrial(largeServer) },
      shortenRounds(options, 60),
    )
    const [smallMs, largeMs] = [...timings.values()].map(({ microseconds }) => microseconds / 1000) as [
      number,
      number,
    ]
    rows.push({
      Read: readName,
      [`ms at ${SMALL_HISTORY_DELIVERIES}`]: smallMs,
      [`ms at ${options.readHistory}`]: largeMs,
      '×': largeMs / smallMs,
    })
  }
  return rows
}

function addBackgroundReads({ lacre, paths }: SeededServer, trial: Trial<RoundResult>): Trial<RoundResult> {
  return async (options) => {
    let isPublishing = true
    async function readInLoop(): Promise<void> {
      const readPaths = Object.values(paths)
      for (let index = 0; isPublishing; index++) {
        await lacre.request('GET', readPaths[index % readPaths.length] as string)
        await sleep(READ_INTERVAL_MS)
      }
    }
    const round = trial(options).finally(() => {
      isPublishing = false
    })
    return (await Promise.all([round, readInLoop()]))[0]
  }
}

async function timePublishing(largeServer: SeededServer, options: Options): Promise<Row[]> {
  const trials = {
    Saturated: createSaturationTrial(largeServer.workload),
    'Saturated, browsing': addBackgroundReads(largeServer, createSaturationTrial(largeServer.workload)),
    '1,000 per second': createFixedRateTrial(largeServer.workload, 1000),
    '1,000 per second, browsing': addBackgroundReads(
      largeServer,
      createFixedRateTrial(largeServer.workload, 1000),
    ),
  }
  const rounds = await interleaveTrials(trials, shortenRounds(options, 2))
  return [...rounds].map(([caseName, round]) => ({ Publishing: caseName, ...toCostColumns(round) }))
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const tables: Table[] = []
  for (const engine of ENGINES) {
    const smallServer = await startSeededServer(engine, SMALL_HISTORY_DELIVERIES)
    const largeServer = await startSeededServer(engine, options.readHistory)
    tables.push({
      title: `Reads on ${engine}, by deliveries stored`,
      rows: await timeReads(smallServer, largeServer, options),
    })
    await smallServer.lacre.stop()
    tables.push({
      title: `Publishing while browsing, on ${engine}`,
      note: `The browser repeats those reads in order, ${READ_INTERVAL_MS} ms apart.`,
      rows: await timePublishing(largeServer, options),
    })
    await largeServer.lacre.stop()
  }
  return tables
}
