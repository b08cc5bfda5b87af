import { t } from 'i18next'
import type { Attempt } from '../api.ts'
import { en } from './en.ts'

export type AttemptOutcome = Pick<Attempt, 'error' | 'error_reason' | 'status_code'>

interface AttemptMessage {
  title: string
  advice: string
}

type MessageKey = keyof typeof en.attemptResults
/** `http_status` has a message for each status instead. */
type ErrorReason = Exclude<Attempt['error_reason'], 'http_status' | null>

/** An `error_reason` that the API gains does not compile until it has a message. */
const MESSAGE_BY_REASON: Record<ErrorReason, AttemptMessage> = en.attemptResults

/**
 * For an unknown `error_reason` from a newer server. A category is listed only if one message is true of all its
 * reasons: `connection`, for example, includes faults of the sender.
 */
const FALLBACK_BY_ERROR: Partial<Record<NonNullable<Attempt['error']>, MessageKey>> = {
  redirect: 'redirect',
  dns: 'dns_lookup_failed',
  tls: 'tls_handshake_failed',
}

function getStatusKey(statusCode: number): MessageKey {
  const exactKey = `status${statusCode}`
  if (exactKey in en.attemptResults) return exactKey as MessageKey
  return statusCode < 500 ? 'status4xx' : 'status5xx'
}

function getMessageKey({ error, error_reason, status_code }: AttemptOutcome): MessageKey {
  if (error === null) return 'success'
  if (error_reason !== null && error_reason in MESSAGE_BY_REASON) return error_reason as ErrorReason
  if (error === 'http_status') return getStatusKey(status_code ?? 0)
  return FALLBACK_BY_ERROR[error] ?? 'unknown'
}

/** Returns the result and the remedy in the current language. Never reads `error_detail`, which is not stable. */
export function describeAttempt(outcome: AttemptOutcome): AttemptMessage {
  const messageKey = getMessageKey(outcome)
  const title = t(`attemptResults.${messageKey}.title`)
  return {
    title: outcome.status_code === null ? title : `${outcome.status_code} · ${title}`,
    advice: t(`attemptResults.${messageKey}.advice`),
  }
}
