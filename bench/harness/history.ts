/** Inserts a delivery history with SQL, since publishing ten million deliveries would take too long. */
import Sqlite from 'better-sqlite3'
import { getIdBoundary } from '../../src/domain/ids.ts'
import { getDatabasePath } from '../../src/store/sqlite/data-directory.ts'
import type { Lacre } from '../senders/lacre.ts'
import { createPayload, KB } from './payload.ts'

export const HISTORY_TYPES = ['deal.won', 'deal.lost', 'contact.created']
const HISTORY_SPAN_MS = 28 * 86_400_000
const FAILURE_INTERVAL = 20
const TICKS_PER_STATEMENT = 200
/** The bucket width and the retention of each series in `attempt_counts`, in milliseconds. */
const BUCKET_SERIES = [
  [60_000, 3_600_000],
  [3_600_000, HISTORY_SPAN_MS],
] as const
const ATTEMPT_DURATION_MS = 40

interface SqlConnection {
  execute(statement: string): Promise<unknown>
  selectRows<Row>(query: string): Promise<Row[]>
  close(): Promise<unknown>
}

/** A point in time at which every tenant has one event. */
interface Tick {
  time: number
  isFailed: boolean
}

async function openConnection({ database, dataDir }: Lacre): Promise<SqlConnection> {
  if (database) {
    const executeSql = (statement: string): Promise<{ rows: never[] }> =>
      database.client.query<never>(statement)
    await executeSql('SET search_path = lacre, public')
    return {
      execute: executeSql,
      selectRows: async (query) => (await executeSql(query)).rows,
      close: () => executeSql('VACUUM ANALYZE').then(() => executeSql('CHECKPOINT')),
    }
  }
  const sqlite = new Sqlite(getDatabasePath(dataDir))
  sqlite.exec('PRAGMA journal_mode = DELETE; PRAGMA cache_size = -500000; BEGIN')
  return {
    execute: async (statement) => sqlite.exec(statement),
    selectRows: async (query) => sqlite.prepare<[], never>(query).all(),
    close: async () => sqlite.exec('COMMIT').close(),
  }
}

function toSqlValues(rows: (string | number)[][]): string {
  const toSqlLiteral = (value: string | number): string =>
    typeof value === 'string' ? `'${value}'` : `${value}`
  return `VALUES ${rows.map((row) => `(${row.map(toSqlLiteral).join(',')})`).join(',')}`
}

/** Formats `sequence` as the 16 characters that follow the timestamp in an id. */
function toIdSuffix(sequenceNumber: number): string {
  return String(sequenceNumber).padStart(16, '0')
}

async function insertDeliveries(
  connection: SqlConnection,
  ticks: Tick[],
  offset: number,
  deliveriesPerEvent: number,
): Promise<void> {
  const rows = ticks.map(({ time, isFailed }, index) => [
    getIdBoundary('evt', time).slice('evt_'.length),
    time,
    new Date(time).toISOString(),
    HISTORY_TYPES[(offset + index) % HISTORY_TYPES.length] as string,
    isFailed ? 'failed' : 'succeeded',
  ])
  const withClause = `WITH ticks (id_prefix, started_at, iso_time, type, status) AS (${toSqlValues(rows)})`
  const fromClause = 'FROM ticks CROSS JOIN targets'
  await connection.execute(`
    ${withClause} INSERT INTO events (id, tenant, type, timestamp, delivery_count, size, data)
    SELECT 'evt_' || id_prefix || event_suffix, tenant, type, iso_time, ${deliveriesPerEvent}, ${KB}, '${createPayload(KB)}'
    ${fromClause} WHERE event_suffix = delivery_suffix;
    ${withClause} INSERT INTO completed_deliveries (id, tenant, endpoint_id, event_id, event_type, size,
      attempt_count, lease_version, status, started_at, duration_ms, status_code, response_body)
    SELECT 'dlv_' || id_prefix || delivery_suffix, tenant, endpoint_id, 'evt_' || id_prefix || event_suffix, type, ${KB}, 1, 1, status,
      CASE status WHEN 'succeeded' THEN started_at END, ${ATTEMPT_DURATION_MS}, 200, ''
    ${fromClause};
    ${withClause} INSERT INTO attempts (delivery_id, lease_version, number, started_at, duration_ms,
      status_code, error, error_reason, response_body)
    SELECT 'dlv_' || id_prefix || delivery_suffix, 1, 1, started_at, ${ATTEMPT_DURATION_MS}, 500, 'http_status', 'http_status', ''
    ${fromClause} WHERE status = 'failed'`)
}

