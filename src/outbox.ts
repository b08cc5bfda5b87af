import { type EventInput, validateEventInput } from './domain/event-input.ts'
import { LIMITS } from './domain/limits.ts'
import { Problem, restoreProblem } from './domain/problem.ts'
import type { ProblemCode } from './domain/problem-codes.ts'
import type { ProblemReason } from './domain/problem-reasons.ts'
import { REASON_DEFINITIONS } from './domain/problem-reasons.ts'
import { getErrorCode } from './lib/errors.ts'

export type { EventInput, ProblemCode, ProblemReason }
export { Problem }

/** A `pg` client after BEGIN, or anything else that runs a statement in the caller's transaction. */
export interface Transaction {
  query(text: string, values: (string | null)[]): Promise<{ rows: unknown[] }>
}

// Each placeholder appears once and in order, so that an adapter can split the text at the placeholders.
// `$5` is cast for drivers that declare every string as text.
const PUBLISH_SQL = 'SELECT lacre.publish($1, $2::text, $3, $4, $5::timestamptz) AS id'

const NOT_MIGRATED_MESSAGE = "Lacre's tables are not in this database. Run lacre migrate on it."
const MESSAGES_BY_SQLSTATE: Record<string, string> = {
  '3F000': NOT_MIGRATED_MESSAGE,
  '42883': NOT_MIGRATED_MESSAGE,
  '42501': 'This role needs USAGE on the schema lacre and EXECUTE on lacre.publish.',
}

function translateDatabaseError(error: unknown): unknown {
  // Drizzle wraps the driver's error.
  const cause = (error as Error).cause ?? error
  // `lacre.publish` raises its reason as the hint, and its params as the detail.
  const { schema, hint, detail } = cause as Record<string, string | undefined>
  if (schema === 'lacre' && hint && detail && Object.hasOwn(REASON_DEFINITIONS, hint))
    return restoreProblem({ reason: hint as ProblemReason, params: JSON.parse(detail) }, { cause })
  const message = MESSAGES_BY_SQLSTATE[getErrorCode(cause)]
  return message ? new Error(message, { cause }) : error
}

/**
 * Publishes an event as part of a PostgreSQL transaction: it is sent if that commits, and never if it does not.
 * Rejects with a `Problem` if `event` is invalid.
 *
 * @example
 * await client.query('BEGIN')
 * await client.query('UPDATE deals SET stage = $1 WHERE id = $2', ['won', 42])
 * await publish({ tenant: 'acme', type: 'deal.won', data: { id: 42 } }, { transaction: client })
 * await client.query('COMMIT')
 */
export async function publish(
  event: EventInput,
  options: { transaction: Transaction },
): Promise<{ id: string }> {
  const transaction = options?.transaction
  if (typeof transaction?.query !== 'function') {
    throw new TypeError(
      'publish needs { transaction }: the pg client that ran BEGIN, or an object with its query(text, values).',
    )
  }
  if ('idleCount' in transaction) {
    throw new TypeError(
      'A pool would publish outside your transaction. Pass the client from pool.connect() that ran BEGIN.',
    )
  }
  // `lacre.publish` enforces the configured --max-data-size, which this process does not know.
  const { type, data, tenant, idempotency_key, timestamp } = validateEventInput(event, '', LIMITS.batchBytes)
  try {
    const { rows } = await transaction.query(PUBLISH_SQL, [
      type,
      data.toString(),
      tenant ?? null,
      idempotency_key,
      timestamp ?? null,
    ])
    return { id: (rows[0] as { id: string }).id }
  } catch (error) {
    throw translateDatabaseError(error)
  }
}
