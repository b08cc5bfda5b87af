import { SECOND } from '../../lib/clock.ts'
import { getCauseMessage } from '../../lib/errors.ts'
import type { PulledDelivery } from '../../sdk/api/types.ts'

const TIMEOUT_MS = 10 * SECOND

export interface ForwardResult {
  ok: boolean
  status_code: number | null
  error: string | null
  duration_ms: number
}

/** Sends the request that the server would send, with the same timeout and success rule. */
export async function forwardDelivery(
  url: URL,
  { headers, body }: PulledDelivery,
  stopSignal: AbortSignal,
): Promise<ForwardResult> {
  const startedAt = performance.now()
  const getElapsedMs = (): number => Math.round(performance.now() - startedAt)
  const controller = new AbortController()
  const abortRequest = (): void => controller.abort(new Error(`no response within ${TIMEOUT_MS / SECOND} s`))
  const timer = setTimeout(abortRequest, TIMEOUT_MS)
  stopSignal.addEventListener('abort', abortRequest)
  try {
    const request = { method: 'POST', headers, body, redirect: 'manual', signal: controller.signal } as const
    const response = await fetch(url, request)
    await response.body?.cancel().catch(() => {})
    return { ok: response.ok, status_code: response.status, error: null, duration_ms: getElapsedMs() }
  } catch (error) {
    return { ok: false, status_code: null, error: getCauseMessage(error), duration_ms: getElapsedMs() }
  } finally {
    clearTimeout(timer)
    stopSignal.removeEventListener('abort', abortRequest)
  }
}