/** Inserts a series for each endpoint, and one with an empty `endpoint_id` for the total. */
async function insertAttemptCounts(
  connection: SqlConnection,
  ticks: Tick[],
  deliveriesPerEvent: number,
  endpointCount: number,
): Promise<void> {
  for (const [widthMs, retentionMs] of BUCKET_SERIES) {
    const buckets = new Map<number, [start: number, succeeded: number, failed: number]>()
    for (const { time, isFailed } of ticks.filter(({ time }) => time > Date.now() - retentionMs)) {
      const start = time - (time % widthMs)
      const bucket = buckets.get(start) ?? [start, 0, 0]
      bucket[isFailed ? 2 : 1] += deliveriesPerEvent
      buckets.set(start, bucket)
    }
    if (buckets.size === 0) continue
    await connection.execute(`
      WITH buckets (start, succeeded, failed) AS (${toSqlValues([...buckets.values()])}),
      series (endpoint_id, tenant, multiplier) AS (SELECT id, tenant, 1 FROM endpoints UNION ALL SELECT '', '', ${endpointCount})
      INSERT INTO attempt_counts (endpoint_id, tenant, width, start, succeeded, failed, duration_ms)
      SELECT endpoint_id, tenant, ${widthMs}, start, succeeded * multiplier, failed * multiplier, (succeeded + failed) * multiplier * ${ATTEMPT_DURATION_MS}
      FROM buckets CROSS JOIN series`)
  }
}

/** Inserts about `deliveryCount` deliveries of 1 KB events, spread over the last four weeks. */
export async function seedHistory(
  lacre: Lacre,
  deliveryCount: number,
  deliveriesPerEvent: number,
): Promise<void> {
  await lacre.stop()
  const connection = await openConnection(lacre)
  const endpoints = await connection.selectRows<{ id: string; tenant: string }>(
    'SELECT id, tenant FROM endpoints',
  )
  const targets = endpoints.flatMap(({ id, tenant }, index) =>
    Array.from({ length: deliveriesPerEvent }, (_, deliveryIndex) => [
      tenant,
      id,
      toIdSuffix(index * deliveriesPerEvent),
      toIdSuffix(index * deliveriesPerEvent + deliveryIndex),
    ]),
  )
  await connection.execute(`
    CREATE TEMPORARY TABLE targets (tenant TEXT, endpoint_id TEXT, event_suffix TEXT, delivery_suffix TEXT);
    INSERT INTO targets ${toSqlValues(targets)}`)

  const tickCount = Math.ceil(deliveryCount / targets.length)
  const start = Date.now() - HISTORY_SPAN_MS
  const ticks = Array.from({ length: tickCount }, (_, index) => ({
    time: start + Math.floor((index * HISTORY_SPAN_MS) / tickCount),
    isFailed: index % FAILURE_INTERVAL === 0,
  }))
  for (let offset = 0; offset < tickCount; offset += TICKS_PER_STATEMENT) {
    await insertDeliveries(
      connection,
      ticks.slice(offset, offset + TICKS_PER_STATEMENT),
      offset,
      deliveriesPerEvent,
    )
  }
  await insertAttemptCounts(connection, ticks, deliveriesPerEvent, endpoints.length)
  await connection.close()
  await lacre.start()
}
