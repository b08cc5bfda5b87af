import { Skeleton } from '@mantine/core'
import type { UseQueryResult } from '@tanstack/react-query'
import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isApiError } from '../api.ts'
import { getErrorMessage, getInvalidFieldLabel } from '../i18n/error-message.ts'
import { EmptyState } from './card.tsx'
import { Notice } from './status.tsx'

export function ProblemNotice({ error }: { error: Error | null }): ReactNode {
  // Subscribes to language changes.
  useTranslation()
  return (
    error && (
      <Notice tone="danger" role="alert" title={getInvalidFieldLabel(error)}>
        {getErrorMessage(error)}
      </Notice>
    )
  )
}

/** Renders the data, error or loading state of `query`. Stale data stays visible if a refetch fails. */
export function QueryResult<Data>({
  query: { data, error },
  children,
}: {
  query: UseQueryResult<Data>
  children(data: Data): ReactNode
}): ReactNode {
  const { t } = useTranslation()
  if (isApiError(error, 'not_found'))
    return (
      <div className="card" role="alert">
        <EmptyState icon={SearchX} title={t('common.notFound')} description={getErrorMessage(error)} />
      </div>
    )
  if (data !== undefined) return children(data)
  return (
    <div className="loading" aria-busy={!error}>
      {error ? (
        <ProblemNotice error={error} />
      ) : (
        [90, 70, 80].map((width) => <Skeleton key={width} h={14} w={`${width}%`} />)
      )}
    </div>
  )
}
