import { describe, expect, test } from 'vitest'
import { matchInvalidValue, matchNotFound, matchProblem } from '../api/problem-matcher.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('each change records its actor and field names but no value, and a rejected change records nothing', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => 500)
    const tenant = 'acme'
    const key = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant })
    const manager = lacre.authenticateWith(key.key)
    const { id, secret } = await manager.createEndpoint({
      url: receiver.url,
      headers: { 'X-Token': 'hidden-value' },
    })
    const path = `/v1/webhook_endpoints/${id}`
    const delivery = await lacre.waitForDelivery((await lacre.publishEvent({ tenant })).id, {
      attempt_count: 1,
    })
    await manager.requestJson('POST', `/v1/deliveries/${delivery.id}/retry`)
    await manager.requestJson('PATCH', path, { description: 'hidden-value' })
    expect(await manager.sendRequest('PATCH', path, { url: 'not a URL' })).toMatchObject(
      matchInvalidValue('invalid_url', 'url'),
    )
    await manager.requestJson('POST', `${path}/rotate_secret`, { overlap_seconds: 0 })
    for (const jobKind of ['recover', 'replay'])
      await manager.requestJson('POST', `${path}/${jobKind}`, { since: '2020-01-01T00:00:00Z' })
    await manager.requestJson('DELETE', path)
    expect(await manager.sendRequest('GET', '/v1/audit')).toMatchObject(
      matchProblem(403, 'forbidden', 'role_not_allowed', { role: 'manager' }),
    )
    const link = await lacre.requestJson('POST', '/v1/tenants/acme/portal_links', {})
    await lacre.requestJson('DELETE', `/v1/tenants/acme/portal_links/${link.id}`)
    await lacre.requestJson('PATCH', '/v1/tenants/acme', { name: 'hidden-value' })
    await lacre.requestJson('PUT', '/v1/event_types/deal.won', {})
    await lacre.requestJson('DELETE', '/v1/event_types/deal.won')
    await lacre.requestJson('DELETE', `/v1/api_keys/${key.id}`)
    expect(await lacre.sendRequest('DELETE', `/v1/api_keys/${key.id}`)).toMatchObject(
      matchNotFound('api_key'),
    )

    const { body, text } = await lacre.sendRequest('GET', '/v1/audit')
    const adminEntry = { actor: 'LACRE_API_KEY', actor_role: 'admin', tenant }
    const managerEntry = { actor: key.id, actor_role: 'manager', tenant, target: id }
    expect(body.data.toReversed()).toMatchObject([
      { ...adminEntry, action: 'api_key.created', target: key.id },
      { ...managerEntry, action: 'endpoint.created', fields: ['url', 'headers'] },
      { ...managerEntry, action: 'delivery.retried', target: delivery.id },
      { ...managerEntry, action: 'endpoint.updated', fields: ['description'] },
      { ...managerEntry, action: 'endpoint.rotated' },
      { ...managerEntry, action: 'endpoint.recovered' },
      { ...managerEntry, action: 'endpoint.replayed' },
      { ...managerEntry, action: 'endpoint.deleted' },
      { ...adminEntry, action: 'portal_link.created', target: link.id },
      { ...adminEntry, action: 'portal_link.deleted', target: link.id },
      { ...adminEntry, action: 'tenant.updated', fields: ['name'] },
      { ...adminEntry, action: 'event_type.saved', target: 'deal.won', tenant: null },
      { ...adminEntry, action: 'event_type.deleted', target: 'deal.won', tenant: null },
      { ...adminEntry, action: 'api_key.deleted', target: key.id },
    ])
    for (const secretValue of ['hidden-value', secret, key.key]) expect(text).not.toContain(secretValue)
    expect((await lacre.requestJson('GET', `/v1/audit?target=${id}`)).data).toHaveLength(6)
    expect((await lacre.requestJson('GET', '/v1/audit?target=deal.won')).data).toHaveLength(2)
    expect((await lacre.requestJson('GET', '/v1/audit?tenant=acme')).data).toHaveLength(12)
  })
})
