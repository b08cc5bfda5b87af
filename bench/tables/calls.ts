/** The API calls that no other table times, and the main commands and SDK functions. */
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createTemporaryDirectory } from '../harness/cleanup.ts'
import { seedHistory } from '../harness/history.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { createDeliveryBody, KB, MIB } from '../harness/payload.ts'
import { ReceiverGroup, startReceiver } from '../harness/receiver.ts'
import type { Trial } from '../harness/rounds.ts'
import { compareInputSizes, type DurationsMs, timeTasks } from '../harness/size-comparison.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Table } from '../report/table.ts'
import { API_KEY } from '../senders/api.ts'
import { ENGINES, type Lacre, spawnLacreCommand, startLacre } from '../senders/lacre.ts'
import { startDatabase } from '../senders/postgres.ts'

const SMALL_HISTORY_DELIVERIES = 10_000
const LIST_COMMANDS = ['endpoints', 'deliveries', 'jobs', 'tenants', 'event-types', 'keys']

async function recordDuration<Result>(
  durationsMs: DurationsMs,
  name: string,
  runTask: () => Promise<Result>,
): Promise<Result> {
  const startedAt = performance.now()
  const result = await runTask()
  durationsMs[name] = performance.now() - startedAt
  return result
}

function timeCommand(
  durationsMs: DurationsMs,
  lacre: Lacre,
  name: string,
  ...args: string[]
): Promise<string> {
  return recordDuration(durationsMs, `lacre ${name}`, () =>
    spawnLacreCommand(lacre, ...name.split(' '), ...args).waitForOutput(),
  )
}

async function timeApiCalls(
  lacre: Lacre,
  { endpointIds, tenants }: Workload,
  failingUrl: string,
): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  function timeRoute(route: string, ids: string[] = [], body?: object): Promise<{ id: string }> {
    const [method, template] = route.split(' ') as [string, string]
    const path = ids.reduce((partialPath, id) => partialPath.replace('{id}', id), template)
    return recordDuration(durationsMs, route, () => lacre.request(method, `/v1${path}`, body))
  }
  async function waitForFirstId(list: string): Promise<string> {
    for (let attemptCount = 0; attemptCount < 1000; attemptCount++, await sleep(10)) {
      const [firstItem] = (await lacre.request<{ data: { id: string }[] }>('GET', `/v1${list}`)).data
      if (firstItem) return firstItem.id
    }
    throw new Error(`GET /v1${list} returned no item after 1000 attempts.`)
  }

  const tenant = randomUUID()
  const { id } = await timeRoute('POST /webhook_endpoints', [], {
    tenant,
    url: failingUrl,
    retry_schedule: [],
  })
  await timeRoute('GET /webhook_endpoints/{id}', [id])
  await timeRoute('PATCH /webhook_endpoints/{id}', [id], { description: 'Changed' })
  for (const action of ['rotate_secret', 'test'])
    await timeRoute(`POST /webhook_endpoints/{id}/${action}`, [id])
  await lacre.request('POST', '/v1/events', { tenant, type: 'fails', data: {} })
  await timeRoute('POST /notifications/{id}/read', [await waitForFirstId(`/notifications?tenant=${tenant}`)])
  await timeRoute('POST /deliveries/{id}/retry', [
    await waitForFirstId(`/deliveries?tenant=${tenant}&status=failed`),
  ])
  await timeRoute('DELETE /webhook_endpoints/{id}', [id])

  for (const kind of ['recover', 'replay']) {
    const since = new Date(0).toISOString()
    const job = await timeRoute(`POST /webhook_endpoints/{id}/${kind}`, endpointIds.slice(0, 1), { since })
    await timeRoute('POST /jobs/{id}/cancel', [job.id])
    await timeRoute('GET /jobs/{id}', [job.id])
  }

  await timeRoute('PUT /event_types/{id}', ['strict'], { schema: { type: 'object' } })
  await timeRoute('GET /event_types/{id}', ['strict'])
  const refusalIds = []
  for (const refusalTenant of lacre.database ? [randomUUID(), randomUUID()] : []) {
    await lacre.database?.client.query(`SELECT lacre.publish('strict', '1'::text, $1)`, [refusalTenant])
    refusalIds.push(await waitForFirstId(`/outbox/refusals?tenant=${refusalTenant}`))
  }
  await timeRoute('DELETE /event_types/{id}', ['strict'])
  if (lacre.database) {
    for (const route of [
      'GET /outbox/refusals',
      'GET /outbox/refusals/{id}',
      'POST /outbox/refusals/{id}/retry',
    ])
      await timeRoute(route, refusalIds)
    await timeRoute('DELETE /outbox/refusals/{id}', refusalIds.slice(1))
  }

  await timeRoute('DELETE /api_keys/{id}', [(await timeRoute('POST /api_keys', [], { role: 'publish' })).id])
  await timeRoute('POST /tenants/{id}/portal_links', [tenant], {})
  await timeRoute('GET /tenants/{id}/portal_links', [tenant])
  const linkId = await waitForFirstId(`/tenants/${tenant}/portal_links`)
  await timeRoute('DELETE /tenants/{id}/portal_links/{id}', [tenant, linkId])
  await timeRoute('GET /tenants/{id}', tenants)
  await timeRoute('PATCH /tenants/{id}', [tenant], { name: 'Changed' })
  await timeRoute('DELETE /tenants/{id}', [tenant])
  for (const list of ['jobs', 'event_types', 'tenants', 'me', 'api_keys', 'audit'])
    await timeRoute(`GET /${list}`)
  return durationsMs
}

