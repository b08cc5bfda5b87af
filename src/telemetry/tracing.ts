import {
  context,
  type ProxyTracerProvider,
  propagation,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api'
import type { Attempt } from '../domain/delivery.ts'
import type { EndpointRef } from '../domain/endpoint.ts'
import type { Receipt } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import type { PeriodicTask } from '../lib/async/periodic-task.ts'
import { SECOND } from '../lib/clock.ts'
import { splitIntoChunks } from '../lib/collections.ts'
import { getErrorMessage } from '../lib/errors.ts'
import { MAX_ROWS_PER_STATEMENT, type Store, type TraceRow } from '../store/index.ts'

interface TracedAttempt {
  eventId: string
  endpoint: EndpointRef
  attempt: Attempt
}

/** Null unless the process has registered an OpenTelemetry SDK, so that tracing costs nothing by default. */
export function createTracing(store: Store, version: string): Tracing | null {
  const tracer = (trace.getTracerProvider() as ProxyTracerProvider).getDelegateTracer('lacre', version)
  return tracer ? new Tracing(store, tracer) : null
}

function setPublishAttributes(span: Span, [event]: TenantEvent[], receipts: Receipt[]): void {
  span.setAttribute('lacre.event.count', receipts.length)
  if (receipts.length > 1) return
  span.setAttributes({
    'lacre.tenant': event?.tenant,
    'lacre.event.type': event?.type,
    'lacre.event.id': receipts[0]?.id,
  })
}

/**
 * Makes each attempt's span a child of its event's publish span, on any node. The parent span context is stored
 * in the database, in batches off the hot path, so an attempt's span is created after the attempt has ended.
 */
export class Tracing {
  readonly #store: Store
  readonly #tracer: Tracer
  readonly #bufferedParents: TraceRow[] = []
  /** One buffer for each flush, oldest first. The delay lets the publishing node store the parent first. */
  readonly #attemptBuffers: TracedAttempt[][] = [[], [], []]

  constructor(store: Store, tracer: Tracer) {
    this.#store = store
    this.#tracer = tracer
  }

  /** Runs `callback` in the trace that `headers` name, unless the host's instrumentation has an active span. */
  runInRequestContext<Result>(headers: object, callback: () => Result): Result {
    return trace.getActiveSpan()
      ? callback()
      : context.with(propagation.extract(ROOT_CONTEXT, headers), callback)
  }

  async tracePublish(events: TenantEvent[], commitEvents: () => Promise<Receipt[]>): Promise<Receipt[]> {
    const span = this.#tracer.startSpan('lacre publish', { kind: SpanKind.PRODUCER })
    try {
      // Outside the caller's trace, since the group commit and the attempts that it starts serve other callers too.
      const receipts = await context.with(ROOT_CONTEXT, commitEvents)
      setPublishAttributes(span, events, receipts)
      const { traceId, spanId, traceFlags } = span.spanContext()
      const parent = JSON.stringify({ traceId, spanId, traceFlags })
      for (const { id } of receipts) this.#bufferedParents.push({ id, parent })
      return receipts
    } catch (error) {
      span.setStatus({ code: SpanStatusCode.ERROR, message: getErrorMessage(error) })
      throw error
    } finally {
      span.end()
    }
  }

  recordAttempt(eventId: string, endpoint: EndpointRef, attempt: Attempt): void {
    this.#attemptBuffers.at(-1)?.push({ eventId, endpoint, attempt })
  }

  createFlushTask(): PeriodicTask {
    return {
      name: 'trace attempts',
      intervalMs: SECOND / 2,
      run: () => {
        this.#attemptBuffers.push([])
        return this.#exportSpans(this.#attemptBuffers.shift() ?? [])
      },
    }
  }

  flushAll(): Promise<void> {
    return this.#exportSpans(this.#attemptBuffers.flatMap((buffer) => buffer.splice(0)))
  }

  async #exportSpans(attempts: TracedAttempt[]): Promise<void> {
    for (const rows of splitIntoChunks(this.#bufferedParents.splice(0), MAX_ROWS_PER_STATEMENT))
      await this.#store.addTraces(rows)
    for (const chunk of splitIntoChunks(attempts, MAX_ROWS_PER_STATEMENT)) {
      const rows = await this.#store.listTraces(chunk.map(({ eventId }) => eventId))
      const parents = new Map<string, SpanContext>(rows.map(({ id, parent }) => [id, JSON.parse(parent)]))
      for (const attempt of chunk) this.#createAttemptSpan(attempt, parents.get(attempt.eventId))
    }
  }

  #createAttemptSpan({ eventId, endpoint, attempt }: TracedAttempt, parent: SpanContext | undefined): void {
    const attributes = {
      'lacre.tenant': endpoint.tenant,
      'lacre.event.id': eventId,
      'lacre.endpoint.id': endpoint.id,
      'lacre.delivery.id': attempt.delivery_id,
      'lacre.attempt.number': attempt.number,
      'http.response.status_code': attempt.status_code ?? undefined,
      'error.type': attempt.error ?? undefined,
    }
    const span = this.#tracer.startSpan(
      'lacre attempt',
      { kind: SpanKind.CLIENT, startTime: new Date(attempt.started_at), attributes },
      parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT,
    )
    if (attempt.error !== null) span.setStatus({ code: SpanStatusCode.ERROR })
    span.end(new Date(attempt.started_at + attempt.duration_ms))
  }
}
