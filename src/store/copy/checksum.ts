import { hash } from 'node:crypto'
import type { Row } from './source.ts'

// A table's checksum is the sum of its rows' hashes, so it does not depend on row order, and PostgreSQL can compute it in SQL.

const HEX_DIGITS = 15

export function computeChecksum(rows: Row[], columns: string[]): bigint {
  let sum = 0n
  for (const row of rows) {
    const text = columns.map((name) => (row[name] === null ? '' : `=${row[name]}`)).join('\x1f')
    sum += BigInt(`0x${hash('sha256', text).slice(0, HEX_DIGITS)}`)
  }
  return sum
}

/** The SQL equivalent of `computeChecksum`: an aggregate that returns text. */
export function buildChecksumSql(columns: string[]): string {
  const text = columns.map((name) => `coalesce('=' || "${name}", '')`).join(' || chr(31) || ')
  const hex = `left(encode(sha256(convert_to(${text}, 'UTF8')), 'hex'), ${HEX_DIGITS})`
  return `coalesce(sum(('x' || ${hex})::bit(${4 * HEX_DIGITS})::bigint), 0)::text`
}