async function timeRemoteCommands(lacre: Lacre): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  for (const list of LIST_COMMANDS) await timeCommand(durationsMs, lacre, `${list} list`)
  await timeCommand(durationsMs, lacre, 'types')
  return durationsMs
}

async function timeDataCommands(lacre: Lacre): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  const backupDirectory = join(createTemporaryDirectory(), 'backup')
  await timeCommand(durationsMs, lacre, 'backup', backupDirectory, '--data-dir', lacre.dataDir)
  for (const name of ['migrate', 'rekey'])
    await timeCommand(durationsMs, lacre, name, '--data-dir', backupDirectory)
  await timeCommand(
    durationsMs,
    lacre,
    'copy',
    '--data-dir',
    backupDirectory,
    '--database-url',
    (await startDatabase()).url,
  )
  return durationsMs
}

async function timeSdkFunctions(bytes: number): Promise<DurationsMs> {
  const sdk = await importBuiltModule<typeof import('../../src/sdk/index.ts')>('sdk/index.js')
  const text = createDeliveryBody(bytes)
  const body = Buffer.from(text)
  const handleLambdaEvent = sdk.toLambda(sdk.createHandler({ secret: API_KEY, onEvent() {} }))
  const headers = await sdk.signRequest(body, API_KEY)
  const functions = {
    signRequest: () => sdk.signRequest(body, API_KEY),
    constructLegacyEvent: () => sdk.constructLegacyEvent(body, headers['X-Webhook-Signature'], API_KEY),
    'diagnose, with a wrong secret': () => sdk.diagnose(body, headers, 'another secret'),
    async 'A handler, through toLambda'() {
      const { statusCode } = await handleLambdaEvent({ httpMethod: 'POST', headers, body: text })
      if (statusCode >= 300) throw new Error(`The handler returned status ${statusCode}.`)
    },
  }
  return timeTasks(functions, 0.1)
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const origin = await startReceiver()
  const failingUrl = new ReceiverGroup('failing', 1).getUrl(origin, 0)
  const sdkTrials = [KB, MIB].map((bytes) => () => timeSdkFunctions(bytes))
  const tables = [await compareInputSizes('SDK functions, on 1 KB and 1 MiB', sdkTrials, options)]
  for (const engine of ENGINES) {
    const trials: Trial<DurationsMs>[] = []
    for (const deliveryCount of [SMALL_HISTORY_DELIVERIES, options.readHistory]) {
      const lacre = await startLacre({ engine })
      // The tracker does not know seeded events, so the deliveries that a job resends must not arrive.
      const workload = await Workload.create(lacre, { tenantCount: 4, origins: [origin], behaviour: 'hung' })
      await seedHistory(lacre, deliveryCount, 4)
      const dataCommandDurationsMs = engine === 'SQLite' ? await timeDataCommands(lacre) : {}
      trials.push(async () => ({
        ...(await timeApiCalls(lacre, workload, failingUrl)),
        ...(await timeRemoteCommands(lacre)),
        ...dataCommandDurationsMs,
      }))
    }
    const title = `Calls and commands on ${engine}, with ${SMALL_HISTORY_DELIVERIES} and ${options.readHistory} deliveries stored`
    tables.push(await compareInputSizes(title, trials, options))
  }
  return tables
}
