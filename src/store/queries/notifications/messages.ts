import { sql } from 'kysely'
import { getIdBoundary } from '../../../domain/ids.ts'
import type { Engine } from '../../engine.ts'
import type { EmailLeaseRequest, MessageKey } from '../../interfaces/notifications.ts'
import type { NotificationMessageRow } from '../../schema/tables.ts'

const MESSAGES_PER_BATCH = 100

export function listOperatorMessages({ db }: Engine): Promise<NotificationMessageRow[]> {
  return db
    .selectFrom('notification_messages')
    .selectAll()
    .where('channel', '=', 'webhook')
    .orderBy('due_at')
    .orderBy('id')
    .limit(MESSAGES_PER_BATCH)
    .execute()
}

export function leaseEmail(
  engine: Engine,
  excludedTenants: string[],
  { createdSince, now, until }: EmailLeaseRequest,
): Promise<NotificationMessageRow | undefined> {
  const nextEmail = engine.db
    .selectFrom('notification_messages')
    .select(['id', 'recipient'])
    .where('channel', '=', 'email')
    .where('due_at', '<=', now)
    .where('id', '>', getIdBoundary('ntf', createdSince))
    // '' is not a tenant. It keeps the list from being empty, which would be invalid SQL.
    .where('tenant', 'not in', ['', ...excludedTenants])
    .orderBy('due_at')
    .orderBy('id')
    .limit(1)
  return engine.db
    .updateTable('notification_messages')
    .set((builder) => ({ due_at: until, attempt_count: builder('attempt_count', '+', 1) }))
    .where(sql<boolean>`(id, recipient) = ${engine.lock(nextEmail, 'skip')}`)
    .returningAll()
    .executeTakeFirst()
}

export async function postponeMessage(
  { db }: Engine,
  { id, recipient }: MessageKey,
  dueAt: number,
): Promise<void> {
  await db
    .updateTable('notification_messages')
    .set({ due_at: dueAt })
    .where((builder) => builder.and({ id, recipient }))
    .execute()
}

export async function deleteMessages({ db }: Engine, messages: MessageKey[]): Promise<void> {
  await db
    .deleteFrom('notification_messages')
    .where((builder) => builder.or(messages.map(({ id, recipient }) => builder.and({ id, recipient }))))
    .execute()
}

export async function deleteExpiredEmails({ db }: Engine, createdBefore: number): Promise<number> {
  const { numDeletedRows } = await db
    .deleteFrom('notification_messages')
    .where('id', '<', getIdBoundary('ntf', createdBefore))
    .where('channel', '=', 'email')
    .executeTakeFirstOrThrow()
  return Number(numDeletedRows)
}
