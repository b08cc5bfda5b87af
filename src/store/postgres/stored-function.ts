import { getErrorCode } from '../../lib/errors.ts'
import { SCHEMA_VERSION } from '../schema/migrations.ts'
import { DEADLOCK, UNIQUE_VIOLATION } from './errors.ts'
import type { Queryable } from './pool.ts'

const MAX_CALL_COUNT = 3

/** Calls a stored function of the hot path. The migrations define them; each takes the schema version first. */
export async function callStoredFunction<Row>(pool: Queryable, name: string, args: unknown[]): Promise<Row> {
  const text = `SELECT * FROM lacre.${name}(${SCHEMA_VERSION}, ${args.map((_, index) => `$${index + 1}`)})`
  for (let callCount = 1; ; callCount++) {
    try {
      return (await pool.query(text, args)).rows[0]
    } catch (error) {
      // A unique violation means that another node committed an idempotency key, which the next call will see.
      if (callCount === MAX_CALL_COUNT || ![UNIQUE_VIOLATION, DEADLOCK].includes(getErrorCode(error)))
        throw error
    }
  }
}
