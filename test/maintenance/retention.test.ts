import { describe, expect, test } from 'vitest'
import { DAY, HOUR, MINUTE } from '../../src/lib/clock.ts'
import {
  ALL_ATTEMPTS_SQL,
  countRows,
  findTablesContaining,
  pollWithMaintenance,
  publishIdenticalEvents,
  selectRows,
} from '../support/database-rows.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('expired events are deleted with their attempts and keys; pending and recent events are retained', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(({ path }) => (path === '/healthy' ? 200 : 500))
    await lacre.createEndpoint({ url: `${receiver.url}/healthy` })
    await lacre.createEndpoint({ url: receiver.url, retry_schedule: [], event_types: ['fails'] })
    const pullEndpoint = await lacre.createEndpoint({ tenant: 'slow', kind: 'pull' })
    await lacre.requestJson('POST', '/v1/tenants/slow/portal_links', {})
    // More than one batch of retained events precedes all the deletable events.
    await publishIdenticalEvents(lacre, 300, { tenant: 'slow' })
    const expiredIds = await publishIdenticalEvents(lacre, 300)
    expiredIds.push((await lacre.publishEvent({ type: 'fails', idempotency_key: 'once' })).id)
    await expect.poll(() => countRows(lacre.data, 'completed_deliveries')).toBe(302)
    expect(await countRows(lacre.data, 'notifications')).toBe(1)

    lacre.clock.advanceTime(29 * DAY)
    const recentEvent = await lacre.publishEvent()
    await lacre.waitForDelivery(recentEvent.id, { status: 'succeeded' })
    expect(await countRows(lacre.data, 'events')).toBe(602)
    lacre.clock.advanceTime(DAY + 2 * HOUR)
    await pollWithMaintenance(lacre, () => findTablesContaining(lacre.data, expiredIds)).toEqual([])

    const countRowsByTable = (...tables) => Promise.all(tables.map((table) => countRows(lacre.data, table)))
    await pollWithMaintenance(lacre, () =>
      countRowsByTable('events', 'pending_deliveries', 'completed_deliveries', ALL_ATTEMPTS_SQL, 'api_keys'),
    ).toEqual([301, 300, 1, 1, 0])
    expect(await countRows(lacre.data, `notifications WHERE type = 'endpoint.failing'`)).toBe(0)
    expect(
      (await lacre.requestJson('POST', `/v1/webhook_endpoints/${pullEndpoint.id}/pull`, { limit: 1 })).data,
    ).toHaveLength(1)
    expect(expiredIds).not.toContain((await lacre.publishEvent({ idempotency_key: 'once' })).id)
  })

  test('the audit trail is retained for 400 days, longer than the history', async () => {
    const lacre = await startLacre(engine)
    await lacre.createEndpoint({ tenant: 'other', kind: 'pull' })
    await lacre.publishEvent()
    lacre.clock.advanceTime(399 * DAY)
    await pollWithMaintenance(lacre, () => countRows(lacre.data, 'events')).toBe(0)
    expect(await countRows(lacre.data, 'audit')).toBe(1)
    lacre.clock.advanceTime(2 * DAY)
    await pollWithMaintenance(lacre, () => countRows(lacre.data, 'audit')).toBe(0)
  })
})

test('under steady traffic the SQLite file stops growing', async () => {
  const lacre = await startLacre('SQLite', { retention: '1h' })
  await lacre.createEndpoint({ url: (await startReceiver()).url })
  const pageCounts = []
  while (pageCounts.length < 6) {
    await publishIdenticalEvents(lacre, 200, { data: 'x'.repeat(5000) })
    await expect.poll(() => countRows(lacre.data, 'pending_deliveries')).toBe(0)
    lacre.clock.advanceTime(HOUR + MINUTE)
    await pollWithMaintenance(lacre, () => countRows(lacre.data, 'events')).toBe(0)
    pageCounts.push((await selectRows(lacre.data, 'PRAGMA page_count'))[0].page_count)
  }
  expect(pageCounts[5]).toBeLessThan(pageCounts[0] * 1.25)
})
