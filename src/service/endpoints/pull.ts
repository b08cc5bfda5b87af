import { acknowledgePulls } from '../../delivery/pull/acknowledge-pulls.ts'
import { claimForPull, type PulledDelivery } from '../../delivery/pull/claim-for-pull.ts'
import { SECOND } from '../../lib/clock.ts'
import type { CallContext } from '../service.ts'
import { assertEnabled, assertKind, findEndpoint } from './find.ts'

export const DEFAULT_PULL_LIMIT = 10
/** Notifications between nodes can be lost. */
const POLL_INTERVAL_MS = SECOND

/**
 * Claims due deliveries, and long-polls for up to `wait_seconds` if there are none. `disconnected` aborts when the
 * client disconnects.
 */
export async function pullDeliveries(
  call: CallContext,
  id: string,
  { limit = DEFAULT_PULL_LIMIT, wait_seconds = 0 }: { limit?: number; wait_seconds?: number },
  disconnected: AbortSignal,
): Promise<PulledDelivery[]> {
  const { clock, workNotifier, shutdownSignal } = call.service
  const deadline = clock.monotonic() + wait_seconds * SECOND
  const isAborted = (): boolean => disconnected.aborted || shutdownSignal.aborted
  let endWait = (): void => {}
  const onWakeup = (): void => endWait()
  const unsubscribe = workNotifier.onEndpoint(id, onWakeup)
  for (const signal of [disconnected, shutdownSignal]) signal.addEventListener('abort', onWakeup)
  try {
    for (;;) {
      // Created before the claim, so that a notification during the claim is not missed.
      const wakeup = new Promise<void>((resolve) => {
        endWait = resolve
      })
      const endpoint = assertEnabled(assertKind(await findEndpoint(call, id), 'pull'))
      const { deliveries, nextDueInMs } = await claimForPull(call.service, endpoint, limit, disconnected)
      const remainingMs = deadline - clock.monotonic()
      if (deliveries.length > 0 || remainingMs <= 0 || isAborted()) return deliveries

      await wakeup.finally(
        clock.setTimer(Math.min(remainingMs, nextDueInMs ?? POLL_INTERVAL_MS, POLL_INTERVAL_MS), endWait),
      )
      if (isAborted()) return []
      await call.reauthenticate?.()
    }
  } finally {
    unsubscribe()
    shutdownSignal.removeEventListener('abort', onWakeup)
  }
}

/** Returns how many of `deliveryIds` this endpoint has pulled. They are now `succeeded`. */
export async function acknowledgeDeliveries(
  call: CallContext,
  id: string,
  deliveryIds: string[],
): Promise<number> {
  return acknowledgePulls(call.service, assertKind(await findEndpoint(call, id), 'pull'), deliveryIds)
}
