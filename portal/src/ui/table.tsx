import { VisuallyHidden } from '@mantine/core'
import type { ReactNode } from 'react'

interface Column<Row> {
  title: string
  width?: number | string
  /** The mobile layout has two cells per line. `full` spans the line, and `hidden` omits the cell. */
  mobileLayout?: 'full' | 'hidden'
  /** Prefixes the value with `title` in the mobile layout, which has no table header. */
  isLabelled?: boolean
  isTitleHidden?: boolean
  renderCell(row: Row): ReactNode
}

interface TableProps<Row> {
  rows: Row[]
  columns: (Column<Row> | false)[]
}

export function Table<Row extends { id: string }>({ rows, columns }: TableProps<Row>): ReactNode {
  const visibleColumns = columns.filter((column) => column !== false)
  return (
    <table className="table">
      <thead>
        <tr>
          {visibleColumns.map(({ title, width, isTitleHidden }) => (
            <th key={title} scope="col" style={{ width }}>
              {isTitleHidden ? <VisuallyHidden>{title}</VisuallyHidden> : title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id}>
            {visibleColumns.map(({ title, mobileLayout, isLabelled, renderCell }) => (
              <td
                key={title}
                data-label={isLabelled ? title : undefined}
                data-full-width={mobileLayout === 'full' || undefined}
                data-desktop-only={mobileLayout === 'hidden' || undefined}
              >
                {renderCell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
