import { type ParseKeys, t } from 'i18next'
import { isApiError, type LacreApiError } from '../api.ts'
import { ValidationError } from '../validation.ts'
import { en } from './en.ts'
import { findValidationKey } from './reason-messages.ts'
import { getSchemaViolationMessage, isSchemaViolation } from './schema-violation-message.ts'

/** A code that the API gains does not compile until it has a message. */
const MESSAGE_BY_CODE: Record<LacreApiError['code'], string> = en.problems

/** For fields whose error is not shown at an input, such as the filters of a list. */
const LABEL_BY_FIELD = new Map<string, ParseKeys>([
  ['event_id', 'deliveries.eventId'],
  ['type', 'catalogue.type'],
  ['tenant', 'tenants.id'],
  ['search', 'common.search'],
  ['target', 'audit.target'],
  ['since', 'period.label'],
  ['until', 'period.label'],
  ['url', 'form.url'],
  ['oauth2', 'form.auth'],
])

/** Returns the path of the invalid input, or '' if `error` names none. */
export function getInvalidField(error: unknown): string {
  return error instanceof ValidationError || isApiError(error) ? (error.field ?? '') : ''
}

export function getInvalidFieldLabel(error: unknown): string | undefined {
  const labelKey = LABEL_BY_FIELD.get(getInvalidField(error))
  return labelKey && t(labelKey)
}

/** Returns the cause and the remedy in the current language. Never reads `error.message`, which is not stable. */
export function getErrorMessage(error: unknown): string {
  if (error instanceof ValidationError) return t(`validation.${error.messageKey}`)
  if (!isApiError(error)) return t('problems.internal_error')
  const { code, reason, params, field = '' } = error
  if (reason && isSchemaViolation(reason)) return getSchemaViolationMessage(reason, field, params)
  const validationKey = reason && findValidationKey(reason, field)
  if (validationKey) return t(`validation.${validationKey}`, { replace: params })
  return t(code in MESSAGE_BY_CODE ? `problems.${code}` : 'problems.internal_error')
}
