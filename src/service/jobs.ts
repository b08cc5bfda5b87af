import { assertTenantAccess, resolveTenantFilter } from '../domain/access.ts'
import { getIdBoundary } from '../domain/ids.ts'
import { Problem } from '../domain/problem.ts'
import { formatTime } from '../lib/time-format.ts'
import { JOB_STATUSES, type JobRow } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { assertEnabled, findEndpoint } from './endpoints/find.ts'
import { assertIdFormat, formatCreatedAt } from './ids.ts'
import { type List, type PageInput, parsePageQuery, parseTimeRange, toList } from './pagination.ts'
import type { CallContext } from './service.ts'

export { JOB_STATUSES }

const MAX_RUNNING_JOBS_PER_ENDPOINT = 3

interface JobView
  extends Pick<
    JobRow,
    'id' | 'tenant' | 'endpoint_id' | 'kind' | 'status' | 'total' | 'processed' | 'queued'
  > {
  since: string
  until: string
  only_missing: boolean
  created_at: string
  finished_at: string | null
}

interface JobInput {
  since: string
  until?: string
  only_missing?: boolean
}

function toJobView({ cursor, ...job }: JobRow): JobView {
  return {
    ...job,
    total: Math.max(job.total, job.processed),
    since: formatTime(job.since),
    until: formatTime(job.until),
    only_missing: job.only_missing === 1,
    created_at: formatCreatedAt(job),
    finished_at: formatTime(job.finished_at),
  }
}

export async function startJob(
  call: CallContext,
  kind: JobRow['kind'],
  endpointId: string,
  input: JobInput,
): Promise<JobView> {
  const { store, clock, ids } = call.service
  const { since = 0, until: requestedUntil = Number.POSITIVE_INFINITY } = parseTimeRange(input)
  const endpoint = assertEnabled(await findEndpoint(call, endpointId))
  const now = clock.now()
  // Later events are queued normally. Including them would prevent the job from finishing.
  const range = { since, until: Math.min(requestedUntil, now + 1) }
  const { tenant } = endpoint
  const job: JobRow = {
    id: ids.generateId('job', now),
    tenant,
    endpoint_id: endpointId,
    kind,
    status: 'running',
    ...range,
    only_missing: input.only_missing ? 1 : 0,
    cursor: getIdBoundary(kind === 'recover' ? 'dlv' : 'evt', since),
    total: await (kind === 'recover'
      ? store.reader.countFailed(endpointId, range)
      : store.reader.countEvents(tenant, range)),
    processed: 0,
    queued: 0,
    finished_at: null,
  }
  if (
    await store.createJob(
      job,
      MAX_RUNNING_JOBS_PER_ENDPOINT,
      createAuditEntry(call, `endpoint.${kind}ed`, endpoint, input),
    )
  )
    return toJobView(job)
  throw new Problem('too_many_jobs', { limit: MAX_RUNNING_JOBS_PER_ENDPOINT })
}

export async function getJob({ service, caller }: CallContext, id: string): Promise<JobView> {
  return toJobView(
    assertTenantAccess(caller, await service.store.getJob(assertIdFormat(id, 'job', 'job')), 'job'),
  )
}

export async function listJobs(
  { service, caller }: CallContext,
  query: PageInput & { tenant?: string; endpoint_id?: string },
): Promise<List<JobView>> {
  const filters = { endpoint_id: query.endpoint_id, tenant: resolveTenantFilter(caller, query.tenant) }
  return toList(
    await service.store.reader.listJobs({ ...filters, ...parsePageQuery(query, 'job') }),
    toJobView,
  )
}

export async function cancelJob(call: CallContext, id: string): Promise<JobView> {
  await getJob(call, id)
  await call.service.store.cancelJob(id, call.service.clock.now())
  return getJob(call, id)
}
