import { expect, test } from 'vitest'
import { SECOND } from '../../src/lib/clock.ts'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage, runQuery } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { getReceivedIds } from './nodes.ts'

/** Starts a child process with an attempt in flight, and an in-process node whose clock the test can advance. */
async function startInFlightAttempt(settings = {}) {
  const storage = await createEmptyStorage('PostgreSQL')
  const firstNode = await startServerProcess({ ...storage, timeout: '2m' })
  const receiver = await startReceiver(() => undefined)
  const { id: endpointId } = await firstNode.createEndpoint({ url: receiver.url, ...settings })
  const { id } = await firstNode.publishEvent()
  const [{ response }] = await receiver.waitForRequests()
  return {
    firstNode,
    secondNode: await startLacre('PostgreSQL', storage),
    receiver,
    response,
    id,
    endpointId,
  }
}

test.each([{}, { ordered: true }])(
  'the deliveries of a killed node are taken over within 30 s: %j',
  async (settings) => {
    const { firstNode, secondNode, receiver, id } = await startInFlightAttempt(settings)
    await firstNode.kill()
    const { rows } = await runQuery(
      secondNode.data.databaseUrl,
      'SELECT max(expires_at) FROM (SELECT due_at FROM lacre.pending_deliveries UNION SELECT due_at FROM lacre.lease_batches UNION SELECT expires_at FROM lacre.node_locks) AS leases (expires_at)',
    )
    expect(Number(rows[0].max)).toBeLessThan(Date.now() + 25 * SECOND)

    receiver.handler = () => 200
    secondNode.clock.advanceTime(25 * SECOND)
    const nextEvent = await secondNode.publishEvent()
    await secondNode.waitForDelivery(id, { status: 'succeeded' })
    await secondNode.waitForDelivery(nextEvent.id, { status: 'succeeded' })
    const laterIds = getReceivedIds(receiver).slice(1)
    expect(settings.ordered ? laterIds : laterIds.sort()).toEqual([id, nextEvent.id])
  },
)

test.each([
  [200, 500, { status: 'succeeded', next_attempt_at: null }],
  [503, 500, { status: 'pending' }],
])(
  'after a newer %i, a late %i from a resumed node changes nothing',
  async (newerStatus, lateStatus, expectedState) => {
    const { firstNode, secondNode, receiver, response, id, endpointId } = await startInFlightAttempt()
    firstNode.child.kill('SIGSTOP')
    receiver.handler = () => newerStatus
    secondNode.clock.advanceTime(25 * SECOND)
    const { attempts, ...deliveryBefore } = await secondNode.waitForDelivery(id, {
      ...expectedState,
      attempts: [{ status_code: newerStatus }],
    })
    const endpoint = await secondNode.requestJson('GET', `/v1/webhook_endpoints/${endpointId}`)

    response.writeHead(lateStatus).end()
    firstNode.child.kill('SIGCONT')
    const deliveryAfter = await secondNode.waitForDelivery(id, {
      attempts: [{ status_code: lateStatus }, { status_code: newerStatus }],
    })
    expect(deliveryAfter).toMatchObject(deliveryBefore)
    expect(await secondNode.requestJson('GET', `/v1/webhook_endpoints/${endpointId}`)).toEqual(endpoint)
    expect(receiver.requests).toHaveLength(2)
  },
)

test('a late 200 from a resumed node still marks the delivery succeeded', async () => {
  const { firstNode, secondNode, receiver, response, id } = await startInFlightAttempt()
  firstNode.child.kill('SIGSTOP')
  receiver.handler = () => 500
  secondNode.clock.advanceTime(25 * SECOND)
  await secondNode.waitForDelivery(id, { status: 'pending', attempt_count: 1 })

  response.end()
  firstNode.child.kill('SIGCONT')
  await secondNode.waitForDelivery(id, { status: 'succeeded' })
})
