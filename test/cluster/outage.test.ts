import { describe, expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'
import { getReceivedIds } from './nodes.ts'
import { startRelay } from './relay.ts'

async function startNodeBehindRelay() {
  const storage = await createEmptyStorage('PostgreSQL')
  const relay = await startRelay(storage.databaseUrl)
  return { relay, lacre: await startServerProcess({ ...storage, databaseUrl: relay.url }) }
}

const FAULTS = [
  { fault: 'refuses connections', injectFault: (relay) => relay.refuseConnections() },
  { fault: 'is unresponsive', injectFault: (relay) => relay.dropTraffic() },
]

describe.each(FAULTS)('when the database $fault', ({ injectFault }) => {
  test('publishes and /readyz return 503, and the node recovers automatically', async () => {
    const { relay, lacre } = await startNodeBehindRelay()
    const receiver = await startReceiver(() => undefined)
    await lacre.createEndpoint({ url: receiver.url })
    const inFlightEvent = await lacre.publishEvent()
    const [{ response }] = await receiver.waitForRequests()

    injectFault(relay)
    response.end()
    receiver.handler = () => 200
    const publishResponses = [1, 2, 3].map((data) =>
      lacre.sendRequest('POST', '/v1/events', { type: 'a', data }),
    )
    const [readiness, ...publishResults] = await Promise.all([
      lacre.sendRequest('GET', '/readyz'),
      ...publishResponses,
    ])
    for (const { status, headers, body } of [readiness, ...publishResults])
      expect([status, headers.get('retry-after'), body.code]).toEqual([503, '1', 'unavailable'])
    for (const { body } of publishResults) expect(body.reason).toBe('database_unavailable')
    // The reason depends on whether a write or the readiness probe fails first.
    expect(readiness.body.reason).toMatch(
      /^(database_(unavailable|timeout|write_failed)|attempt_write_failed)$/,
    )
    expect((await lacre.sendRequest('GET', '/healthz')).status).toBe(200)

    await relay.restoreTraffic()
    await expect.poll(async () => (await lacre.sendRequest('GET', '/readyz')).status).toBe(200)
    // A commit that started during the fault still fails, as do the publishes queued behind it.
    const retriedEvent = { type: 'a', data: 4, idempotency_key: 'later' }
    await expect
      .poll(async () => (await lacre.sendRequest('POST', '/v1/events', retriedEvent)).status)
      .toBe(202)
    const laterEvent = await lacre.publishEvent(retriedEvent)
    await lacre.waitForDelivery(laterEvent.id, { status: 'succeeded' })
    await lacre.waitForDelivery(inFlightEvent.id, { status: 'succeeded', attempt_count: 1 })
    expect(getReceivedIds(receiver)).toEqual([inFlightEvent.id, laterEvent.id])
    expect(lacre.output.stderr).toMatch(/Cannot write to the database.*Able to write to the database again/s)
  })

  test('SIGTERM still stops the node', async () => {
    const { relay, lacre } = await startNodeBehindRelay()
    await lacre.requestJson('GET', '/v1/events')
    injectFault(relay)
    expect(await lacre.kill('SIGTERM')).toMatchObject({ code: 0 })
  })
})
