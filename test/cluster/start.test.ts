import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createLacre } from '../../src/index.ts'
import { runCommand, startServerProcess, toEnvironment } from '../support/command.ts'
import { createEmptyStorage, ENCRYPTION_KEY, runQuery } from '../support/engines.ts'
import { findFreePort } from '../support/free-port.ts'
import { startPostgres } from '../support/postgres-server.ts'
import { startRelay } from './relay.ts'

const PASSWORD = 'correct-horse'

async function expectStartError(settings: object, messagePattern: RegExp, command = 'serve') {
  const env = toEnvironment({ port: 0, encryptionKey: ENCRYPTION_KEY, ...settings })
  const { code, stdout, stderr } = await runCommand([command], { env })
  expect({ code, stdout, stderr }).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: .+\n$/),
  })
  expect(stderr).toMatch(messagePattern)
  expect(stderr).not.toContain('horse')
}

test('nodes that start concurrently on an empty database all start, and one creates the admin key', async () => {
  const storage = await createEmptyStorage('PostgreSQL')
  const nodes = await Promise.all([1, 2, 3].map(() => startServerProcess({ ...storage, apiKey: undefined })))
  await Promise.all(nodes.map((node) => node.waitForOutput(/Next, register/)))

  const keys = nodes.flatMap(({ output }) => output.stdout.match(/lacre_key_\w+/) ?? [])
  expect(keys).toHaveLength(1)
  for (const node of nodes) await node.authenticateWith(keys[0]).publishEvent()
})

test('lacre migrate creates the schema once; a wrong key or a newer schema is rejected with no write', async () => {
  const storage = await createEmptyStorage('PostgreSQL')
  const runMigrate = () => runCommand(['migrate'], { env: toEnvironment(storage) })
  const outputs = (await Promise.all([runMigrate(), runMigrate()])).map(({ stdout }) => stdout).sort()
  expect(outputs).toEqual([expect.stringContaining('from version 0'), expect.stringContaining('up to date')])

  const selectMetaRows = async () =>
    (await runQuery(storage.databaseUrl, 'SELECT xmin::text, * FROM lacre.meta')).rows
  const originalRows = await selectMetaRows()
  await expectStartError({ ...storage, encryptionKey: 'ab'.repeat(32) }, /encryption key is not the one/)
  await expectStartError({ ...storage, encryptionKey: undefined }, /needs LACRE_ENCRYPTION_KEY/)
  expect(await selectMetaRows()).toEqual(originalRows)

  await runQuery(storage.databaseUrl, "UPDATE lacre.meta SET value = '999' WHERE name = 'schema_version'")
  const newerSchemaRows = await selectMetaRows()
  await expectStartError(storage, /newer Lacre/)
  await expectStartError(storage, /newer Lacre/, 'migrate')
  expect(await selectMetaRows()).toEqual(newerSchemaRows)
})

test('a wrong URL or password fails startup with one line that omits the password', async () => {
  const server = await startPostgres()
  onTestFinished(server.close)
  await runQuery(server.url, `CREATE ROLE lacre LOGIN PASSWORD '${PASSWORD}'`)
  writeFileSync(join(server.data, 'pg_hba.conf'), 'host all all 127.0.0.1/32 scram-sha-256\n')
  server.stop()
  server.start()
  const unresponsiveRelay = await startRelay(server.url)
  unresponsiveRelay.dropTraffic()

  const buildServerUrl = (port: number | string, credentials = `lacre:${PASSWORD}`) =>
    `postgres://${credentials}@127.0.0.1:${port}`
  await expectStartError(
    { databaseUrl: `${buildServerUrl(server.port, 'lacre:wrong-horse')}/postgres` },
    /password authentication failed/,
  )
  await expectStartError(
    { databaseUrl: `${buildServerUrl(server.port, 'lacre')}/postgres` },
    /asks for a password/,
  )

  // The CLI prints these errors in the same way, so they are checked in this process.
  const cases: [string, RegExp][] = [
    [`${buildServerUrl(server.port)}/absent`, /"absent" does not exist/],
    [`${buildServerUrl(server.port)}/postgres`, /permission denied/],
    [`${buildServerUrl(await findFreePort())}/postgres`, /ECONNREFUSED/],
    [`${buildServerUrl(new URL(unresponsiveRelay.url).port)}/postgres`, /timeout/],
    [`postgres://127.0.0.1:${server.port}/horse@127.0.0.1/postgres`, /--database-url.*percent-encode/],
    [`${buildServerUrl('port')}/postgres`, /--database-url.*percent-encode/],
    [`${buildServerUrl(server.port, 'lacre:a#horse')}/postgres`, /--database-url.*percent-encode/],
    [`${buildServerUrl(server.port)}/postgres`.replace('postgres:', 'mysql:'), /starts with postgres/],
  ]
  for (const [databaseUrl, messagePattern] of cases) {
    const { message } = await createLacre({ databaseUrl, encryptionKey: ENCRYPTION_KEY }).catch(
      (error) => error,
    )
    expect(message).toMatch(messagePattern)
    expect(message).not.toMatch(/horse|\n/)
  }
})
