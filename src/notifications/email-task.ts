import type { NodeContext } from '../delivery/context.ts'
import { CoalescingRunner } from '../lib/async/coalescing-runner.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../lib/clock.ts'
import { ErrorStateLogger } from '../lib/error-state-logger.ts'
import { getCauseMessage } from '../lib/errors.ts'
import type { NotificationMessageRow } from '../store/index.ts'
import { renderEmail } from './email-template.ts'
import { isBounce, sendEmail } from './smtp.ts'

const MAX_CONCURRENT_SENDS = 8
const SEND_TIMEOUT_MS = MINUTE
/** An email whose node crashed while sending it can be leased again after this long. */
const EMAIL_LEASE_MS = 3 * MINUTE
const INITIAL_RETRY_DELAY_MS = 30 * SECOND
const MAX_RETRY_DELAY_MS = HOUR / 2
const EMAIL_TTL_MS = 3 * DAY
const SHUTDOWN_GRACE_MS = 3 * SECOND

interface EmailSettings {
  smtpUrl: URL | null
  smtpFrom: string | null
  brand: string
  brandName: string | null
}

/** Emails tenants' contacts, one at a time for each tenant, so that a slow mailbox delays no other. Null without SMTP. */
export function createEmailTask(
  { store, clock, log, settings }: NodeContext,
  { smtpUrl, smtpFrom, brand, brandName }: EmailSettings,
): PeriodicTask | null {
  if (smtpUrl === null || smtpFrom === null) return null
  const sender = { from: smtpFrom, fromName: brandName ?? brand }
  const sendsByTenant = new Map<string, { finished: Promise<void>; controller: AbortController }>()
  const errorState = new ErrorStateLogger(log, 'update the email queue')
  const runner = new CoalescingRunner(clock, () =>
    startDueSends().catch((error) => errorState.recordFailure(error)),
  )
  let isStopping = false

  async function startDueSends(): Promise<void> {
    while (!isStopping && sendsByTenant.size < MAX_CONCURRENT_SENDS) {
      const now = clock.now()
      const message = await store.leaseEmail([...sendsByTenant.keys()], {
        createdSince: now - EMAIL_TTL_MS,
        now,
        until: now + EMAIL_LEASE_MS,
      })
      errorState.recordSuccess()
      if (!message) return
      const controller = new AbortController()
      const cancelTimer = clock.setTimer(SEND_TIMEOUT_MS, () => controller.abort())
      const finished = sendMessage(message, controller.signal)
        .catch((error) => errorState.recordFailure(error))
        .finally(() => {
          cancelTimer()
          sendsByTenant.delete(message.tenant)
          void runner.requestRun()
        })
      sendsByTenant.set(message.tenant, { finished, controller })
    }
  }

  async function sendMessage(message: NotificationMessageRow, signal: AbortSignal): Promise<void> {
    const { id, tenant, recipient, attempt_count } = message
    const content = renderEmail(message, sender.fromName, settings.disableAfter)
    try {
      await sendEmail(
        smtpUrl as URL,
        { ...sender, ...content, deduplicationKey: `${id} ${recipient}`, to: recipient },
        signal,
      )
    } catch (error) {
      const reason = signal.aborted
        ? 'The mail server did not respond within the timeout.'
        : getCauseMessage(error)
      const fields = { notification_id: id, tenant, reason }
      if (!isBounce(error)) {
        log.warn(fields, 'Cannot send an email, and will try again')
        const delayMs = Math.min(INITIAL_RETRY_DELAY_MS * 2 ** (attempt_count - 1), MAX_RETRY_DELAY_MS)
        return store.postponeMessage(message, clock.now() + delayMs)
      }
      log.warn(fields, 'The mail server rejected an email')
    }
    await store.deleteMessages([message])
  }

  async function stopSending(): Promise<void> {
    isStopping = true
    await runner.requestRun()
    const sends = [...sendsByTenant.values()]
    const cancelTimer = clock.setTimer(SHUTDOWN_GRACE_MS, () => {
      for (const { controller } of sends) controller.abort()
    })
    await Promise.all(sends.map(({ finished }) => finished)).finally(cancelTimer)
  }

  return { name: 'send emails', intervalMs: SECOND, run: () => runner.requestRun(), stop: stopSending }
}

/** Runs without SMTP too, so that configuring it later does not send old notifications. */
export function createEmailExpiryTask({ store, clock, log }: NodeContext): PeriodicTask {
  return {
    name: 'delete expired emails',
    intervalMs: MINUTE,
    async run() {
      const deletedCount = await store.deleteExpiredEmails(clock.now() - EMAIL_TTL_MS)
      if (deletedCount > 0)
        log.warn(
          { count: deletedCount },
          'Discarded emails that no mail server accepted in 3 days (--smtp-url)',
        )
    },
  }
}
