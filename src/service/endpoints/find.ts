import { assertTenantAccess } from '../../domain/access.ts'
import type { Endpoint, EndpointSettings } from '../../domain/endpoint.ts'
import { Problem } from '../../domain/problem.ts'
import { fromEndpointRow } from '../../store/index.ts'
import { assertIdFormat } from '../ids.ts'
import type { CallContext } from '../service.ts'

export type StoredEndpoint = Endpoint & { failing_since: number | null }

/** Reads the database instead of the cache, so that the result includes writes by other nodes. */
export async function findEndpoint({ service, caller }: CallContext, id: string): Promise<StoredEndpoint> {
  const row = assertTenantAccess(
    caller,
    await service.store.getEndpoint(assertIdFormat(id, 'whe', 'endpoint')),
    'endpoint',
  )
  return { ...fromEndpointRow(row, service.cipher), failing_since: row.failing_since }
}

export function assertEnabled(endpoint: Endpoint): Endpoint {
  if (endpoint.disabled_reason === null) return endpoint
  throw new Problem('endpoint_disabled')
}

export function assertKind(endpoint: Endpoint, kind: EndpointSettings['kind']): Endpoint {
  if (endpoint.settings.kind === kind) return endpoint
  throw new Problem('wrong_endpoint_kind', { expected: kind, actual: endpoint.settings.kind })
}
