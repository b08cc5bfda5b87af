import { describe, expect, test } from 'vitest'
import { describeEachEngine } from '../support/stores.ts'
import {
  addCompletedDelivery,
  addEndpoint,
  buildAuditRow,
  buildEndpointRow,
  buildJobRow,
  buildKeyRow,
  DUPLICATE_KEY_CODES,
  NOW,
} from './fixtures.ts'

describeEachEngine((engine) => {
  describe('endpoints', () => {
    test('concurrent calls of createEndpoint respect maxEndpoints', async () => {
      const store = await engine.createStore()
      const results = await Promise.all(
        Array.from({ length: 6 }, () => store.createEndpoint(buildEndpointRow(), 3, buildAuditRow())),
      )
      expect(results.filter(Boolean)).toHaveLength(3)
      expect((await store.reader.listAudit({ limit: 9 })).rows).toHaveLength(3)
      const otherEndpoint = buildEndpointRow('other')
      expect(await store.createEndpoint(otherEndpoint, 3)).toBe(true)
      expect(await store.loadTenantEndpoints(['other', 'nobody'])).toEqual({
        existing: ['other'],
        erasing: [],
        endpoints: [otherEndpoint],
      })
    })

    test('one of two concurrent updates of the same version succeeds', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      await addCompletedDelivery(store, endpoint, 'failed')
      const changes = ['a', 'b'].map((suffix) => ({
        ...endpoint,
        version: 2,
        encrypted_credentials: endpoint.encrypted_credentials + suffix,
      }))
      const results = await Promise.all(
        changes.map((change) => store.updateEndpoint(change, false, buildAuditRow())),
      )
      expect(results.toSorted()).toEqual([false, true])
      expect(await store.getEndpoint(endpoint.id)).toEqual({
        ...changes[results.indexOf(true)],
        failing_since: NOW,
      })
      expect((await store.reader.listAudit({ limit: 9 })).rows).toHaveLength(1)

      await store.updateEndpoint({ ...endpoint, version: 3 }, true)
      expect((await store.getEndpoint(endpoint.id))?.failing_since).toBeNull()
    })

    test('deleting an endpoint cancels its jobs and keeps its history', async () => {
      const store = await engine.createStore()
      const endpoint = await addEndpoint(store)
      const { id } = await addCompletedDelivery(store, endpoint, 'succeeded')
      await store.createJob(buildJobRow(endpoint, 'replay'), 1)
      await store.deleteEndpoint(endpoint, NOW)
      expect(await store.getEndpoint(endpoint.id)).toBeUndefined()
      expect(await store.listRunningJobs()).toEqual([])
      expect((await store.reader.getDelivery(id))?.status).toBe('succeeded')
    })

    test('a change is rolled back if its audit entry cannot be stored', async () => {
      const store = await engine.createStore()
      const [auditEntry, secondEndpoint] = [buildAuditRow(), buildEndpointRow('other')]
      await store.createEndpoint(buildEndpointRow(), 9, auditEntry)
      await expect(store.createEndpoint(secondEndpoint, 9, auditEntry)).rejects.toMatchObject({
        code: DUPLICATE_KEY_CODES[engine.name],
      })
      expect(await store.loadTenantEndpoints(['other'])).toEqual({ existing: [], erasing: [], endpoints: [] })
      expect((await store.listChangesSince(null)).revision).toBe(1)
    })
  })

  test('listChangesSince returns the scopes that changed after a revision', async () => {
    const store = await engine.createStore()
    expect(await store.listChangesSince(0)).toEqual({ revision: 0, scopes: [] })
    const endpoint = await addEndpoint(store, 'a')
    await addEndpoint(store, '*')
    await store.deleteEndpoint(endpoint, NOW)
    expect(await store.listChangesSince(null)).toEqual({ revision: 3, scopes: [] })
    expect(await store.listChangesSince(3)).toEqual({ revision: 3, scopes: [] })
    expect(await store.listChangesSince(2)).toEqual({ revision: 3, scopes: ['tenant:a'] })
    expect((await store.listChangesSince(1)).scopes.toSorted()).toEqual(['tenant:*', 'tenant:a'])
  })

  describe('keys', () => {
    test('a key is found by its hash, and deleted only if its kind and tenant match', async () => {
      const store = await engine.createStore()
      const key = buildKeyRow({
        kind: 'portal_link',
        role: 'viewer',
        tenant: 'acme',
        locale: 'pt-BR',
        expires_at: NOW,
      })
      await store.createKey(key, NOW)
      expect(await store.getKeyByHash(key.hash)).toEqual(key)
      expect(await store.getTenant('acme')).toBeDefined()
      expect(await store.deleteKey('api_key', key.id)).toBe(false)
      expect(await store.deleteKey('portal_link', key.id, 'other')).toBe(false)

      const { revision } = await store.listChangesSince(null)
      expect(await store.deleteKey('portal_link', key.id, undefined, buildAuditRow({ tenant: null }))).toBe(
        true,
      )
      expect(await store.getKeyByHash(key.hash)).toBeUndefined()
      expect((await store.listChangesSince(revision)).scopes).toEqual(['api_keys'])
      expect((await store.reader.listAudit({ limit: 9 })).rows).toMatchObject([{ tenant: 'acme' }])
    })

    test('one of several concurrent calls of createFirstAdminKey succeeds', async () => {
      const store = await engine.createStore()
      await store.createKey(buildKeyRow({ role: 'publish' }), NOW)
      const results = await Promise.all(
        [buildKeyRow(), buildKeyRow(), buildKeyRow()].map((key) => store.createFirstAdminKey(key)),
      )
      expect(results.filter(Boolean)).toHaveLength(1)
    })
  })

  test('event types are created, replaced and deleted', async () => {
    const store = await engine.createStore()
    const eventType = {
      name: 'deal.won',
      description: 'Won',
      schema: '{ "a":1.0 }',
      example: '1',
      updated_at: NOW,
    }
    await store.putEventType(eventType)
    expect(await store.listEventSchemas()).toEqual([{ name: 'deal.won', schema: '{ "a":1.0 }' }])
    await store.putEventType({ ...eventType, schema: null })
    expect(await store.getEventType('deal.won')).toEqual({ ...eventType, schema: null })
    expect(await store.listEventSchemas()).toEqual([])
    expect((await store.listChangesSince(0)).scopes).toEqual(['event_types'])
    expect([await store.deleteEventType('deal.won'), await store.deleteEventType('deal.won')]).toEqual([
      true,
      false,
    ])
  })

  test('updateTenant keeps the fields that a change omits', async () => {
    const store = await engine.createStore()
    await store.updateTenant('acme', { name: 'Acme' }, NOW)
    await store.updateTenant('acme', { contacts: '["a"]' }, NOW + 1)
    expect(await store.updateTenant('acme', {}, NOW + 2)).toMatchObject({
      id: 'acme',
      name: 'Acme',
      contacts: '["a"]',
      erasing: 0,
      created_at: NOW,
    })
  })

  test('attempt counts are summed by endpoint, by tenant and overall', async () => {
    const store = await engine.createStore()
    const buildCountRow = (tenant: string, endpoint_id: string, start = NOW) => ({
      tenant,
      endpoint_id,
      width: 60,
      start,
      succeeded: 2,
      failed: 1,
      duration_ms: 2 ** 32,
    })
    const rows = [
      buildCountRow('a', 'one'),
      buildCountRow('a', 'two'),
      buildCountRow('b', 'three'),
      buildCountRow('', ''),
      buildCountRow('a', 'one', NOW + 60),
    ]
    await Promise.all([
      store.addAttemptCounts(rows),
      store.addAttemptCounts(rows.toReversed()),
      store.addAttemptCounts([buildCountRow('', '')]),
    ])
    const sumCounts = (query = {}) => store.reader.sumAttemptCounts({ width: 60, starts: [NOW], ...query })

    expect(await sumCounts({ tenant: 'a', endpoint_id: 'one' })).toEqual([
      { start: NOW, succeeded: 4, failed: 2, duration_ms: 2 ** 33 },
    ])
    expect(await sumCounts({ tenant: 'a' })).toMatchObject([{ succeeded: 8 }])
    expect(await sumCounts()).toMatchObject([{ succeeded: 6 }])
    expect(await sumCounts({ width: 3600 })).toEqual([])
  })
})
