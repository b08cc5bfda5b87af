import { Type } from '@sinclair/typebox'
import { getOverview, getStats, STATS_RANGES } from '../../service/stats.ts'
import { ADMIN_ROLES, defineRoute, READ_ROLES } from '../route.ts'
import {
  Count,
  createEnumSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  EndpointFilter,
  TenantFilter,
  Time,
} from '../schema.ts'

const StatsRange = createEnumSchema(Object.keys(STATS_RANGES) as (keyof typeof STATS_RANGES)[], {
  title: 'StatsRange',
  description: 'How far back the statistics go. `1h` is counted by minute, and the others by hour.',
  default: '24h',
})
const StatsInterval = createObjectSchema(
  {
    start: describeField(Time, 'The start of the interval.'),
    succeeded: describeField(Count, 'The number of successful attempts.'),
    failed: describeField(Count, 'The number of failed attempts.'),
    average_duration_ms: createNullableSchema(
      Count,
      'The mean duration of an attempt. Null if there was none.',
    ),
  },
  'StatsInterval',
  'The attempts of one minute or hour.',
)
const Stats = createObjectSchema(
  {
    interval_seconds: describeField(Count, 'The length of each interval.'),
    data: Type.Array(StatsInterval, { description: 'The intervals, oldest first.' }),
  },
  'Stats',
  'Attempt counts over time.',
)

const Overview = createObjectSchema(
  {
    tenants: describeField(Count, 'The number of tenants.'),
    endpoints: describeField(Count, 'The number of endpoints.'),
    failing_endpoints: describeField(Count, 'The number of enabled endpoints that are failing.'),
    disabled_endpoints: describeField(Count, 'The number of disabled endpoints.'),
    pending: describeField(Count, 'The number of pending deliveries, due or not.'),
    oldest_pending_at: createNullableSchema(Time, 'When the oldest pending delivery was queued.'),
    oldest_due_at: createNullableSchema(Time, 'When the most overdue delivery became due.'),
  },
  'Overview',
  'Totals across all tenants.',
)

export const statsRoutes = [
  defineRoute({
    id: 'getStats',
    method: 'GET',
    path: '/v1/stats',
    summary: 'Get attempt statistics',
    description:
      'Returns the number of successful and failed attempts, and their mean duration, for each minute or ' +
      'hour.',
    roles: READ_ROLES,
    query: createObjectSchema({ range: Type.Optional(StatsRange), ...TenantFilter, ...EndpointFilter }),
    response: Stats,
    handle: (call) => getStats(call, call.query),
  }),
  defineRoute({
    id: 'getOverview',
    method: 'GET',
    path: '/v1/overview',
    summary: 'Get an overview',
    description: 'Returns the number of tenants, endpoints and pending deliveries.',
    roles: ADMIN_ROLES,
    response: Overview,
    handle: (call) => getOverview(call.service),
  }),
]
