import { context, propagation, SpanStatusCode, trace } from '@opentelemetry/api'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { describe, expect, onTestFinished, test } from 'vitest'
import { DAY } from '../../src/lib/clock.ts'
import { countRows } from '../support/database-rows.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const [TRACE_ID, CALLER_SPAN_ID] = ['ab'.repeat(16), 'cd'.repeat(8)]
const EVENT = { type: 'deal.won', data: 'private' }

function registerSdk() {
  const exporter = new InMemorySpanExporter()
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register()
  onTestFinished(() => {
    for (const globalApi of [trace, context, propagation]) globalApi.disable()
  })
  return (name: string) => exporter.getFinishedSpans().filter((span) => span.name === name)
}

describe.each(ENGINES)('on %s', (engine) => {
  test("a caller's trace propagates through the publish to each attempt, across a restart", async () => {
    const getSpans = registerSdk()
    const firstNode = await startLacre(engine)
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200))
    await firstNode.createEndpoint({ url: receiver.url })
    const { body } = await firstNode.sendRequest('POST', '/v1/events', EVENT, {
      traceparent: `00-${TRACE_ID}-${CALLER_SPAN_ID}-01`,
    })
    const delivery = await firstNode.waitForDelivery(body.id, { attempt_count: 1 })
    await firstNode.close()
    const restartedNode = await startLacre(engine, firstNode.data)
    restartedNode.clock.advanceTime(70_000)
    await expect.poll(() => getSpans('lacre attempt')).toHaveLength(2)

    const [publishSpan] = getSpans('lacre publish')
    expect(publishSpan.parentSpanContext).toMatchObject({ traceId: TRACE_ID, spanId: CALLER_SPAN_ID })
    expect(publishSpan.attributes).toMatchObject({
      'lacre.event.id': body.id,
      'lacre.event.type': 'deal.won',
    })
    const parentSpanContext = { traceId: TRACE_ID, spanId: publishSpan.spanContext().spanId }
    expect(getSpans('lacre attempt')).toMatchObject([
      {
        parentSpanContext,
        status: { code: SpanStatusCode.ERROR },
        attributes: {
          'lacre.delivery.id': delivery.id,
          'http.response.status_code': 500,
          'error.type': 'http_status',
        },
      },
      {
        parentSpanContext,
        status: { code: SpanStatusCode.UNSET },
        attributes: { 'lacre.attempt.number': 2 },
      },
    ])
    expect(receiver.requests[0].headers).not.toHaveProperty('traceparent')
    restartedNode.clock.advanceTime(31 * DAY)
    await expect.poll(() => countRows(restartedNode.data, 'traces')).toBe(0)
  })
})

test("an embedded node joins the host's span, and an unsampled trace stays unsampled", async () => {
  const getSpans = registerSdk()
  const lacre = await startLacre('SQLite')
  const receiver = await startReceiver()
  await lacre.createEndpoint({ url: receiver.url })
  await lacre.sendRequest('POST', '/v1/events', EVENT, { traceparent: `00-${TRACE_ID}-${CALLER_SPAN_ID}-00` })
  const { traceId } = await trace.getTracer('host').startActiveSpan('checkout', async (span) => {
    await lacre.embedded.publishBatch([EVENT, EVENT])
    return span.spanContext()
  })
  await receiver.waitForRequests(3)
  await lacre.close()
  const traceIds = [...getSpans('lacre publish'), ...getSpans('lacre attempt')].map(
    (span) => span.spanContext().traceId,
  )
  expect(traceIds).toEqual([traceId, traceId, traceId])
})

test('an attempt on another node is in the same trace', async () => {
  const getSpans = registerSdk()
  const apiNode = await startLacre('PostgreSQL', { role: 'api' })
  await apiNode.createEndpoint({ url: (await startReceiver()).url })
  await apiNode.publishEvent()
  await expect.poll(() => countRows(apiNode.data, 'traces')).toBe(1)
  await startLacre('PostgreSQL', { ...apiNode.data, role: 'delivery' })
  await expect.poll(() => getSpans('lacre attempt')).toHaveLength(1)
  expect(getSpans('lacre attempt')[0].parentSpanContext?.spanId).toBe(
    getSpans('lacre publish')[0].spanContext().spanId,
  )
})

test('with no SDK, nothing is stored for tracing', async () => {
  const lacre = await startLacre('SQLite')
  await lacre.sendRequest('POST', '/v1/events', EVENT, { traceparent: `00-${TRACE_ID}-${CALLER_SPAN_ID}-01` })
  await lacre.close()
  expect([await countRows(lacre.data, 'events'), await countRows(lacre.data, 'traces')]).toEqual([1, 0])
})
