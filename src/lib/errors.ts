/** A setting or a condition of the environment that prevents startup. Its message is one line. */
export class StartError extends Error {
  override readonly name = 'StartError'
}

export function getErrorMessage(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return getErrorMessage(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

/** The message of `error.cause`, or of `error` if it has no cause. */
export function getCauseMessage(error: unknown): string {
  return getErrorMessage((error as Error).cause ?? error)
}

/** `error.code` as a string; empty if it has none. */
export function getErrorCode(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code ?? '')
}
