import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import { t } from 'i18next'
import { Check, CirclePause, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { type Endpoint, isApiError } from '../api.ts'
import { createRefetchInterval } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { StatusBadge } from '../ui/status.tsx'

export function useEndpoint(id: string): UseQueryResult<Endpoint> {
  const { api } = useSession()
  return useQuery({
    queryKey: ['endpoint', id],
    queryFn: () => api.endpoints.get(id),
    refetchInterval: createRefetchInterval(5000),
  })
}

export function getEndpointAddress({ url }: Pick<Endpoint, 'url'>): string {
  return url ?? t('endpoints.pull')
}

export function getEndpointName(endpoint: Endpoint): string {
  return endpoint.description || getEndpointAddress(endpoint)
}

/** For rows that have only the endpoint's `id`. Rows with the same `id` share one cached request. */
export function EndpointName({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const { data } = useQuery({
    queryKey: ['endpoint name', id],
    queryFn: () =>
      api.endpoints.get(id).catch((error) => (isApiError(error, 'not_found') ? null : Promise.reject(error))),
    staleTime: 60_000,
  })
  return (
    <div className="truncate">
      {data === null ? t('endpoints.deleted') : data ? getEndpointName(data) : '…'}
    </div>
  )
}

export function HealthBadge({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { t } = useTranslation()
  if (endpoint.status === 'disabled') {
    return (
      <StatusBadge tone={endpoint.disabled_reason === 'manual' ? 'neutral' : 'danger'} icon={CirclePause}>
        {t('endpoints.disabled')}
      </StatusBadge>
    )
  }
  return endpoint.failing_since ? (
    <StatusBadge tone="warning" icon={TriangleAlert}>
      {t('endpoints.failing')}
    </StatusBadge>
  ) : (
    <StatusBadge tone="success" icon={Check}>
      {t('endpoints.enabled')}
    </StatusBadge>
  )
}

export function EventTypeTags({
  types,
  maxCount = types?.length ?? 0,
}: {
  types: string[] | null
  maxCount?: number
}): ReactNode {
  const { t } = useTranslation()
  if (types === null) return <span className="muted">{t('endpoints.allEvents')}</span>
  return (
    <span className="tags">
      {[...new Set(types.slice(0, maxCount))].map((type) => (
        <code key={type} className="tag">
          {type}
        </code>
      ))}
      {types.length > maxCount && <span className="muted small">+{types.length - maxCount}</span>}
    </span>
  )
}
