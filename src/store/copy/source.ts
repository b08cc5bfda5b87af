import type { Database } from 'better-sqlite3'
import { MIB } from '../../lib/bytes.ts'

const BATCH_LIMITS = { maxRowCount: 2000, maxCharacterCount: 4 * MIB }

export type Row = Record<string, string | number | null>

export interface SourceTable {
  name: string
  columns: string[]
  rowCount: number
}

/** Read from `sqlite_schema`, so that a new table is copied without a change here. */
export function listTables(sqlite: Database): SourceTable[] {
  const selectColumn = <Value>(text: string): Value[] => sqlite.prepare<[], Value>(text).pluck().all()
  const names = selectColumn<string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name",
  )
  return names.map((name) => ({
    name,
    columns: selectColumn<string>(`SELECT name FROM pragma_table_info('${name}')`),
    rowCount: selectColumn<number>(`SELECT count(*) FROM "${name}"`)[0] as number,
  }))
}

/** Yields the rows of a table in bounded batches, so that memory does not grow with its size. */
export function* readRowBatches(sqlite: Database, { name }: SourceTable): Generator<Row[]> {
  let batch: Row[] = []
  let characterCount = 0
  for (const row of sqlite.prepare<[], Row>(`SELECT * FROM "${name}"`).iterate()) {
    batch.push(row)
    for (const value of Object.values(row)) characterCount += typeof value === 'string' ? value.length : 0
    if (batch.length < BATCH_LIMITS.maxRowCount && characterCount < BATCH_LIMITS.maxCharacterCount) continue
    yield batch
    batch = []
    characterCount = 0
  }
  if (batch.length > 0) yield batch
}
