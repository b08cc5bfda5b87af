import { resolveTenantFilter } from '../domain/access.ts'
import { HOUR, MINUTE, SECOND } from '../lib/clock.ts'
import { formatTime } from '../lib/time-format.ts'
import type { Overview } from '../store/index.ts'
import { findEndpoint } from './endpoints/find.ts'
import { formatCreatedAt } from './ids.ts'
import type { CallContext, Service } from './service.ts'

export const STATS_RANGES = {
  '1h': { width: MINUTE, intervalCount: 60 },
  '24h': { width: HOUR, intervalCount: 24 },
  '7d': { width: HOUR, intervalCount: 7 * 24 },
  '30d': { width: HOUR, intervalCount: 30 * 24 },
}

interface Stats {
  interval_seconds: number
  data: { start: string; succeeded: number; failed: number; average_duration_ms: number | null }[]
}

interface OverviewView extends Omit<Overview, 'oldest_pending' | 'oldest_due_at'> {
  oldest_pending_at: string | null
  oldest_due_at: string | null
}

export async function getStats(
  call: CallContext,
  {
    range = '24h',
    endpoint_id,
    ...query
  }: { range?: keyof typeof STATS_RANGES; tenant?: string; endpoint_id?: string },
): Promise<Stats> {
  const { store, clock } = call.service
  const tenantFilter = resolveTenantFilter(call.caller, query.tenant)
  const endpointTenant =
    endpoint_id === undefined ? undefined : (await findEndpoint(call, endpoint_id)).tenant
  const { width, intervalCount } = STATS_RANGES[range]
  const currentIntervalIndex = Math.floor(clock.now() / width)
  const starts = Array.from(
    { length: intervalCount },
    (_, index) => (currentIntervalIndex - intervalCount + 1 + index) * width,
  )
  const rows = await store.reader.sumAttemptCounts({
    tenant: tenantFilter ?? endpointTenant,
    endpoint_id,
    width,
    starts,
  })
  const rowsByStart = new Map(rows.map((row) => [row.start, row]))
  const data = starts.map((start) => {
    const { succeeded = 0, failed = 0, duration_ms = 0 } = rowsByStart.get(start) ?? {}
    const attemptCount = succeeded + failed
    return {
      start: formatTime(start),
      succeeded,
      failed,
      average_duration_ms: attemptCount > 0 ? Math.round(duration_ms / attemptCount) : null,
    }
  })
  return { interval_seconds: width / SECOND, data }
}

export async function getOverview({ store, clock }: Service): Promise<OverviewView> {
  const { oldest_pending: id, oldest_due_at, ...counts } = await store.reader.getOverview(clock.now())
  return {
    ...counts,
    oldest_pending_at: id && formatCreatedAt({ id }),
    oldest_due_at: formatTime(oldest_due_at),
  }
}
