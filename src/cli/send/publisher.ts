import { LIMITS, takeWithinBytes } from '../../domain/limits.ts'
import { MIB } from '../../lib/bytes.ts'
import { isApiError } from '../../sdk/api/errors.ts'
import type { Transport } from '../../sdk/api/transport.ts'
import type { LineEvent } from './events.ts'
import { InvalidLineError } from './lines.ts'

const QUEUE_COUNT = 4
const MAX_BATCH_BYTES = MIB
const MAX_BUFFERED_BYTES = 2 * QUEUE_COUNT * MAX_BATCH_BYTES
const MAX_BUFFERED_EVENTS = 2 * QUEUE_COUNT * LIMITS.batchEvents
/** About a minute of retries, which spans a server restart. */
const MAX_RETRIES = 10

interface EventQueue {
  pending: LineEvent[]
  /** Undefined while the queue is idle. Never rejects. */
  drainPromise?: Promise<void> | undefined
  hasFailed?: true
}

interface PublisherListener {
  onBatchSent(): void
  onError(error: unknown): void
}

function buildBatchBody(events: LineEvent[]): Uint8Array<ArrayBuffer> {
  const chunks = events.flatMap(({ bodyPrefix, bodySuffix }, index) => [
    bodyPrefix,
    Buffer.from(index < events.length - 1 ? `${bodySuffix},` : `${bodySuffix}]}`),
  ])
  return Buffer.concat([Buffer.from('{"events":['), ...chunks])
}

/** Converts the rejection of a batch to an error for the line that `error.field` identifies. */
function toLineError(error: unknown, batch: LineEvent[]): unknown {
  if (!isApiError(error)) return error
  const [fieldPrefix = '', index] = /^events\[(\d+)\]\.?/.exec(error.field ?? '') ?? []
  const isSingleEventTooLarge = error.code === 'payload_too_large' && batch.length === 1
  const event = batch[isSingleEventTooLarge ? 0 : Number(index)]
  if (!event) return error
  return new InvalidLineError(
    event.lineNumber,
    error.code === 'idempotency_conflict' && !event.hasExplicitKey
      ? 'This run has sent another event at this position. Restore the lines that were sent, or use a new --run.'
      : error.message.replace(fieldPrefix, ''),
  )
}

/** Sends batches concurrently. All events of a tenant use one queue, which preserves their order. */
export class Publisher {
  readonly sentTotals = { events: 0, deliveries: 0, bytes: 0 }
  readonly #queues: EventQueue[] = Array.from({ length: QUEUE_COUNT }, () => ({ pending: [] }))
  readonly #buffered = { events: 0, bytes: 0 }
  readonly #transport: Transport
  readonly #signal: AbortSignal
  readonly #listener: PublisherListener
  #notifyWaiter = (): void => {}

  constructor(transport: Transport, signal: AbortSignal, listener: PublisherListener) {
    this.#transport = transport
    this.#signal = signal
    this.#listener = listener
  }

  addEvent(event: LineEvent): void {
    this.#queues[event.bucket % QUEUE_COUNT]?.pending.push(event)
    this.#buffered.events++
    this.#buffered.bytes += event.size
  }

  /**
   * Starts sending the added events. Resolves when the buffer is within its limits, or a queue has failed.
   */
  async waitForCapacity(): Promise<void> {
    this.#startQueues()
    const isFull = (): boolean =>
      this.#buffered.bytes > MAX_BUFFERED_BYTES || this.#buffered.events > MAX_BUFFERED_EVENTS
    while (isFull() && !this.#queues.some(({ hasFailed }) => hasFailed)) {
      await new Promise<void>((resolve) => {
        this.#notifyWaiter = resolve
      })
    }
  }

  /** Resolves when every queue is empty or has failed. */
  async flushQueues(): Promise<void> {
    this.#startQueues()
    await Promise.all(this.#queues.map(({ drainPromise }) => drainPromise))
  }

  #startQueues(): void {
    for (const queue of this.#queues) {
      if (queue.pending.length > 0 && !queue.hasFailed) queue.drainPromise ??= this.#drainQueue(queue)
    }
  }

  async #drainQueue(queue: EventQueue): Promise<void> {
    while (queue.pending.length > 0 && !queue.hasFailed) {
      const batch = takeWithinBytes(queue.pending.slice(0, LIMITS.batchEvents), MAX_BATCH_BYTES)
      queue.pending.splice(0, batch.length)
      await this.#sendBatch(batch).catch((error) => {
        queue.hasFailed = true
        this.#listener.onError(toLineError(error, batch))
      })
      this.#notifyWaiter()
    }
    queue.drainPromise = undefined
  }

  async #sendBatch(batch: LineEvent[]): Promise<void> {
    const { data } = await this.#transport.callOperation(
      'publishBatch',
      { body: buildBatchBody(batch), isIdempotent: true },
      { signal: this.#signal, maxRetries: MAX_RETRIES },
    )
    const bytes = batch.reduce((sum, { size }) => sum + size, 0)
    this.#buffered.events -= batch.length
    this.#buffered.bytes -= bytes
    this.sentTotals.events += batch.length
    this.sentTotals.bytes += bytes
    for (const { deliveries } of data) this.sentTotals.deliveries += deliveries
    this.#listener.onBatchSent()
  }
}
