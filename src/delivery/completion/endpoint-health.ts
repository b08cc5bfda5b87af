import { usesStandardWebhooks } from '../../domain/endpoint.ts'
import type { FailingEndpointRow } from '../../store/index.ts'
import type { NodeContext } from '../context.ts'
import { disableEndpoint } from './disable-endpoint.ts'
import type { FinishedAttempt } from './outcome.ts'

/** A failure that is followed by a success at the same endpoint must not mark it as failing again. */
export function ignoreSupersededFailures(batch: FinishedAttempt[]): void {
  const succeededLater = new Set<string>()
  for (const { endpoint, resultClass, outcome } of batch.toReversed()) {
    if (resultClass === 'success') succeededLater.add(endpoint.id)
    else if (succeededLater.has(endpoint.id)) outcome.affectsHealth = false
  }
}

/** Disables the endpoints of `batch` that are gone, or have been failing for `--disable-after`. */
export async function disableFailingEndpoints(
  context: NodeContext,
  batch: FinishedAttempt[],
  failingEndpoints: FailingEndpointRow[],
): Promise<void> {
  const { clock, settings } = context
  for (const { endpoint_id, since } of failingEndpoints) {
    const attempts = batch.filter(({ endpoint }) => endpoint.id === endpoint_id)
    const { endpoint, lease } = attempts[0] as FinishedAttempt
    const isGone =
      usesStandardWebhooks(endpoint.settings) &&
      attempts.some(({ outcome, resultClass }) => outcome.affectsHealth && resultClass === 'gone')
    if (!isGone && clock.getTrustedTime() - since < settings.disableAfter) continue
    await disableEndpoint(context, endpoint, isGone ? 'gone' : 'failing')
    // Wakes the queue, which finds the endpoint disabled and fails its pending deliveries.
    lease.queue.setNextDueAt(clock.now())
  }
}
