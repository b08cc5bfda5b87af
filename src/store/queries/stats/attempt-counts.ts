import type { Engine } from '../../engine.ts'
import type { AttemptCountRow } from '../../schema/tables.ts'

export async function addAttemptCounts({ db }: Engine, rows: AttemptCountRow[]): Promise<void> {
  if (rows.length === 0) return
  const getSortKey = (row: AttemptCountRow): string => `${row.width} ${row.start} ${row.endpoint_id}`
  await db
    .insertInto('attempt_counts')
    // Sorted, so that two nodes cannot deadlock.
    .values(rows.toSorted((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1)))
    .onConflict((conflict) =>
      conflict.columns(['width', 'start', 'tenant', 'endpoint_id']).doUpdateSet((builder) => ({
        succeeded: builder('attempt_counts.succeeded', '+', builder.ref('excluded.succeeded')),
        failed: builder('attempt_counts.failed', '+', builder.ref('excluded.failed')),
        duration_ms: builder('attempt_counts.duration_ms', '+', builder.ref('excluded.duration_ms')),
      })),
    )
    .execute()
}
