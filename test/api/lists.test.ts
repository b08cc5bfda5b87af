import { describe, expect, test } from 'vitest'
import { MINUTE, startDeliveryFixture } from '../support/delivery-fixture.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { matchInvalidValue } from './problem-matcher.ts'

async function fetchAllPages(lacre, path, onPage = async () => {}) {
  const pages = []
  for (let cursor = ''; cursor !== null; await onPage()) {
    const { data, next_cursor } = await lacre.requestJson('GET', path + (cursor && `&cursor=${cursor}`))
    pages.push(data)
    cursor = next_cursor
  }
  return pages
}

describe.each(ENGINES)('on %s', (engine) => {
  test('every list pages newest first, with nothing missed or repeated during concurrent inserts', async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine, () => 500, { retrySchedule: 'none' })
    let createdCount = 0
    async function addToEveryList() {
      const tenant = `tenant-${createdCount++}`
      lacre.clock.advanceTime(5)
      await lacre.createEndpoint({ tenant, url: receiver.url })
      await lacre.requestJson('POST', '/v1/api_keys', { tenant, role: 'viewer' })
      await lacre.waitForDelivery((await lacre.publishEvent({ tenant })).id, { status: 'failed' })
    }
    while (createdCount < 5) await addToEveryList()

    for (const resource of [
      'webhook_endpoints',
      'events',
      'deliveries',
      'notifications',
      'api_keys',
      'tenants',
    ]) {
      const { data: allItems } = await lacre.requestJson('GET', `/v1/${resource}?limit=1000`)
      expect(allItems[0].tenant ?? allItems[0].id).toBe(`tenant-${createdCount - 1}`)
      const limit = Math.ceil(allItems.length / 3)
      const pages = await fetchAllPages(lacre, `/v1/${resource}?limit=${limit}`, addToEveryList)
      expect(pages.flat(), resource).toEqual(allItems)
      expect(pages).toHaveLength(Math.ceil(allItems.length / limit))
    }
  })

  test('a page of large events is shorter, and its cursor continues the list', async () => {
    const lacre = await startLacre(engine)
    for (let createdCount = 0; createdCount < 6; createdCount++)
      await lacre.publishEvent({ data: 'x'.repeat(1_000_000) })
    expect((await fetchAllPages(lacre, '/v1/events?limit=50')).map(({ length }) => length)).toEqual([4, 2])
  })

  test('since and until are a half-open range on the time of acceptance', async () => {
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    for (const data of [0, 1, 2]) {
      await publishAndWaitForAttempt({ data, timestamp: '2001-01-01T00:00:00Z' })
      lacre.clock.advanceTime(MINUTE)
    }
    const [thirdEvent, secondEvent, firstEvent] = (await lacre.requestJson('GET', '/v1/events')).data
    for (const [range, expected] of [
      [{ since: secondEvent.created_at }, [thirdEvent, secondEvent]],
      [{ until: secondEvent.created_at }, [firstEvent]],
      [{ since: secondEvent.created_at, until: thirdEvent.created_at }, [secondEvent]],
      [{ since: secondEvent.created_at, until: secondEvent.created_at }, []],
      [{ since: secondEvent.created_at.replace('Z', '-00:01'), until: '9999-01-01T00:00:00Z' }, [thirdEvent]],
      [{ since: '0001-01-01T00:00:00Z', until: '2002-01-01T00:00:00Z' }, []],
    ]) {
      for (const resource of ['events', 'deliveries']) {
        const { data } = await lacre.requestJson('GET', `/v1/${resource}?${new URLSearchParams(range)}`)
        expect(data.map((row) => row.event_id ?? row.id)).toEqual(expected.map(({ id }) => id))
      }
    }
  })

  test('filters narrow events and deliveries, alone and together', async () => {
    const { lacre, receiver, endpoint, publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      ({ body }) => JSON.parse(body).data,
    )
    const tenant = "O'Brien & Cia/ç%_"
    await lacre.createEndpoint({ tenant, url: receiver.url })
    const wonDelivery = await publishAndWaitForAttempt({ type: 'deal.won', data: 200 })
    const lostDelivery = await publishAndWaitForAttempt({ type: 'deal.lost', data: 500 })
    const otherTenantDelivery = await publishAndWaitForAttempt({ tenant, type: 'deal.won', data: 200 })

    for (const [resource, filters, expected] of [
      ['events', {}, [otherTenantDelivery, lostDelivery, wonDelivery]],
      ['events', { type: 'deal.won' }, [otherTenantDelivery, wonDelivery]],
      ['events', { type: 'deal.won', tenant }, [otherTenantDelivery]],
      ['events', { tenant: 'nobody' }, []],
      ['deliveries', { tenant: 'default' }, [lostDelivery, wonDelivery]],
      ['deliveries', { status: 'pending' }, [lostDelivery]],
      ['deliveries', { status: 'failed' }, []],
      ['deliveries', { endpoint_id: endpoint.id, status: 'succeeded' }, [wonDelivery]],
      ['deliveries', { event_id: otherTenantDelivery.event_id }, [otherTenantDelivery]],
      ['deliveries', { event_id: otherTenantDelivery.event_id, tenant: 'default' }, []],
    ]) {
      const { data } = await lacre.requestJson('GET', `/v1/${resource}?${new URLSearchParams(filters)}`)
      expect(data.map((row) => row.event_id ?? row.id)).toEqual(expected.map(({ event_id }) => event_id))
    }
  })

  test('an invalid filter, limit or cursor is a 422 that names it', async () => {
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    await publishAndWaitForAttempt()
    await publishAndWaitForAttempt()
    const { next_cursor } = await lacre.requestJson('GET', '/v1/events?limit=1')
    for (const [query, reason, params] of [
      ['limit=0', 'below_minimum', { limit: 1 }],
      ['limit=1001', 'above_maximum', { limit: 1000 }],
      ['limit=1.5', 'wrong_type', { types: ['integer'] }],
      ['limit=ten', 'wrong_type', { types: ['integer'] }],
      ['limit=', 'wrong_type', { types: ['integer'] }],
      ['limit=1&limit=2', 'duplicate_field'],
      ['status=done', 'not_in_enum', { allowed: ['"pending"', '"succeeded"', '"failed"'] }],
      ['since=yesterday', 'invalid_time'],
      ['tenant=', 'empty'],
      ['tenant=%00', 'control_characters'],
      ['event_id=%00', 'control_characters'],
      ['cursor=x', 'invalid_cursor'],
      [`cursor=${next_cursor}`, 'invalid_cursor'],
      ['until=2026-01-01T00:00:00Z&since=2027-01-01T00:00:00Z', 'invalid_time_range'],
    ]) {
      const expected = matchInvalidValue(reason, query.split('=')[0], params)
      expect(await lacre.sendRequest('GET', `/v1/deliveries?${query}`), query).toMatchObject(expected)
    }
  })
})
