import { once } from 'node:events'
import Table from 'cli-table3'
import type { List } from '../sdk/api/list.ts'
import { escapeControlCharacters } from './escape.ts'

const MAX_PAGE_SIZE = 200
const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle'
    .split(' ')
    .map((part) => [part, '']),
)

export interface OutputFlags {
  json?: boolean
}

export interface ListFlags extends OutputFlags {
  limit: number
  all?: boolean
}

/** Maps each column heading to a function that returns the cell value of an item. */
export type Columns<Item> = Record<string, (item: Item) => unknown>

export async function printLine(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain')
}

/** Writes a message to standard error, so that standard output stays machine-readable. */
export function printMessage(text: string): void {
  process.stderr.write(`${escapeControlCharacters(text)}\n`)
}

export function formatJson(value: unknown): string {
  return escapeControlCharacters(JSON.stringify(value))
}

/** Collapses whitespace, and truncates `text` to `maxLength` characters. */
export function truncateText(text: string | null | undefined, maxLength: number): string | undefined {
  return text?.replace(/\s+/g, ' ').replace(new RegExp(`^(.{${maxLength}}).+`, 'u'), '$1…')
}

function formatCell(value: unknown): string {
  if (value === null || value === undefined) return '-'
  if (Array.isArray(value)) return value.map(formatCell).join(', ') || '-'
  return typeof value === 'object' ? formatJson(value) : escapeControlCharacters(String(value))
}

function alignColumns(rows: unknown[][]): string {
  const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 2 }
  const table = new Table({ chars: NO_BORDERS, style })
  table.push(...rows.map((row) => row.map(formatCell)))
  return table
    .toString()
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
}

export function formatTable<Item>(items: Item[], columns: Columns<Item>): string {
  const rows = items.map((item) => Object.values(columns).map((getCellValue) => getCellValue(item)))
  return alignColumns([Object.keys(columns), ...rows])
}

export function printRecord(record: object, { json }: OutputFlags): Promise<void> {
  if (json) return printLine(formatJson(record))
  const nameWidth = Math.max(...Object.keys(record).map((name) => name.length)) + 2
  const lines = Object.entries(record).map(([name, value]) => name.padEnd(nameWidth) + formatCell(value))
  return printLine(lines.join('\n'))
}

/** Prints one page at a time, so that memory use does not depend on the length of the list. */
export async function printList<Item>(
  createList: (query: { limit: number }) => List<Item>,
  columns: Columns<Item>,
  { json, limit, all }: ListFlags,
): Promise<void> {
  const maxItems = all ? Number.POSITIVE_INFINITY : limit
  let printedCount = 0
  for await (const { data, next_cursor } of createList({
    limit: Math.min(maxItems, MAX_PAGE_SIZE),
  }).pages()) {
    const items = data.slice(0, maxItems - printedCount)
    if (items.length > 0)
      await printLine(
        json ? (printedCount ? ',' : '[') + items.map(formatJson).join('\n,') : formatTable(items, columns),
      )
    printedCount += items.length
    if (printedCount < maxItems) continue
    if (next_cursor || items.length < data.length)
      printMessage('There are more items. Increase --limit, or pass --all.')
    break
  }
  if (json) await printLine(printedCount ? ']' : '[]')
  else if (printedCount === 0) printMessage('No items found.')
}
