import { expect, test } from 'vitest'
import { createRange } from '../support/endpoint-helpers.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'

test.each(ENGINES)(
  'on %s, a batch that would create 100,001 deliveries is a 422, counted after matching',
  async (engine) => {
    const lacre = await startLacre(engine, { maxEndpoints: 101 })
    for (const _ of createRange(100)) await lacre.createEndpoint({ kind: 'pull', event_types: ['wide.*'] })
    await lacre.createEndpoint({ kind: 'pull', event_types: ['wide.extra', 'narrow'] })
    const sendBatch = (events) => lacre.sendRequest('POST', '/v1/events/batch', { events })
    const createEvents = (count, type) => Array(count).fill({ type, data: 1 })

    const response = await sendBatch([...createEvents(999, 'wide.a'), ...createEvents(1, 'wide.extra')])
    expect(response).toMatchObject({
      status: 422,
      body: { code: 'limit_exceeded', reason: 'too_many_deliveries', params: { limit: 100_000 } },
    })
    expect((await lacre.requestJson('GET', '/v1/events')).data).toEqual([])

    expect((await sendBatch(createEvents(1000, 'narrow'))).status).toBe(202)
    expect((await lacre.requestJson('GET', '/v1/overview')).pending).toBe(1000)
  },
)
