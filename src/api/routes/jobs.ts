import { Type } from '@sinclair/typebox'
import { cancelJob, getJob, JOB_STATUSES, listJobs, startJob } from '../../service/jobs.ts'
import { defineRoute, MANAGE_ROLES, READ_ROLES } from '../route.ts'
import {
  Count,
  CreatedAt,
  createEnumSchema,
  createIdParams,
  createIdSchema,
  createListSchema,
  createNullableSchema,
  createObjectSchema,
  describeField,
  EndpointFilter,
  OwnerTenant,
  PaginationParameters,
  TenantFilter,
  Time,
} from '../schema.ts'

const Since = describeField(Time, 'The inclusive start of the range, by time of acceptance.')
const RANGE_FIELDS = {
  since: Since,
  until: Type.Optional(describeField(Time, 'The exclusive end of the range. Defaults to now.')),
}
const OnlyMissing = Type.Boolean({
  description: 'If true, a replay skips events that have a succeeded or pending delivery to the endpoint.',
})

const RecoverRequest = createObjectSchema(RANGE_FIELDS, 'RecoverRequest', 'The range of a recover job.')
const ReplayRequest = createObjectSchema(
  { ...RANGE_FIELDS, only_missing: Type.Optional({ ...OnlyMissing, default: false }) },
  'ReplayRequest',
  'The range and options of a replay job.',
)

const Job = createObjectSchema(
  {
    id: createIdSchema('job'),
    tenant: OwnerTenant,
    endpoint_id: createIdSchema('endpoint'),
    kind: createEnumSchema(['recover', 'replay'], { description: 'The operation that started it.' }),
    status: createEnumSchema(JOB_STATUSES, {
      description: '`done` means that everything is queued. The deliveries have their own status.',
    }),
    since: Since,
    until: describeField(Time, 'The exclusive end of the range.'),
    only_missing: OnlyMissing,
    total: Type.Integer({ description: 'The number of failed deliveries, or of events, in the range.' }),
    processed: describeField(Count, 'How many of `total` the job has examined.'),
    queued: Type.Integer({ description: 'How many of `processed` became pending deliveries.' }),
    created_at: CreatedAt,
    finished_at: createNullableSchema(Time, 'When it finished or was cancelled.'),
  },
  'Job',
  'A recover or a replay, which runs in the background.',
)

export const jobRoutes = [
  defineRoute({
    id: 'recoverEndpoint',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/recover',
    summary: 'Recover failed deliveries',
    description:
      'Starts a job that retries each `failed` delivery of the endpoint in a time range. The endpoint ' +
      'must be enabled, and may run three jobs at a time.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: RecoverRequest,
    status: 202,
    response: Job,
    handle: (call) => startJob(call, 'recover', call.params.id, call.body),
  }),
  defineRoute({
    id: 'replayEndpoint',
    method: 'POST',
    path: '/v1/webhook_endpoints/{id}/replay',
    summary: 'Replay events',
    description:
      "Starts a job that sends the tenant's events in a time range to the endpoint again, if they match " +
      'its current `event_types` and `filter`. The endpoint must be enabled, and may run three jobs at a ' +
      'time.',
    roles: MANAGE_ROLES,
    params: createIdParams('endpoint'),
    body: ReplayRequest,
    status: 202,
    response: Job,
    handle: (call) => startJob(call, 'replay', call.params.id, call.body),
  }),
  defineRoute({
    id: 'listJobs',
    method: 'GET',
    path: '/v1/jobs',
    summary: 'List jobs',
    description: 'Returns recover and replay jobs, newest first.',
    roles: READ_ROLES,
    query: createObjectSchema({ ...TenantFilter, ...EndpointFilter, ...PaginationParameters }),
    response: createListSchema(Job),
    handle: (call) => listJobs(call, call.query),
  }),
  defineRoute({
    id: 'getJob',
    method: 'GET',
    path: '/v1/jobs/{id}',
    summary: 'Get a job',
    description: 'Returns the status and the progress of a job.',
    roles: READ_ROLES,
    params: createIdParams('job'),
    response: Job,
    handle: (call) => getJob(call, call.params.id),
  }),
  defineRoute({
    id: 'cancelJob',
    method: 'POST',
    path: '/v1/jobs/{id}/cancel',
    summary: 'Cancel a job',
    description: 'Stops a job. The deliveries that it has already queued are still sent.',
    roles: MANAGE_ROLES,
    params: createIdParams('job'),
    response: Job,
    handle: (call) => cancelJob(call, call.params.id),
  }),
]
