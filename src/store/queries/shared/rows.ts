/** Keeps a statement under each database's limit on parameters. */
export const MAX_ROWS_PER_STATEMENT = 1000

export function getIds(rows: readonly { id: string }[]): string[] {
  return rows.map(({ id }) => id)
}
