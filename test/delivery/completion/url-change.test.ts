import { describe, expect, test } from 'vitest'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test.each([500, 410])(
    'a late %i from the previous URL does not mark the endpoint as failing',
    async (status) => {
      const lacre = await startLacre(engine)
      const [oldReceiver, newReceiver] = [await startReceiver(() => undefined), await startReceiver()]
      const endpoint = await lacre.createEndpoint({ url: oldReceiver.url, schemes: ['standard'] })
      const path = `/v1/webhook_endpoints/${endpoint.id}`
      const { id } = await lacre.publishEvent()
      const [{ response }] = await oldReceiver.waitForRequests()

      await lacre.requestJson('PATCH', path, { url: newReceiver.url })
      await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })
      response.writeHead(status).end()
      await lacre.waitForDelivery(id, { attempt_count: 1 })
      expect(await lacre.requestJson('GET', path)).toMatchObject({ status: 'enabled', failing_since: null })
    },
  )
})
