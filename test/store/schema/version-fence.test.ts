import { expect, onTestFinished, test } from 'vitest'
import { selectRows } from '../../support/database-rows.ts'
import { runQuery } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { connectToPostgres } from '../../support/stores.ts'

test('a write that waits for a later migration fails when that commits, as every write after it does', async () => {
  const lacre = await startLacre('PostgreSQL')
  await lacre.publishEvent()
  const migration = await connectToPostgres(lacre.data.databaseUrl)
  onTestFinished(() => migration.end())
  await migration.query(`
    BEGIN; SELECT pg_advisory_xact_lock(hashtext('lacre schema'));
    UPDATE meta SET value = '999' WHERE name = 'schema_version'`)

  const waitingPublish = lacre.sendRequest('POST', '/v1/events', { type: 'a', data: 1 })
  const waitingCommits = `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'advisory' AND query LIKE 'SELECT * FROM lacre.commit_events%'`
  await expect.poll(() => selectRows(lacre.data, waitingCommits)).toHaveLength(1)
  await migration.query('COMMIT')

  const responses = [
    await waitingPublish,
    await lacre.sendRequest('POST', '/v1/webhook_endpoints', { kind: 'pull' }),
    // A write of one statement, outside a transaction.
    await lacre.sendRequest('POST', `/v1/notifications/ntf_${'0'.repeat(26)}/read`),
  ]
  for (const response of responses)
    expect(response).toMatchObject({ status: 503, body: { reason: 'schema_version_changed' } })
  expect((await lacre.sendRequest('GET', '/readyz')).status).toBe(503)
  expect(
    await selectRows(lacre.data, 'SELECT id FROM events UNION ALL SELECT id FROM endpoints'),
  ).toHaveLength(1)
})

test('an idle node is not ready once a newer version has migrated the schema', async () => {
  const lacre = await startLacre('PostgreSQL', { role: 'api' })
  await runQuery(lacre.data.databaseUrl, `UPDATE lacre.meta SET value = '999' WHERE name = 'schema_version'`)
  expect((await lacre.sendRequest('GET', '/readyz')).body).toMatchObject({
    status: 503,
    reason: 'schema_version_changed',
  })
})
