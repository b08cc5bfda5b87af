import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, inject, onTestFinished, test } from 'vitest'
import { openPostgres } from '../../../src/store/postgres/open.ts'
import { createEmptyDatabase, ENCRYPTION_KEY, runQuery } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startPostgres } from '../../support/postgres-server.ts'

test('/readyz fails on a standby before any publish, and passes after its promotion', async () => {
  const server = await startPostgres()
  onTestFinished(server.close)
  const lacre = await startLacre('PostgreSQL', { databaseUrl: server.url, encryptionKey: ENCRYPTION_KEY })
  const getStatus = async (path: string) => (await lacre.sendRequest('GET', path)).status
  server.stop()
  writeFileSync(join(server.data, 'standby.signal'), '')
  server.start()
  await expect.poll(() => getStatus('/v1/events')).toBe(200)
  for (let probeCount = 0; probeCount < 10; probeCount++) {
    expect(await lacre.sendRequest('GET', '/readyz')).toMatchObject({
      status: 503,
      body: { reason: 'database_unavailable' },
    })
    expect(await getStatus('/v1/events')).toBe(200)
  }

  await runQuery(server.url, 'SELECT pg_promote()')
  await expect.poll(() => getStatus('/readyz')).toBe(200)
  await lacre.publishEvent()
})

test('one read-only error closes the idle connections of both pools, which would stay read-only', async () => {
  const url = await createEmptyDatabase()
  const name = new URL(url).pathname.slice(1)
  const runAdminQuery = (text: string) => runQuery(inject('postgresUrl'), text)
  const countConnections = async () =>
    (
      await runAdminQuery(
        `SELECT FROM pg_stat_activity WHERE datname = '${name}' AND application_name = 'lacre'`,
      )
    ).rowCount
  const store = await openPostgres(url, null)
  onTestFinished(() => store.close())
  // The setting applies to new sessions, and the pools have none yet.
  await runAdminQuery(`ALTER DATABASE ${name} SET default_transaction_read_only = on`)
  await Promise.all([store.getTenant('a'), store.getTenant('b'), store.reader.listTenants({ limit: 1 })])
  await expect.poll(countConnections).toBe(3)
  await runAdminQuery(`ALTER DATABASE ${name} RESET default_transaction_read_only`)

  await expect(store.cluster.assertWritable()).rejects.toMatchObject({ reason: 'database_unavailable' })
  await expect.poll(countConnections).toBe(0)
  await store.cluster.assertWritable()
})
