import { expect, test } from 'vitest'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { matchProblem } from './problem-matcher.ts'

test('a tenant has at most 32 test requests in flight, which does not limit other tenants or later requests', async () => {
  const lacre = await startLacre('SQLite', { timeout: '120s' })
  const receiver = await startReceiver(() => undefined)
  const createTestSender = async (tenant) => {
    const { id } = await lacre.createEndpoint({ tenant, url: receiver.url })
    return () => lacre.sendRequest('POST', `/v1/webhook_endpoints/${id}/test`)
  }
  const [testBusyTenant, testOtherTenant] = [await createTestSender('busy'), await createTestSender('other')]
  const inFlight = Array.from({ length: 32 }, testBusyTenant)
  const pendingRequests = [...(await receiver.waitForRequests(32))]
  receiver.handler = () => 200

  expect(await testBusyTenant()).toMatchObject(
    matchProblem(429, 'overloaded', 'too_many_tests', { limit: 32 }, '32 test requests'),
  )
  expect((await testOtherTenant()).body.ok).toBe(true)
  for (const { response } of pendingRequests) response.end()
  await Promise.all(inFlight)
  expect((await testBusyTenant()).body.ok).toBe(true)
})
