import { expect, test } from 'vitest'
import { startDeliveryFixture } from '../support/delivery-fixture.ts'

test("the history shows a redirect's Location, and the log omits its path", async () => {
  const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture(
    'SQLite',
    ({ response }) => void response.writeHead(308, { location: '/private-path' }).end(),
  )
  expect((await publishAndWaitForAttempt()).last_attempt.error_detail).toContain('/private-path')
  expect(lacre.logs).toContainEqual(expect.objectContaining({ error_reason: 'redirect' }))
  expect(JSON.stringify(lacre.logs)).not.toContain('private-path')
})
