import type { Engine } from '../../engine.ts'
import type { AuditQuery } from '../../interfaces/audit.ts'
import type { Page } from '../../interfaces/pagination.ts'
import type { AuditRow } from '../../schema/tables.ts'
import { getId, paginateNewestFirst, toPage, whereEqual } from '../shared/pagination.ts'

export async function listAudit(
  { db }: Engine,
  { tenant, target, ...page }: AuditQuery,
): Promise<Page<AuditRow>> {
  const query = whereEqual(db.selectFrom('audit').selectAll(), { tenant, target })
  return toPage(await paginateNewestFirst(query, 'aud', page).execute(), page.limit, getId)
}
