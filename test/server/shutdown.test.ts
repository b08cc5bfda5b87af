import { once } from 'node:events'
import { connect } from 'node:net'
import { describe, expect, test } from 'vitest'
import { ADMIN_KEY } from '../support/api.ts'
import { startServerProcess } from '../support/command.ts'
import { countRows, getSortedReceivedIds, publishIdenticalEvents } from '../support/database-rows.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('after SIGTERM with a backlog and active publishers, and a restart, no event is lost or sent twice', async () => {
    const storage = await createEmptyStorage(engine)
    const firstNode = await startServerProcess({ ...storage, timeout: '60s' })
    const receiver = await startReceiver(() => firstNode.waitForOutput(/Stopping/).then(() => 200))
    firstNode.child.setMaxListeners(0)
    await firstNode.createEndpoint({ url: receiver.url })
    await firstNode.createEndpoint({ url: receiver.url, tenant: 'in-order', ordered: true })
    const acceptedIds = [
      ...(await publishIdenticalEvents(firstNode, 400)),
      ...(await publishIdenticalEvents(firstNode, 20, { tenant: 'in-order' })),
    ]
    const publishers = Array.from({ length: 4 }, async () => {
      for (let requestCount = 0; requestCount < 500; requestCount++) {
        const response = await firstNode
          .sendRequest('POST', '/v1/events', { type: 'a', data: 1 })
          .catch(() => null)
        if (response?.status !== 202) return response?.status ?? 503
        acceptedIds.push(response.body.id)
      }
      return 503
    })
    await receiver.waitForRequests(10)

    firstNode.child.kill('SIGTERM')
    expect(await firstNode.kill('SIGINT')).toMatchObject({ code: 0 })
    expect(await Promise.all(publishers)).toEqual([503, 503, 503, 503])
    expect(await countRows(storage, 'completed_deliveries')).toBe(receiver.requests.length)
    expect(await countRows(storage, 'pending_deliveries')).toBeGreaterThan(0)
    expect([
      await countRows(storage, 'pending_deliveries WHERE leased = 1'),
      await countRows(storage, 'node_locks'),
    ]).toEqual([0, 0])

    await startServerProcess(storage)
    await expect.poll(() => countRows(storage, 'pending_deliveries')).toBe(0)
    expect(getSortedReceivedIds(receiver)).toEqual(acceptedIds.sort())
  })

  test('shutdown does not wait for idle clients, partial requests or long polls, and records a hung attempt', async () => {
    const storage = await createEmptyStorage(engine)
    const lacre = await startServerProcess({ ...storage, timeout: '1s' })
    const receiver = await startReceiver(() => undefined)
    await lacre.createEndpoint({ url: receiver.url })
    const { id } = await lacre.createEndpoint({ tenant: 'puller', kind: 'pull' })
    const longPoll = lacre.sendRequest('POST', `/v1/webhook_endpoints/${id}/pull`, { wait_seconds: 20 })
    const partialRequest = `POST /v1/events HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${ADMIN_KEY}\r\nContent-Length: 99\r\n\r\n{`
    for (const text of ['', partialRequest]) {
      const socket = connect(Number(new URL(lacre.url).port), '127.0.0.1').on('error', () => {})
      await once(socket, 'connect')
      socket.write(text)
    }
    await lacre.publishEvent()
    await receiver.waitForRequests()

    expect(await lacre.kill('SIGTERM')).toMatchObject({ code: 0 })
    expect(await longPoll).toMatchObject({ status: 200, body: { data: [] } })
    expect(
      await countRows(storage, `attempts WHERE error = 'timeout' AND error_reason = 'response_timeout'`),
    ).toBe(1)
  })
})
