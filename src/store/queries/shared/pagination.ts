import { type SelectQueryBuilder, sql } from 'kysely'
import { getIdBoundary, type IdPrefix } from '../../../domain/ids.ts'
import type { Page, PageQuery, TimeRange } from '../../interfaces/pagination.ts'
import type { Tables } from '../../schema/tables.ts'

type AnySelectQuery = SelectQueryBuilder<Tables, never, unknown>

export function getDefinedEntries<Column extends string>(
  filters: Record<Column, string | undefined>,
): [Column, string][] {
  return Object.entries(filters).filter(([, value]) => value !== undefined) as [Column, string][]
}

/** Adds `column = value` for each filter that is defined. */
export function whereEqual<Query extends AnySelectQuery>(
  query: Query,
  filters: Record<string, string | undefined>,
): Query {
  return getDefinedEntries(filters).reduce(
    (filteredQuery, [column, value]) => filteredQuery.where(sql.ref(column), '=', value) as Query,
    query,
  )
}

/**
 * Forces the index on `(column, id)`. The caller must then order by id in the same `direction`. With a plain `=` and
 * a common `value`, PostgreSQL scans the primary key, past the rows with other values. `IN (value, value)` keeps
 * `column` in the sort order, which only its own index provides.
 */
export function whereIndexed<Query extends AnySelectQuery>(
  query: Query,
  column: string,
  value: string | undefined,
  direction: 'asc' | 'desc' = 'asc',
): Query {
  if (value === undefined) return query
  return query.where(sql.ref(column), 'in', [value, value]).orderBy(sql.ref(column), direction) as Query
}

/**
 * Applies `filters` through the index of `indexColumn`. The caller must then order by id, descending. The other
 * filters are opaque expressions, so that the planner neither uses their indexes nor estimates few rows and sorts.
 */
export function whereWithLeadingIndex<Query extends AnySelectQuery>(
  query: Query,
  indexColumn: string,
  filters: Record<string, string | undefined>,
): Query {
  return getDefinedEntries(filters).reduce(
    (filteredQuery, [column, value]) =>
      column === indexColumn
        ? whereIndexed(filteredQuery, column, value, 'desc')
        : (filteredQuery.where(
            sql<boolean>`CASE WHEN ${sql.ref(column)} = ${value} THEN 1 END IS NOT NULL`,
          ) as Query),
    query,
  )
}

/** Returns a pattern for `LIKE … ESCAPE '!'`. */
export function buildContainsPattern(text: string): string {
  return `%${text.replace(/[%_!]/g, '!$&')}%`
}

type CursorRange = TimeRange & Pick<PageQuery, 'cursor'>

/** Ids sort by creation time, so a time range is an id range. Both bounds are exclusive. */
export function toIdRange(
  prefix: IdPrefix,
  { since, until, cursor }: CursorRange,
): Record<'afterId' | 'beforeId', string | undefined> {
  // Only the lower of the two upper bounds, so that the index scan starts there. `undefined` sorts last.
  const [beforeId] = [cursor, until === undefined ? undefined : getIdBoundary(prefix, until)].sort()
  return { afterId: since === undefined ? undefined : getIdBoundary(prefix, since), beforeId }
}

export function whereInRange<Query extends AnySelectQuery>(
  query: Query,
  prefix: IdPrefix,
  range: CursorRange,
): Query {
  const { afterId, beforeId } = toIdRange(prefix, range)
  const boundedQuery = beforeId === undefined ? query : query.where(sql.ref('id'), '<', beforeId)
  return (afterId === undefined ? boundedQuery : boundedQuery.where(sql.ref('id'), '>', afterId)) as Query
}

/** Selects `page.limit + 1` rows. The extra row tells `toPage` that another page follows. */
export function paginateNewestFirst<Query extends AnySelectQuery>(
  query: Query,
  prefix: IdPrefix,
  page: PageQuery & TimeRange,
): Query {
  return whereInRange(query, prefix, page)
    .orderBy(sql.ref('id'), 'desc')
    .limit(page.limit + 1) as Query
}

export function toPage<Row>(rows: Row[], limit: number, getCursor: (row: Row) => string): Page<Row> {
  const lastRow = rows[limit - 1]
  return {
    rows: rows.slice(0, limit),
    nextCursor: lastRow && rows.length > limit ? getCursor(lastRow) : null,
  }
}

export function getId({ id }: { id: string }): string {
  return id
}
