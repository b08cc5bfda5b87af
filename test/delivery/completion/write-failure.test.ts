import { expect, test } from 'vitest'
import { getReceivedIds } from '../../cluster/nodes.ts'
import { DEAL_WON_EVENT, startApplication } from '../../publish/outbox/application.ts'

test('while attempt results cannot be stored, events are still accepted and sent, and are recorded later', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  const getReadiness = () => lacre.sendRequest('GET', '/readyz')
  const expectedProblem = { status: 503, body: { reason: 'attempt_write_failed', params: { count: 2 } } }
  await transaction.query('BEGIN; LOCK lacre.completed_deliveries IN EXCLUSIVE MODE')
  const firstEvent = await lacre.publishEvent(DEAL_WON_EVENT)
  const blockedWritesSql = `SELECT FROM pg_locks WHERE relation = 'lacre.completed_deliveries'::regclass AND NOT granted`
  await expect.poll(async () => (await transaction.query(blockedWritesSql)).rowCount).toBeGreaterThan(0)

  const secondEvent = await lacre.publishEvent(DEAL_WON_EVENT)
  await receiver.waitForRequests(2)
  await expect.poll(getReadiness).toMatchObject(expectedProblem)
  // The node stays unready during the next write, or an alert on a persistent failure would never fire.
  const longBlockedWritesSql = `${blockedWritesSql} AND waitstart < clock_timestamp() - interval '2s'`
  await expect.poll(async () => (await transaction.query(longBlockedWritesSql)).rowCount).toBeGreaterThan(0)
  expect(await getReadiness()).toMatchObject(expectedProblem)

  await transaction.query('COMMIT')
  for (const { id } of [firstEvent, secondEvent])
    await lacre.waitForDelivery(id, { status: 'succeeded', attempt_count: 1 })
  await expect.poll(getReadiness).toMatchObject({ status: 200 })
  expect(getReceivedIds(receiver)).toEqual([firstEvent.id, secondEvent.id])
})
