import { generateSigningSecret } from '../../delivery/request/signing-keys.ts'
import { resolveTargetTenant, resolveTenantFilter } from '../../domain/access.ts'
import {
  type Endpoint,
  type EndpointRef,
  type EndpointSettings,
  usesStandardSecret,
} from '../../domain/endpoint.ts'
import { Problem } from '../../domain/problem.ts'
import { waitWithTimeout } from '../../lib/async/wait-with-timeout.ts'
import { SECOND } from '../../lib/clock.ts'
import { fromEndpointRow, toEndpointRow } from '../../store/index.ts'
import { createAuditEntry } from '../audit.ts'
import { type List, type PageInput, parsePageQuery, toList } from '../pagination.ts'
import type { CallContext, Service } from '../service.ts'
import { findEndpoint } from './find.ts'
import { type EndpointInput, prepareChange } from './input.ts'
import { saveEndpointVersion } from './save-version.ts'
import { validateStandardSecret } from './validation.ts'
import { type EndpointView, type SecretView, toEndpointView, toSecretView } from './view.ts'

const MAX_BACKLOG_FAILURE_WAIT_MS = 2 * SECOND

export const DEFAULT_ENDPOINT_SETTINGS: EndpointSettings = {
  kind: 'push',
  url: null,
  description: null,
  event_types: null,
  filter: null,
  schemes: ['timestamped'],
  envelope: true,
  ordered: false,
  rate_limit: null,
  max_concurrency: null,
  timeout_seconds: null,
  retry_schedule: null,
}

export async function createEndpoint(
  call: CallContext,
  input: EndpointInput & { tenant?: string; secret?: string; kind?: EndpointSettings['kind'] },
): Promise<EndpointView & SecretView> {
  const { store, cacheInvalidator, cipher, ids, clock, settings } = call.service
  const { tenant: inputTenant, secret, kind = DEFAULT_ENDPOINT_SETTINGS.kind, ...changes } = input
  const tenant = resolveTargetTenant(call.caller, inputTenant)
  if (secret !== undefined && usesStandardSecret(changes.schemes ?? []))
    validateStandardSecret(secret, 'secret')
  const applyChanges = await prepareChange(call, changes)
  const credentials = {
    secrets: [generateSigningSecret(secret)],
    basic: null,
    headers: {},
    oauth2: null,
    tls: null,
  }
  const now = clock.now()
  const endpoint: Endpoint = {
    id: ids.generateId('whe', now),
    tenant,
    disabled_reason: null,
    version: 1,
    updated_at: now,
    ...applyChanges({ settings: { ...DEFAULT_ENDPOINT_SETTINGS, kind }, credentials }),
  }
  const auditEntry = createAuditEntry(call, 'endpoint.created', endpoint, input)
  const creation = store.createEndpoint(toEndpointRow(endpoint, cipher), settings.maxEndpoints, auditEntry)
  if (!(await cacheInvalidator.invalidateAfter(`tenant:${tenant}`, creation))) {
    throw new Problem('too_many_endpoints', { limit: settings.maxEndpoints })
  }
  return { ...toEndpointView({ ...endpoint, failing_since: null }, now), ...toSecretView(endpoint) }
}

export async function getEndpoint(call: CallContext, id: string): Promise<EndpointView> {
  return toEndpointView(await findEndpoint(call, id), call.service.clock.now())
}

export async function listEndpoints(
  { service: { store, cipher, clock }, caller }: CallContext,
  query: PageInput & { tenant?: string; health?: 'failing' | 'disabled' },
): Promise<List<EndpointView>> {
  const filters = { health: query.health, tenant: resolveTenantFilter(caller, query.tenant) }
  const page = await store.reader.listEndpoints({ ...filters, ...parsePageQuery(query, 'whe') })
  return toList(page, (row) =>
    toEndpointView({ ...fromEndpointRow(row, cipher), failing_since: row.failing_since }, clock.now()),
  )
}

export async function updateEndpoint(
  call: CallContext,
  id: string,
  input: EndpointInput & { status?: EndpointView['status'] },
): Promise<EndpointView> {
  const { service } = call
  const { status, ...changes } = input
  await findEndpoint(call, id)
  const applyChanges = await prepareChange(call, changes)
  const endpoint = await saveEndpointVersion(call, id, 'endpoint.updated', input, async (currentEndpoint) => {
    const changed = { ...currentEndpoint, ...applyChanges(currentEndpoint) }
    const isEnabling = status === 'enabled' && currentEndpoint.disabled_reason !== null
    // Deliveries that were pending when the endpoint was disabled must be failed first, or they would be sent.
    if (isEnabling) await service.dispatcher.pendingFailer.failPending(id)
    return {
      ...changed,
      disabled_reason: isEnabling
        ? null
        : (currentEndpoint.disabled_reason ?? (status === 'disabled' ? 'manual' : null)),
      failing_since:
        isEnabling || changed.settings.url !== currentEndpoint.settings.url
          ? null
          : currentEndpoint.failing_since,
    }
  })
  if (endpoint.disabled_reason !== null) await failPendingDeliveries(service, endpoint)
  else service.workNotifier.notifyEndpoint(endpoint)
  return toEndpointView(endpoint, service.clock.now())
}

export async function deleteEndpoint(call: CallContext, id: string): Promise<void> {
  const { store, cacheInvalidator, clock } = call.service
  const { tenant } = await findEndpoint(call, id)
  const auditEntry = createAuditEntry(call, 'endpoint.deleted', { id, tenant })
  await cacheInvalidator.invalidateAfter(
    `tenant:${tenant}`,
    store.deleteEndpoint({ id, tenant }, clock.now(), auditEntry),
  )
  await failPendingDeliveries(call.service, { id, tenant })
}

/** Waits up to `MAX_BACKLOG_FAILURE_WAIT_MS`. The remainder of a large backlog is failed after the response. */
async function failPendingDeliveries(
  { dispatcher, workNotifier, clock }: Service,
  endpoint: EndpointRef,
): Promise<void> {
  const backlogFailure = dispatcher.pendingFailer.tryFailPending(endpoint.id)
  workNotifier.notifyEndpoint(endpoint)
  await waitWithTimeout(clock, MAX_BACKLOG_FAILURE_WAIT_MS, backlogFailure)
}
