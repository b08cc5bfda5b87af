import type { NotificationMessageRow, NotificationRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery } from './pagination.ts'

export type MessageKey = Pick<NotificationMessageRow, 'id' | 'recipient'>

export interface EmailLeaseRequest {
  /** The emails of older notifications are ignored. */
  createdSince: number
  now: number
  /** When the lease expires. */
  until: number
}

export interface NotificationQuery extends TenantPageQuery {
  unread?: boolean | undefined
}

/** `completeAttempts` and `disableEndpoint` create notifications, each with one message per recipient. */
export interface NotificationStore {
  /** Keeps an existing `read_at`. Returns undefined if no notification matches `id` and, if it is defined, `tenant`. */
  markNotificationRead(
    id: string,
    tenant: string | undefined,
    now: number,
  ): Promise<NotificationRow | undefined>
  /** Returns the oldest messages that are still to be published to the operator's endpoints. */
  listOperatorMessages(): Promise<NotificationMessageRow[]>
  /** Leases the email with the earliest due time, and increments its `attempt_count`. */
  leaseEmail(
    excludedTenants: string[],
    request: EmailLeaseRequest,
  ): Promise<NotificationMessageRow | undefined>
  postponeMessage(message: MessageKey, dueAt: number): Promise<void>
  deleteMessages(messages: MessageKey[]): Promise<void>
  /** Deletes the unsent emails of notifications created before `createdBefore`. Returns their count. */
  deleteExpiredEmails(createdBefore: number): Promise<number>
}

export interface NotificationReader {
  listNotifications(query: NotificationQuery): Promise<Page<NotificationRow>>
}
