import type { Engine } from '../../engine.ts'
import type { AuditRow, JobRow } from '../../schema/tables.ts'
import { insertAuditEntry } from '../audit/insert.ts'
import { lockEnabledEndpoint } from '../deliveries/rows.ts'

export function createJob(
  engine: Engine,
  job: JobRow,
  maxRunningJobs: number,
  audit?: AuditRow,
): Promise<boolean> {
  return engine.transaction(async (db) => {
    // The lock serializes concurrent calls, so that they cannot exceed `maxRunningJobs`.
    await lockEnabledEndpoint(engine, db, job.endpoint_id)
    const runningJobs = db
      .selectFrom('jobs')
      .select('id')
      .where((builder) => builder.and({ endpoint_id: job.endpoint_id, status: 'running' }))
    if ((await runningJobs.execute()).length >= maxRunningJobs) return false
    await insertAuditEntry(db, audit)
    await db.insertInto('jobs').values(job).execute()
    return true
  })
}

export function getJob({ db }: Engine, id: string): Promise<JobRow | undefined> {
  return db.selectFrom('jobs').selectAll().where('id', '=', id).executeTakeFirst()
}

export function listRunningJobs({ db }: Engine): Promise<JobRow[]> {
  return db.selectFrom('jobs').selectAll().where('status', '=', 'running').orderBy('id').execute()
}

export async function cancelJob({ db }: Engine, id: string, now: number): Promise<void> {
  await db
    .updateTable('jobs')
    .set({ status: 'cancelled', finished_at: now })
    .where((builder) => builder.and({ id, status: 'running' }))
    .execute()
}
