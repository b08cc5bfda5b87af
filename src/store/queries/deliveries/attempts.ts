import { sql } from 'kysely'
import type { Attempt } from '../../../domain/delivery.ts'
import type { Database } from '../../engine.ts'

/** Oldest first. A success that took the fast path is stored in `completed_deliveries`, not in `attempts`. */
export async function selectAttempts(
  db: Database,
  deliveryIds: string[],
  { includeBodies }: { includeBodies: boolean },
): Promise<Attempt[]> {
  if (deliveryIds.length === 0) return []
  const nullText = sql<null>`CAST(NULL AS TEXT)`
  const responseBody = (includeBodies ? sql.ref<string | null>('response_body') : nullText).as(
    'response_body',
  )
  const commonColumns = ['lease_version', 'started_at', 'duration_ms', 'status_code'] as const
  const fastPathAttempts = db
    .selectFrom('completed_deliveries')
    .select([
      ...commonColumns,
      responseBody,
      'id as delivery_id',
      'attempt_count as number',
      nullText.as('error'),
      nullText.as('error_reason'),
      nullText.as('error_detail'),
    ])
    .where('id', 'in', deliveryIds)
    .where('started_at', 'is not', null)
    .$castTo<Attempt>()
  const attempts = await db
    .selectFrom('attempts')
    .select([
      ...commonColumns,
      responseBody,
      'delivery_id',
      'number',
      'error',
      'error_reason',
      'error_detail',
    ])
    .where('delivery_id', 'in', deliveryIds)
    .unionAll(fastPathAttempts)
    .execute()
  // An attempt is in both tables if its write was repeated after a lost response.
  const distinctAttempts = new Map(
    attempts.map((attempt) => [`${attempt.delivery_id} ${attempt.lease_version}`, attempt]),
  )
  return [...distinctAttempts.values()].sort((a, b) => a.lease_version - b.lease_version)
}
