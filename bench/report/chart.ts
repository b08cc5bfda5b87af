import type { Results } from './results.ts'
import { formatCell, RATE_COLUMN, type Table } from './table.ts'

const WIDTH_PX = 760
const MARGIN_PX = 20
const LINE_HEIGHT_PX = 26
const BAR_OFFSET_PX = 190
const MAX_BAR_WIDTH_PX = 480

function drawText(x: number, y: number, content: string, style = ''): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  return `<text x="${x}" y="${y}" ${style}>${escaped}</text>`
}

/** Each panel has its own scale, since rates are comparable only within a table. */
function drawPanel({ title, rows }: Table, top: number): string[] {
  const maxRate = Math.max(...rows.map((row) => Number(row[RATE_COLUMN])))
  const bars = rows.flatMap((row, index) => {
    const y = top + (index + 1) * LINE_HEIGHT_PX
    const name = String(row.Sender)
    const width = Math.max(1, Math.round((Number(row[RATE_COLUMN]) / maxRate) * MAX_BAR_WIDTH_PX))
    const fill = name.startsWith('Lacre') ? '#b3261e' : '#9aa4b2'
    return [
      drawText(BAR_OFFSET_PX - 10, y, name, 'text-anchor="end"'),
      `<rect x="${BAR_OFFSET_PX}" y="${y - 14}" width="${width}" height="18" rx="3" fill="${fill}"/>`,
      drawText(BAR_OFFSET_PX + width + 8, y, formatCell(row[RATE_COLUMN])),
    ]
  })
  return [drawText(MARGIN_PX, top, title, 'font-weight="600"'), ...bars]
}

export function drawChart(results: Results): string {
  const tables = ['throughput', 'postgres', 'peers'].flatMap((name) => results[name]?.tables ?? [])
  if (tables.length === 0) throw new Error('The results file has no throughput, postgres or peers table.')
  const title = 'Events delivered per second'
  const elements = [drawText(MARGIN_PX, 34, title, 'font-size="18" font-weight="700"')]
  let height = 70
  for (const table of tables) {
    elements.push(...drawPanel(table, height))
    height += (table.rows.length + 1.5) * LINE_HEIGHT_PX
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH_PX}" height="${height}" viewBox="0 0 ${WIDTH_PX} ${height}" role="img" font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
    ...elements,
    '</svg>\n',
  ].join('\n')
}
