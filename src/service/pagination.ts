import { validateTime } from '../domain/event-input.ts'
import { type IdPrefix, isId } from '../domain/ids.ts'
import { Problem } from '../domain/problem.ts'
import type { Page, PageQuery, TimeRange } from '../store/index.ts'

export const PAGE_SIZE = { default: 50, max: 1000 }

export interface PageInput {
  limit?: number | undefined
  cursor?: string | undefined
}

export interface RangeInput {
  since?: string | undefined
  until?: string | undefined
}

export interface List<Item> {
  data: Item[]
  next_cursor: string | null
}

/** `cursorFormat` describes a decoded cursor of this list: an id with that prefix, or text matching that pattern. */
export function parsePageQuery(
  { limit = PAGE_SIZE.default, cursor }: PageInput,
  cursorFormat: IdPrefix | RegExp,
): PageQuery {
  if (cursor === undefined) return { limit, cursor }
  const decodedCursor = Buffer.from(cursor, 'base64url').toString()
  const isValid =
    typeof cursorFormat === 'string' ? isId(decodedCursor, cursorFormat) : cursorFormat.test(decodedCursor)
  if (!isValid) throw new Problem('invalid_cursor', { field: 'cursor' })
  return { limit, cursor: decodedCursor }
}

export function toList<Row, Item>({ rows, nextCursor }: Page<Row>, toView: (row: Row) => Item): List<Item> {
  return {
    data: rows.map((row) => toView(row)),
    next_cursor: nextCursor && Buffer.from(nextCursor).toString('base64url'),
  }
}

export function parseTimeRange(input: RangeInput): Record<keyof TimeRange, number | undefined> {
  const [since, until] = (['since', 'until'] as const).map((name) =>
    input[name] === undefined ? undefined : validateTime(input[name], name),
  )
  if (since !== undefined && until !== undefined && until < since)
    throw new Problem('invalid_time_range', { field: 'until' })
  return { since, until }
}
