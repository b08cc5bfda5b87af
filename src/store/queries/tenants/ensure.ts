import { Problem } from '../../../domain/problem.ts'
import type { Database } from '../../engine.ts'

/** Creates the tenant if necessary, and locks its row, which serializes the caller's transaction with an erasure. */
export async function ensureTenant(db: Database, id: string, now: number): Promise<void> {
  const { erasing } = await db
    .insertInto('tenants')
    .values({ id, contacts: '[]', created_at: now, erasing: 0 })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ id }))
    .returning('erasing')
    .executeTakeFirstOrThrow()
  if (erasing) throw new Problem('tenant_erasing', { field: 'tenant' })
}
