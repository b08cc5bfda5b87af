import { assertTenantAccess } from '../domain/access.ts'
import type { Receipt } from '../domain/event.ts'
import type { ProblemCode } from '../domain/problem-codes.ts'
import type { ProblemParams, ProblemReason } from '../domain/problem-reasons.ts'
import { formatTime } from '../lib/time-format.ts'
import { publishOutboxEvent } from '../publish/outbox/publish-outbox-event.ts'
import type { RefusalRow } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { assertIdFormat, formatCreatedAt } from './ids.ts'
import { type List, type PageInput, parsePageQuery, toList } from './pagination.ts'
import type { CallContext } from './service.ts'

interface RefusalView extends Pick<RefusalRow, 'id' | 'tenant' | 'type' | 'idempotency_key' | 'detail'> {
  code: ProblemCode
  reason: ProblemReason | null
  params: ProblemParams | null
  timestamp: string
  created_at: string
  refused_at: string
}

function toRefusalView({ occurred_at, refused_at, ...row }: Omit<RefusalRow, 'data'>): RefusalView {
  return {
    ...row,
    params: JSON.parse(row.params ?? 'null'),
    timestamp: formatTime(occurred_at),
    created_at: formatCreatedAt(row),
    refused_at: formatTime(refused_at),
  }
}

async function findRefusal({ service, caller }: CallContext, id: string): Promise<RefusalRow> {
  return assertTenantAccess(
    caller,
    await service.store.getRefusal(assertIdFormat(id, 'evt', 'refusal')),
    'refusal',
  )
}

export async function listRefusals(
  { service }: CallContext,
  query: PageInput & { tenant?: string },
): Promise<List<RefusalView>> {
  const page = await service.store.reader.listRefusals({
    tenant: query.tenant,
    ...parsePageQuery(query, 'evt'),
  })
  return toList(page, toRefusalView)
}

/** Returns `data` as text, because it may be the invalid part of the event, such as JSON nested too deeply. */
export async function getRefusal(
  call: CallContext,
  id: string,
): Promise<RefusalView & { data_text: string }> {
  const { data, ...row } = await findRefusal(call, id)
  return { ...toRefusalView(row), data_text: data }
}

/** If the event is rejected again, this throws that `Problem` and keeps the refusal. */
export async function retryRefusal(call: CallContext, id: string): Promise<Receipt> {
  const refusal = await findRefusal(call, id)
  const receipt = await publishOutboxEvent(call.service, refusal)
  await call.service.store.deleteRefusal(id, createAuditEntry(call, 'refusal.retried', refusal))
  return receipt
}

export async function discardRefusal(call: CallContext, id: string): Promise<void> {
  const refusal = await findRefusal(call, id)
  await call.service.store.deleteRefusal(id, createAuditEntry(call, 'refusal.discarded', refusal))
}
