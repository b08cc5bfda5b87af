import { getCauseMessage } from '../../lib/errors.ts'
import type { NodeContext } from '../context.ts'

/** Marks as `failed` the pending deliveries of endpoints that are disabled or deleted. */
export class PendingDeliveryFailer {
  readonly #context: NodeContext
  readonly #runsByEndpoint = new Map<string, Promise<void>>()

  constructor(context: NodeContext) {
    this.#context = context
  }

  /** Resolves when none is pending, or the endpoint is enabled. Concurrent calls share one run. */
  failPending(endpointId: string): Promise<void> {
    const run =
      this.#runsByEndpoint.get(endpointId) ??
      this.#failAllBatches(endpointId).finally(() => this.#runsByEndpoint.delete(endpointId))
    this.#runsByEndpoint.set(endpointId, run)
    return run
  }

  /** Logs an error instead of rejecting. The next poll finds the remaining deliveries. */
  tryFailPending(endpointId: string): Promise<void> {
    return this.failPending(endpointId).catch((error) =>
      this.#context.log.warn(
        { endpoint_id: endpointId, reason: getCauseMessage(error) },
        'Cannot fail pending deliveries',
      ),
    )
  }

  async #failAllBatches(endpointId: string): Promise<void> {
    while ((await this.#context.store.failPendingBatch(endpointId)) > 0);
  }
}
