import { NO_ATTEMPT_ERROR } from '../../domain/attempt-errors.ts'
import type { Attempt } from '../../domain/delivery.ts'
import type { Endpoint } from '../../domain/endpoint.ts'
import { buildOutcome } from '../completion/outcome.ts'
import type { NodeContext } from '../context.ts'

/** Marks pulled deliveries as succeeded. Returns how many of `deliveryIds` this endpoint has pulled. */
export async function acknowledgePulls(
  context: NodeContext,
  endpoint: Endpoint,
  deliveryIds: string[],
): Promise<number> {
  const { store, clock, attemptStats, workNotifier } = context
  const pulled = await store.listDeliveriesToAcknowledge(endpoint.id, deliveryIds)
  const now = clock.now()
  const attempts = pulled
    .filter(({ status }) => status !== 'succeeded')
    .map(
      ({ id, lease_version, attempt_count, pulled_at }): Attempt => ({
        delivery_id: id,
        // A late acknowledgement takes the next lease version, so that the history keeps the timeout before it.
        lease_version: pulled_at === null ? lease_version + 1 : lease_version,
        number: pulled_at === null ? Math.max(attempt_count, 1) : attempt_count + 1,
        started_at: pulled_at ?? now,
        duration_ms: Math.max(now - (pulled_at ?? now), 0),
        status_code: null,
        ...NO_ATTEMPT_ERROR,
        response_body: null,
      }),
    )
  await store.completeAttempts(attempts.map((attempt) => buildOutcome(context, endpoint.settings, attempt)))
  for (const attempt of attempts) attemptStats.countAttempt(endpoint, attempt)
  if (endpoint.settings.ordered) workNotifier.notifyEndpoint(endpoint)
  return pulled.length
}
