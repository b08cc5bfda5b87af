import { expect, test } from 'vitest'
import { MINUTE } from '../../../src/lib/clock.ts'
import { publish } from '../../../src/outbox.ts'
import { getReceivedIds } from '../../cluster/nodes.ts'
import { startServerProcess } from '../../support/command.ts'
import { createEmptyStorage } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'
import { connectClient, countOutboxRows, DEAL_WON_EVENT, startApplication } from './application.ts'

test('events committed while no node runs are sent when one starts, after the publisher has disconnected', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  await lacre.close()
  const largeEvent = { ...DEAL_WON_EVENT, data: 'x'.repeat(1_000_000) }
  const ids = []
  for (let count = 0; count < 10; count++) ids.push((await publish(largeEvent, { transaction })).id)
  await transaction.end()

  await startLacre('PostgreSQL', lacre.data)
  await receiver.waitForRequests(10)
  expect(getReceivedIds(receiver).sort()).toEqual(ids)
})

test('a node killed between storing an event and removing its row leaves exactly one event', async () => {
  const data = await createEmptyStorage('PostgreSQL')
  const killedNode = await startServerProcess(data)
  const receiver = await startReceiver()
  await killedNode.createEndpoint({ url: receiver.url, tenant: 'acme' })
  const transaction = await connectClient(data.databaseUrl)
  // Simulates a DELETE that never reached the database.
  await transaction.query('CREATE RULE lost AS ON DELETE TO lacre.outbox DO INSTEAD NOTHING')
  const { id } = await publish(DEAL_WON_EVENT, { transaction })
  await receiver.waitForRequests()
  await killedNode.waitForDelivery(id, { status: 'succeeded' })
  await killedNode.kill()
  await transaction.query('DROP RULE lost ON lacre.outbox')
  expect(await countOutboxRows(transaction)).toBe(1)

  const replacementNode = await startLacre('PostgreSQL', data)
  replacementNode.clock.advanceTime(MINUTE / 2)
  await expect.poll(() => countOutboxRows(transaction)).toBe(0)
  expect((await replacementNode.requestJson('GET', '/v1/deliveries')).data).toMatchObject([{ event_id: id }])
  expect(getReceivedIds(receiver)).toEqual([id])
})

test('two nodes that drain concurrently create one event for each row, and log no error', async () => {
  const { lacre, transaction } = await startApplication()
  await expect
    .poll(async () => (await transaction.query('DELETE FROM lacre.node_locks')).rowCount)
    .toBeGreaterThan(0)
  const secondNode = await startLacre('PostgreSQL', lacre.data)
  for (let iteration = 0; iteration < 30; iteration++) {
    await transaction.query(`SELECT lacre.publish('a', to_json(n)) FROM generate_series(1, 20) AS n`)
    await expect.poll(() => countOutboxRows(transaction), { interval: 1 }).toBe(0)
  }
  expect((await lacre.requestJson('GET', '/v1/events?limit=1000')).data).toHaveLength(600)
  expect([...lacre.logs, ...secondNode.logs].filter(({ level }) => level === 'error')).toEqual([])
})
