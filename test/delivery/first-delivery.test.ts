import { describe, expect, test } from 'vitest'
import { constructEvent } from '../../src/sdk/index.ts'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('lacre serve delivers an event that the SDK verifies, and exits with code 0', async () => {
    const lacre = await startServerProcess(await createEmptyStorage(engine))
    const receiver = await startReceiver()
    const { secret } = await lacre.createEndpoint({ url: receiver.url })
    const { id } = await lacre.publishEvent({ data: { amount: 12 } })

    const [{ bytes, headers }] = await receiver.waitForRequests()
    expect(await constructEvent(bytes, headers['lacre-signature'], secret)).toMatchObject({
      id,
      data: { amount: 12 },
    })
    await lacre.waitForDelivery(id, { status: 'succeeded', attempt_count: 1 })
    expect(await lacre.kill('SIGTERM')).toMatchObject({ code: 0 })
  })

  test('a failed attempt is retried after a minute', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200))
    await lacre.createEndpoint({ url: receiver.url })
    const { id } = await lacre.publishEvent()

    await lacre.waitForDelivery(id, { status: 'pending', attempt_count: 1 })
    lacre.clock.advanceTime(66_000)
    await lacre.waitForDelivery(id, {
      status: 'succeeded',
      attempts: [{ status_code: 500 }, { status_code: 200 }],
    })
  })
})
