import { Button } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { List } from '../api.ts'
import { createRefetchInterval, SLOW_POLL_MS } from '../session/query-client.ts'
import { QueryResult } from './query-result.tsx'

interface PaginatedListProps<Item> {
  /** Identifies the list and its filters. A change resets the list to its first page. */
  queryKey: unknown[]
  listItems(page: { limit: number }): List<Item>
  pageSize?: number
  refreshMs?: number
  empty: ReactNode
  children(items: Item[]): ReactNode
}

/** Shows one page at a time, so that each poll is one request at any page depth. */
export function PaginatedList<Item>({
  queryKey,
  listItems,
  pageSize = 20,
  refreshMs = SLOW_POLL_MS,
  empty,
  children,
}: PaginatedListProps<Item>): ReactNode {
  const { t } = useTranslation()
  const listId = JSON.stringify(queryKey)
  const [pagination, setPagination] = useState({ listId, cursors: [] as string[] })
  if (pagination.listId !== listId) setPagination({ listId, cursors: [] })
  const cursors = pagination.listId === listId ? pagination.cursors : []
  const query = useQuery({
    queryKey: ['page', listId, pageSize, cursors.at(-1)],
    queryFn: () => listItems({ limit: pageSize }).page(cursors.at(-1)),
    placeholderData: keepPreviousData,
    refetchInterval: createRefetchInterval(refreshMs),
  })
  const renderPageButton = (label: string, targetCursors: string[] | null): ReactNode => (
    <Button
      variant="default"
      size="xs"
      disabled={!targetCursors}
      onClick={() =>
        targetCursors && !query.isPlaceholderData && setPagination({ listId, cursors: targetCursors })
      }
    >
      {label}
    </Button>
  )
  return (
    <QueryResult query={query}>
      {({ data, next_cursor }) => (
        <div>
          {data.length > 0 ? children(data) : empty}
          {(next_cursor || cursors.length > 0) && (
            <div className="pagination">
              {renderPageButton(t('common.previous'), cursors.length > 0 ? cursors.slice(0, -1) : null)}
              {renderPageButton(t('common.next'), next_cursor ? [...cursors, next_cursor] : null)}
            </div>
          )}
        </div>
      )}
    </QueryResult>
  )
}
