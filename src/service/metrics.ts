import { Counter, Gauge, Registry } from 'prom-client'
import { waitWithTimeout } from '../lib/async/wait-with-timeout.ts'
import { SECOND } from '../lib/clock.ts'
import { assertReady } from './readiness.ts'
import type { Service } from './service.ts'

export const METRICS_CONTENT_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE

/** Below Prometheus's default scrape timeout of 10 s, so that a hung database does not hide the node's metrics. */
const DATABASE_TIMEOUT_MS = 4 * SECOND

function addGauge(registry: Registry, name: string, help: string, value: number): void {
  new Gauge({ name, help, registers: [registry] }).set(value)
}

function addGaugeByState(
  registry: Registry,
  name: string,
  help: string,
  values: Record<string, number>,
  divisor = 1,
): void {
  const gauge = new Gauge({ name, help, labelNames: ['state'], registers: [registry] })
  for (const [state, value] of Object.entries(values)) gauge.set({ state }, value / divisor)
}

function addCounter(registry: Registry, name: string, help: string, value: number): void {
  new Counter({ name, help, registers: [registry] }).inc(value)
}

function collectProcessMetrics({ version, settings: { role } }: Service): Registry {
  const registry = new Registry()
  const { user, system } = process.cpuUsage()
  const activeMs = performance.eventLoopUtilization().active
  new Gauge({
    name: 'lacre_info',
    help: 'The version and role of this node.',
    labelNames: ['version', 'role'],
    registers: [registry],
  }).set({ version, role }, 1)
  addCounter(registry, 'lacre_process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6)
  addCounter(
    registry,
    'lacre_event_loop_busy_seconds_total',
    'Active time of the main event loop.',
    activeMs / SECOND,
  )
  try {
    addGauge(registry, 'lacre_process_resident_memory_bytes', 'Resident memory.', process.memoryUsage.rss())
  } catch {
    // `rss()` opens a file, which fails at the file descriptor limit.
  }
  return registry
}

async function collectDatabaseMetrics({ store, clock }: Service): Promise<Registry> {
  const [overview, dueAgesMs, outbox] = await Promise.all([
    store.reader.getOverview(clock.now()),
    store.reader.getOldestDueAges(clock.now()),
    store.capabilities.outbox && store.reader.getOutboxStats(clock.now()),
  ])
  const registry = new Registry()
  const { endpoints, failing_endpoints: failing, disabled_endpoints: disabled } = overview
  addGauge(registry, 'lacre_deliveries_pending', 'Pending deliveries, due or not.', overview.pending)
  addGaugeByState(
    registry,
    'lacre_oldest_due_age_seconds',
    'How long the oldest due delivery has been due.',
    dueAgesMs,
    SECOND,
  )
  addGaugeByState(registry, 'lacre_endpoints', 'Endpoints, by state.', {
    healthy: endpoints - failing - disabled,
    failing,
    disabled,
  })
  if (outbox) {
    addGauge(
      registry,
      'lacre_outbox_oldest_age_seconds',
      'Age of the oldest outbox row.',
      outbox.oldestAgeMs / SECOND,
    )
    addGauge(registry, 'lacre_outbox_refusals', 'Outbox events that were rejected.', outbox.refusalCount)
  }
  return registry
}

/** Renders the Prometheus text. If the database is unavailable, only its gauges are omitted. */
export async function renderMetrics(service: Service): Promise<string> {
  const databaseMetrics = collectDatabaseMetrics(service)
  const [isReady, isDatabaseReadable] = await Promise.all([
    assertReady(service).then(
      () => true,
      () => false,
    ),
    waitWithTimeout(service.clock, DATABASE_TIMEOUT_MS, databaseMetrics).catch(() => false),
  ])
  const health = new Registry()
  addGauge(health, 'lacre_ready', 'Whether /readyz passes.', Number(isReady))
  addGauge(
    health,
    'lacre_database_readable',
    'Whether the backlog could be read.',
    Number(isDatabaseReadable),
  )
  return Registry.merge([
    health,
    service.metrics.registry,
    ...(isDatabaseReadable ? [await databaseMetrics] : []),
    collectProcessMetrics(service),
  ]).metrics()
}
