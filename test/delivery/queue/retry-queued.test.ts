import { describe, expect, test } from 'vitest'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('a manual retry moves a queued delivery to the front, and sends it once', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => undefined)
    await lacre.createEndpoint({ url: receiver.url, max_concurrency: 1, timeout_seconds: 30 })
    const events = Array(4).fill({ type: 'a', data: 0 })
    const ids = (await lacre.requestJson('POST', '/v1/events/batch', { events })).data.map(({ id }) => id)
    const [inFlightRequest] = await receiver.waitForRequests()
    const retryDelivery = async (id) =>
      lacre.sendRequest('POST', `/v1/deliveries/${(await lacre.waitForDelivery(id)).id}/retry`)

    expect((await retryDelivery(ids[0])).body.code).toBe('attempt_in_progress')
    expect((await retryDelivery(ids[3])).status).toBe(202)
    receiver.handler = () => 200
    inFlightRequest.response.end()
    await lacre.waitForResource('/v1/overview', { pending: 0 })
    const sentIds = receiver.requests.map(({ headers }) => headers['x-webhook-id'])
    expect(sentIds).toEqual([ids[0], ids[3], ids[1], ids[2]])
  })
})
