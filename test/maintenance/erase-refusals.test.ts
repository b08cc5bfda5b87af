import { expect, test } from 'vitest'
import { publish } from '../../src/outbox.ts'
import { startApplication } from '../publish/outbox/application.ts'

test('a tenant that has only rejected outbox events is erased', async () => {
  const { lacre, transaction } = await startApplication()
  await lacre.requestJson('PUT', '/v1/event_types/deal.won', { schema: { type: 'string' } })
  for (const tenant of ['erased', 'kept'])
    await publish({ tenant, type: 'deal.won', data: 1 }, { transaction })
  const listRefusalTenants = async () =>
    (await lacre.requestJson('GET', '/v1/outbox/refusals')).data.map(({ tenant }) => tenant)
  await expect.poll(listRefusalTenants).toHaveLength(2)

  expect((await lacre.sendRequest('DELETE', '/v1/tenants/erased')).status).toBe(204)
  await expect.poll(listRefusalTenants).toEqual(['kept'])
  await expect.poll(async () => (await lacre.sendRequest('GET', '/v1/tenants/erased')).status).toBe(404)
  expect((await lacre.sendRequest('DELETE', '/v1/tenants/erased')).status).toBe(404)
  expect((await lacre.requestJson('GET', '/v1/audit?tenant=erased')).data).toMatchObject([
    { action: 'tenant.erased' },
  ])
})
