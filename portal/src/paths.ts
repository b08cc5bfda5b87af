// The router decodes only some percent-escapes, so ids are encoded with ~ in place of %.

function encodePathId(id: string): string {
  return encodeURIComponent(id).replaceAll('~', '%7E').replaceAll('%', '~')
}

export function decodePathId(segment: string): string {
  try {
    return decodeURIComponent(segment.replaceAll('~', '%'))
  } catch {
    return segment
  }
}

/** The tenant whose endpoints receive the notifications of all other tenants. */
export const OPERATOR_TENANT = 'lacre:operator'

export function getEndpointPath(id: string): string {
  return `/endpoints/${id}`
}

export function getEditEndpointPath(id: string): string {
  return `/endpoints/${id}/edit`
}

export function getNewEndpointPath(tenant?: string): string {
  return tenant === undefined ? '/new-endpoint' : `/new-endpoint/${encodePathId(tenant)}`
}

export function getTenantPath(id: string): string {
  return id === OPERATOR_TENANT ? '/alerts' : `/tenants/${encodePathId(id)}`
}
