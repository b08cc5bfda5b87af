import { execFileSync } from 'node:child_process'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { MINUTE } from '../../src/lib/clock.ts'
import { ALL_ATTEMPTS_SQL, countRows, publishIdenticalEvents } from '../support/database-rows.ts'
import { createTemporaryDirectory, ENGINES, runQuery } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const runPromtool = (args: string[], input?: string) =>
  execFileSync(ensureSystemProgram('promtool'), args, { input, encoding: 'utf8' })

async function scrapeMetrics(lacre): Promise<Record<string, number>> {
  const { text } = await lacre.sendRequest('GET', '/metrics')
  return Object.fromEntries(
    [...text.matchAll(/^(\w\S*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  )
}

describe.each(ENGINES)('on %s', (engine) => {
  test('metrics count events, attempts and errors, and traffic adds no series', async () => {
    const lacre = await startLacre(engine)
    const metricsBefore = await scrapeMetrics(lacre)
    const receiver = await startReceiver(({ path }) => (path === '/healthy' ? 200 : 500))
    for (const settings of [
      { url: `${receiver.url}/healthy` },
      { url: receiver.url, retry_schedule: [] },
      { kind: 'pull' },
    ])
      await lacre.createEndpoint(settings)
    await publishIdenticalEvents(lacre, 4)
    for (const _ of [1, 2]) await lacre.publishEvent({ idempotency_key: 'once' })
    await lacre.sendRequest('POST', '/v1/events', { type: 'no data' })
    await expect.poll(() => countRows(lacre.data, ALL_ATTEMPTS_SQL)).toBe(10)
    lacre.clock.advanceTime(10 * MINUTE)

    await expect
      .poll(() => scrapeMetrics(lacre))
      .toMatchObject({
        lacre_ready: 1,
        lacre_events_accepted_total: 5,
        'lacre_attempts_total{outcome="success"}': 5,
        'lacre_attempts_total{outcome="http_status"}': 5,
        lacre_deliveries_exhausted_total: 5,
        'lacre_requests_refused_total{code="invalid_value"}': 1,
        'lacre_attempt_duration_seconds_bucket{le="30"}': 10,
        'lacre_first_attempt_delay_seconds_bucket{le="60"}': 10,
        lacre_deliveries_pending: 5,
        'lacre_endpoints{state="failing"}': 1,
        'lacre_endpoints{state="healthy"}': 2,
        'lacre_oldest_due_age_seconds{state="healthy"}': 0,
      })
    const metricsAfter = await scrapeMetrics(lacre)
    expect(metricsAfter['lacre_oldest_due_age_seconds{state="pull"}']).toBeGreaterThanOrEqual(600)
    expect(Object.keys(metricsAfter)).toEqual(Object.keys(metricsBefore))
    expect(Object.keys(metricsAfter).filter((name) => !name.startsWith('lacre_'))).toEqual([])
    const { text, headers } = await lacre.sendRequest('GET', '/metrics')
    expect(headers.get('content-type')).toContain('text/plain; version=0.0.4')
    expect(runPromtool(['check', 'metrics'], text)).toBe('')
  })
})

test('backlog age grows with no delivery node; a delivery-only node serves metrics to admins only', async () => {
  const apiNode = await startLacre('PostgreSQL', { role: 'api' })
  await apiNode.createEndpoint({ url: (await startReceiver()).url })
  await apiNode.publishEvent()
  await runQuery(apiNode.data.databaseUrl, `SELECT lacre.publish('a', '1')`)
  apiNode.clock.advanceTime(10 * MINUTE)
  const backlogMetrics = await scrapeMetrics(apiNode)
  expect(backlogMetrics['lacre_oldest_due_age_seconds{state="healthy"}']).toBeGreaterThan(599)
  expect(backlogMetrics.lacre_outbox_oldest_age_seconds).toBeGreaterThan(599)

  const { key } = await apiNode.requestJson('POST', '/v1/api_keys', { role: 'viewer', tenant: 'acme' })
  const deliveryNode = await startLacre('PostgreSQL', { ...apiNode.data, role: 'delivery' })
  await expect
    .poll(() => scrapeMetrics(deliveryNode))
    .toMatchObject({ 'lacre_attempts_total{outcome="success"}': 2, lacre_outbox_oldest_age_seconds: 0 })
  expect((await deliveryNode.authenticateWith(key).sendRequest('GET', '/metrics')).status).toBe(403)
  expect((await deliveryNode.authenticateWith(null).sendRequest('GET', '/metrics')).status).toBe(401)
})

test('promtool accepts the configuration, and the alerts fire when they should', () => {
  const directory = createTemporaryDirectory()
  cpSync('deploy/prometheus', directory, { recursive: true })
  writeFileSync(join(directory, 'lacre.key'), 'a key')
  expect(runPromtool(['check', 'config', join(directory, 'prometheus.yml')])).toContain('SUCCESS')
  expect(runPromtool(['test', 'rules', join(directory, 'alerts.test.yml')])).toContain('SUCCESS')
})

test('the dashboard and the alerts query only existing series, and the manual lists them all', async () => {
  const seriesNames = Object.keys(await scrapeMetrics(await startLacre('PostgreSQL')))
  const { panels } = JSON.parse(readFileSync('deploy/grafana-dashboard.json', 'utf8'))
  const panelQueries = panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m')),
  )
  const rulesFile = join(createTemporaryDirectory(), 'charts.yml')
  writeFileSync(
    rulesFile,
    JSON.stringify({
      groups: [
        { name: 'charts', rules: panelQueries.map((expr, index) => ({ record: `chart_${index}`, expr })) },
      ],
    }),
  )
  expect(runPromtool(['check', 'rules', rulesFile])).toContain(`${panelQueries.length} rules found`)

  const alerts = parse(readFileSync('deploy/prometheus/alerts.yml', 'utf8')).groups[0].rules
  for (const expr of [...panelQueries, ...alerts.map((alert) => alert.expr)]) {
    for (const [, name, selector = ''] of expr.matchAll(/(lacre_\w+)(?:\{(.*?)\})?/g)) {
      const matchingSeries = seriesNames.filter((seriesName) => seriesName.split('{')[0] === name).join()
      expect(matchingSeries, expr).not.toBe('')
      for (const [, label, values] of selector.matchAll(/\b(?!job)(\w+)=~?"(.*?)"/g))
        for (const value of values.split('|')) expect(matchingSeries, expr).toContain(`${label}="${value}"`)
      for (const [, label] of expr.matchAll(/by \((?!job)(\w+)\)/g))
        expect(matchingSeries, expr).toContain(`${label}="`)
    }
  }
  const monitoringDocs = readFileSync('docs/monitoring.md', 'utf8')
  const metricNames = seriesNames.map((name) => name.replace(/(_bucket|_sum|_count)?(\{.*)?$/, ''))
  for (const name of [...metricNames, ...alerts.map(({ alert }) => alert)])
    expect(monitoringDocs).toContain(`\`${name}\``)
})
