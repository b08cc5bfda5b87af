export type Row = Record<string, string | number | null>

export interface Table {
  title: string
  note?: string
  rows: Row[]
}

export const RATE_COLUMN = 'Delivered/s'

export function formatCell(value: Row[string] | undefined): string {
  if (typeof value !== 'number') return value ?? ''
  if (!Number.isFinite(value)) return ''
  const formatOptions = Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }
  return value.toLocaleString('en-US', formatOptions)
}

export function toMarkdown({ title, note, rows }: Table): string {
  const columns = [...new Set(rows.flatMap(Object.keys))]
  const delimiterRow = columns.map((name) =>
    rows.some((row) => typeof row[name] === 'number') ? '---:' : '---',
  )
  const body = rows.map((row) => columns.map((name) => formatCell(row[name])))
  const lines = [columns, delimiterRow, ...body].map((cells) => `| ${cells.join(' | ')} |`)
  return [`### ${title}`, '', ...lines, '', ...(note ? [note, ''] : [])].join('\n')
}
