import type { Clock } from '../clock.ts'

/**
 * Resolves to whether `promise` was fulfilled within `timeoutMs`. A timeout does not cancel its operation.
 */
export function waitWithTimeout(
  clock: Clock,
  timeoutMs: number,
  promise: Promise<unknown>,
): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancelTimer = clock.setTimer(timeoutMs, () => resolve(false))
    promise.then(() => resolve(true), reject).finally(cancelTimer)
  })
}
