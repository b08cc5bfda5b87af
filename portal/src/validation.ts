import type { en } from './i18n/en.ts'

export type ValidationKey = keyof typeof en.validation

/** An input that the portal rejects before it calls the API. */
export class ValidationError extends Error {
  override readonly name = 'ValidationError'
  /** The path of the input, as in the `field` of a problem document. */
  readonly field: string
  readonly messageKey: ValidationKey

  constructor(field: string, messageKey: ValidationKey) {
    super(`${field}: ${messageKey}`)
    this.field = field
    this.messageKey = messageKey
  }
}

/** The expression form of `throw new ValidationError(…)`. */
export function rejectField(field: string, messageKey: ValidationKey): never {
  throw new ValidationError(field, messageKey)
}

/** Returns `text` trimmed. */
export function requireText(field: string, text: string): string {
  return text.trim() || rejectField(field, 'required')
}

/** Rejects `.` and `..`, which a browser would resolve as relative path segments. */
export function requirePathSegment(field: string, text: string): string {
  const segment = requireText(field, text)
  return segment === '.' || segment === '..' ? rejectField(field, 'dotSegment') : segment
}

/** Returns the trimmed source text, since the parsed value may have rounded numbers. */
export function requireJson(field: string, text: string): string {
  try {
    JSON.parse(text.trim())
    return text.trim()
  } catch {
    return rejectField(field, 'invalidJson')
  }
}
