import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import { getEventIds, neverRespond } from '../support/delivery-fixture.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const MAX_REQUESTS_PER_CLIENT = 200
const BATCH = { events: Array(5).fill({ type: 'a', data: 0 }) }

/** Publishes from several clients, and sends `signal` to the server once `eventCount` events are accepted. */
async function publishUntilSignal(lacre, signal, eventCount) {
  const acceptedIds = []
  async function runClient(_, index) {
    for (let requestCount = 0; requestCount < MAX_REQUESTS_PER_CLIENT; requestCount++) {
      const pathAndBody = index % 2 ? ['/v1/events/batch', BATCH] : ['/v1/events', BATCH.events[0]]
      const response = await lacre.sendRequest('POST', ...pathAndBody).catch(() => null)
      if (response === null || response.status === 503) return
      expect(response.status).toBe(202)
      acceptedIds.push(...(response.body.data ?? [response.body]).map(({ id }) => id))
      if (acceptedIds.length >= eventCount && !lacre.child.killed) lacre.child.kill(signal)
    }
  }
  await Promise.all(Array.from({ length: 8 }, runClient))
  return { acceptedIds, ...(await lacre.exited) }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('after repeated kill -9 under load, every accepted event is delivered', async () => {
    const storage = await createEmptyStorage(engine)
    const deliveredIds = new Set()
    const receiver = await startReceiver(async ({ headers, response }) => {
      await delay(20)
      if (!response.destroyed) deliveredIds.add(headers['x-webhook-id'])
      return 200
    })
    const acceptedIds = []
    const getMissingIds = () => acceptedIds.filter((id) => !deliveredIds.has(id))
    let interruptedCount = 0
    for (const eventCount of [150, 1, 300, 40, 220]) {
      const lacre = await startServerProcess(storage)
      if (acceptedIds.length === 0) await lacre.createEndpoint({ url: receiver.url })
      const roundResult = await publishUntilSignal(lacre, 'SIGKILL', eventCount)
      expect(roundResult.signal).toBe('SIGKILL')
      acceptedIds.push(...roundResult.acceptedIds)
      interruptedCount += getMissingIds().length
    }
    expect(interruptedCount).toBeGreaterThan(0)

    // In this process, so that the test clock can expire the leases of the killed servers.
    const lastNode = await startLacre(engine, { ...storage, timeout: '120s' })
    if (engine === 'PostgreSQL') lastNode.clock.advanceTime(20_000)
    await lastNode.waitForResource('/v1/deliveries?status=pending&limit=1', { data: [] })
    expect(getMissingIds()).toEqual([])
  }, 120_000)

  test('after SIGTERM with a backlog and a restart, no event is lost or sent twice', async () => {
    const storage = await createEmptyStorage(engine)
    const receiver = await startReceiver(neverRespond)
    const firstNode = await startServerProcess({ ...storage, timeout: '120s' })
    await firstNode.createEndpoint({ url: receiver.url })
    const stopping = publishUntilSignal(firstNode, 'SIGTERM', 500)
    await firstNode.waitForOutput(/Stopping/)
    receiver.handler = () => 200
    for (const { response } of receiver.requests) response.end()
    const { acceptedIds, code } = await stopping
    expect(code).toBe(0)
    expect(receiver.requests.length).toBeGreaterThan(0)
    expect(receiver.requests.length).toBeLessThan(acceptedIds.length)

    const restartedNode = await startServerProcess(storage)
    await restartedNode.waitForResource('/v1/deliveries?status=pending&limit=1', { data: [] })
    expect(getEventIds(receiver.requests).sort()).toEqual(acceptedIds.sort())
  })
})
