import { startProxy, startTokenServer } from '../harness/auxiliary-servers.ts'
import { createCertificate } from '../harness/certificate.ts'
import { createSaturationTrial, type RoundResult } from '../harness/measure.ts'
import { formatSize, KB, MIB } from '../harness/payload.ts'
import { runWithPullConsumer } from '../harness/pull-consumer.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload, type WorkloadOptions } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'
import { RATE_COLUMN } from '../report/table.ts'
import { type Lacre, startLacre } from '../senders/lacre.ts'

interface Feature extends Partial<WorkloadOptions> {
  /** The name of the feature to compare with: the same setup with this feature disabled. */
  baseline?: string
  endpoint?: object
  /** Additional endpoints per tenant, whose filters match nothing. */
  unmatchedEndpointCount?: number
  server?: Lacre
  isPull?: boolean
}

const DEFAULT_BASELINE = 'plain'
const TENANT_COUNT = 8
/** Lower than `--window`, since these rounds are short. */
const MAX_IN_FLIGHT_BY_SIZE = { [KB]: 1000, [MIB]: 8 }
const VALIDATED_EVENT_TYPE = 'deal.checked'
const SCHEMA = {
  type: 'object',
  required: ['reference', 'stage', 'items'],
  properties: {
    stage: { enum: ['won', 'lost'] },
    items: {
      type: 'array',
      items: { type: 'object', required: ['sku'], properties: { quantity: { type: 'integer' } } },
    },
  },
}

async function setUpFeatures(): Promise<{ lacre: Lacre; features: Record<string, Feature> }> {
  const { certificatePath: file, ...keyPair } = createCertificate()
  const environment = { NODE_EXTRA_CA_CERTS: file }
  const lacre = await startLacre({ environment })
  await lacre.request('PUT', `/v1/event_types/${VALIDATED_EVENT_TYPE}`, { schema: SCHEMA })
  const httpsOrigins = [await startReceiver({ tls: keyPair })]
  const mutualTls = { ...keyPair, ca: keyPair.cert }
  const filter = { 'data.stage': 'won', 'data.owner.id': [1, 2] }
  const oauth2 = { token_url: await startTokenServer(), client_id: 'bench', client_secret: 'bench-secret' }
  const features: Record<string, Feature> = {
    [DEFAULT_BASELINE]: {},
    standard: { endpoint: { schemes: ['standard'] } },
    ed25519: { endpoint: { schemes: ['ed25519'] } },
    'svix, no envelope': { endpoint: { schemes: ['svix'], envelope: false } },
    'filter on 1 endpoint': { endpoint: { filter } },
    'filters on 100 endpoints, 1 matching': { endpoint: { filter }, unmatchedEndpointCount: 99 },
    '100 endpoints': { tenantCount: 1, fanOut: 100 },
    'filters on 100 endpoints, all matching': {
      baseline: '100 endpoints',
      tenantCount: 1,
      fanOut: 100,
      endpoint: { filter },
    },
    ordered: { endpoint: { ordered: true } },
    'rate_limit, not reached': { endpoint: { rate_limit: 10_000 } },
    'max_concurrency 64': { endpoint: { max_concurrency: 64 } },
    'own timeout and schedule': { endpoint: { timeout_seconds: 5, retry_schedule: [10, 60] } },
    pull: { endpoint: { kind: 'pull', url: undefined }, isPull: true },
    'JSON Schema': { type: VALIDATED_EVENT_TYPE },
    'custom headers': { endpoint: { headers: { 'x-api-key': 'bench', 'x-region': 'south' } } },
    'Basic credentials': { origins: [(await startReceiver()).replace('//', '//bench:secret@')] },
    oauth2: { endpoint: { oauth2 } },
    HTTPS: { origins: httpsOrigins },
    'private CA and client certificate': {
      baseline: 'HTTPS',
      origins: [await startReceiver({ tls: { ...mutualTls, requestCert: true } })],
      endpoint: { tls: mutualTls },
    },
    proxy: {
      baseline: 'HTTPS',
      origins: httpsOrigins,
      server: await startLacre({ environment, flags: ['--proxy', await startProxy()] }),
    },
  }
  return { lacre, features }
}

async function createFeatureTrial(
  lacre: Lacre,
  feature: Feature,
  workloadOptions: WorkloadOptions,
): Promise<Trial<RoundResult>> {
  const { server = lacre, endpoint, unmatchedEndpointCount = 0, isPull, ...overrides } = feature
  async function createEndpoint(tenant: string, url: string): Promise<string> {
    for (let index = 0; index < unmatchedEndpointCount; index++) {
      await server.createEndpoint(tenant, url, {
        filter: { 'data.stage': 'won', 'data.owner.id': 100 + index },
      })
    }
    return server.createEndpoint(tenant, url, endpoint)
  }
  const workload = await Workload.create(server, { ...workloadOptions, ...overrides, createEndpoint })
  const trial = createSaturationTrial(workload)
  return isPull ? (options) => runWithPullConsumer(server, workload, trial(options)) : trial
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const { lacre, features } = await setUpFeatures()
  const getBaselineName = (name: string): string => features[name]?.baseline ?? DEFAULT_BASELINE
  const selectedNames = Object.keys(features).filter((name) => name.includes(options.only))
  if (selectedNames.length === 0) throw new Error(`No feature's name contains "${options.only}".`)
  const names = new Set([DEFAULT_BASELINE, ...selectedNames.flatMap((name) => [getBaselineName(name), name])])
  const origins = [await startReceiver()]
  const tables: Table[] = []
  for (const payloadBytes of [KB, MIB] as const) {
    const trials: Record<string, Trial<RoundResult>> = {}
    for (const name of names) {
      trials[name] = await createFeatureTrial(lacre, features[name] as Feature, {
        tenantCount: TENANT_COUNT,
        origins,
        payloadBytes,
      })
    }
    const rounds = await interleaveTrials(trials, {
      ...shortenRounds(options, 3),
      window: MAX_IN_FLIGHT_BY_SIZE[payloadBytes] as number,
    })
    const rows = [...rounds].map(([featureName, { rate, cpuMicroseconds }]) => ({
      Feature: featureName,
      [RATE_COLUMN]: rate,
      'CPU µs each': cpuMicroseconds,
      Baseline: getBaselineName(featureName),
      '% of baseline': (100 * rate) / (rounds.get(getBaselineName(featureName)) as RoundResult).rate,
    }))
    tables.push({ title: `Features on against off, ${formatSize(payloadBytes)}`, rows })
  }
  return tables
}
