import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { DAY, HOUR, MINUTE } from '../../src/lib/clock.ts'
import { countRows, pollWithMaintenance } from '../support/database-rows.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const waitForLogMessage = ({ logs }, message: string) =>
  expect.poll(() => logs.map((line) => line.message)).toContain(message)

describe.each(ENGINES)('on %s', (engine) => {
  test('a forward clock jump of a year deletes no history and disables no endpoint', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => 500)
    const endpoint = await lacre.createEndpoint({ url: receiver.url, retry_schedule: [60] })
    const { id } = await lacre.publishEvent()
    await lacre.waitForDelivery(id, { attempt_count: 1 })

    lacre.clock.shiftWallClock(365 * DAY)
    await waitForLogMessage(lacre, 'The clock jumped ahead')
    lacre.clock.advanceTime(2 * MINUTE)
    await lacre.waitForDelivery(id, { status: 'failed', attempt_count: 2 })
    lacre.clock.advanceTime(HOUR)
    // Maintenance has started by the time this delivery succeeds, and `close` waits for it to finish.
    await lacre.createEndpoint({ tenant: 'other', url: (await startReceiver()).url })
    await lacre.waitForDelivery((await lacre.publishEvent({ tenant: 'other' })).id, { status: 'succeeded' })
    await lacre.close()
    expect(await countRows(lacre.data, 'events')).toBe(2)
    expect(
      await countRows(lacre.data, `endpoints WHERE id = '${endpoint.id}' AND disabled_reason IS NULL`),
    ).toBe(1)
  })

  test('after a forward jump is corrected, new events have the correct time', async () => {
    const lacre = await startLacre(engine)
    const eventBeforeJump = await lacre.publishEvent()
    lacre.clock.shiftWallClock(365 * DAY)
    await waitForLogMessage(lacre, 'The clock jumped ahead')
    await lacre.publishEvent()
    lacre.clock.shiftWallClock(-365 * DAY)
    await waitForLogMessage(lacre, 'The clock was corrected')

    const eventAfterCorrection = await lacre.publishEvent()
    const until = new Date(lacre.clock.now() + HOUR).toISOString()
    const { data } = await lacre.requestJson('GET', `/v1/events?until=${until}`)
    expect(data.map(({ id }) => id)).toEqual([eventAfterCorrection.id, eventBeforeJump.id])
  })

  test('a forward jump that persists for a day is accepted', async () => {
    const lacre = await startLacre(engine)
    await lacre.publishEvent()
    lacre.clock.shiftWallClock(365 * DAY)
    await waitForLogMessage(lacre, 'The clock jumped ahead')
    lacre.clock.advanceTime(DAY)
    await pollWithMaintenance(lacre, () => countRows(lacre.data, 'events')).toBe(0)
  })

  test('a backward clock jump of a week does not postpone a retry', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200))
    await lacre.createEndpoint({ url: receiver.url })
    const { id } = await lacre.publishEvent()
    await lacre.waitForDelivery(id, { attempt_count: 1 })

    lacre.clock.shiftWallClock(-7 * DAY)
    await waitForLogMessage(lacre, 'The clock jumped back')
    const getRemainingDelayMs = async () =>
      Date.parse((await lacre.waitForDelivery(id)).next_attempt_at) - lacre.clock.now()
    await expect.poll(getRemainingDelayMs).toBeLessThan(70_000)
    expect(receiver.requests).toHaveLength(1)
    lacre.clock.advanceTime(70_000)
    await lacre.waitForDelivery(id, { status: 'succeeded', attempt_count: 2 })
  })
})

test("on PostgreSQL, a jump of a node's clock has no effect, since nodes use the database's clock", async () => {
  const lacre = await startLacre('PostgreSQL')
  const getRealTime = Date.now
  const dateNowSpy = vi.spyOn(Date, 'now').mockImplementation(() => getRealTime() + 365 * DAY)
  onTestFinished(() => dateNowSpy.mockRestore())
  const { created_at } = await lacre.requestJson('GET', `/v1/events/${(await lacre.publishEvent()).id}`)
  expect(Math.abs(Date.parse(created_at) - getRealTime())).toBeLessThan(HOUR)
})
