import { expect, test } from 'vitest'
import { runQuery } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'

test('an SQL error in /readyz is a 503 that is logged with its stack', async () => {
  const lacre = await startLacre('PostgreSQL', { role: 'api' })
  await runQuery(lacre.data.databaseUrl, 'ALTER TABLE lacre.meta RENAME TO missing_meta')
  const { body } = await lacre.sendRequest('GET', '/readyz')
  expect(body).toMatchObject({ status: 503, reason: 'database_check_failed' })
  expect(lacre.logs).toContainEqual(
    expect.objectContaining({ request_id: body.request_id, stack: expect.stringMatching(/meta.*\n +at /) }),
  )
})
