import type { Endpoint } from '../../domain/endpoint.ts'
import { EventPayload } from '../../domain/event-payload.ts'
import { LIMITS } from '../../domain/limits.ts'
import { SECOND } from '../../lib/clock.ts'
import { splitIntoChunks } from '../../lib/collections.ts'
import type { NodeContext } from '../context.ts'

/** A pulled delivery that is not acknowledged within this time counts as a timeout. */
export const PULL_LEASE_MS = 60 * SECOND

export interface PulledDelivery {
  delivery_id: string
  headers: Record<string, string>
  body: string
}

interface PullResult {
  deliveries: PulledDelivery[]
  /** The time until the next delivery is due; null if none is scheduled later. */
  nextDueInMs: number | null
}

/** Leases and signs up to `limit` due deliveries. If `disconnected` aborts during the claim, it releases them. */
export async function claimForPull(
  { store, clock, nodeId, requestBuilder, workNotifier }: NodeContext,
  endpoint: Endpoint,
  limit: number,
  disconnected: AbortSignal,
): Promise<PullResult> {
  const now = clock.now()
  const { ordered } = endpoint.settings
  const [claim] = await store.claimDeliveries(
    [{ endpointId: endpoint.id, limit, bytes: LIMITS.pageBytes, requiresOwnership: false, ordered }],
    { owner: nodeId, now, until: now + PULL_LEASE_MS, pull: true },
  )
  const { deliveries = [], nextDueAt = null } = claim ?? {}
  if (disconnected.aborted && deliveries.length > 0) {
    await store.releaseLeases(deliveries, now)
    workNotifier.notifyEndpoint(endpoint)
    return { deliveries: [], nextDueInMs: null }
  }
  return {
    deliveries: deliveries.map(({ id, message, attemptCount }) => {
      const identity = { id: message.id, attempt: attemptCount + 1 }
      const { headers, body } = requestBuilder.buildRequest(endpoint, identity, new EventPayload(message))
      return {
        delivery_id: id,
        headers: Object.fromEntries(splitIntoChunks(headers, 2)),
        body: body.toString(),
      }
    }),
    nextDueInMs: nextDueAt !== null && nextDueAt > now ? nextDueAt - now : null,
  }
}
