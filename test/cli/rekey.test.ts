import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { describe, expect, onTestFinished, test } from 'vitest'
import { constructEvent } from '../../src/sdk/index.ts'
import { runCommand, spawnCommand, toEnvironment } from '../support/command.ts'
import { countRows } from '../support/database-rows.ts'
import { createEmptyStorage, createTemporaryDirectory, ENCRYPTION_KEY, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const NEW_KEY = '7b'.repeat(32)
const WRONG_KEY_MESSAGE = 'is not the one that this data was written with'

function buildCommandOptions(data, newKey?: string) {
  return { env: { ...toEnvironment(data), LACRE_NEW_ENCRYPTION_KEY: newKey } }
}

/** Starts a node with endpoints. `expectSecretsIn` asserts that a node started on `data` has every secret. */
async function startWithEndpoints(engine, data = {}, endpointCount = 2) {
  const lacre = await startLacre(engine, { ...data, maxEndpoints: 200 })
  const receiver = await startReceiver()
  const endpoints = []
  while (endpoints.length < endpointCount)
    endpoints.push(
      await lacre.createEndpoint({
        url: `${receiver.url}/${endpoints.length}`,
        headers: { 'X-Token': 'kept' },
      }),
    )

  async function expectSecretsIn(data) {
    const restarted = await startLacre(engine, data)
    receiver.requests.length = 0
    await restarted.publishEvent()
    for (const { path, bytes, headers } of await receiver.waitForRequests(endpointCount)) {
      await constructEvent(bytes, headers['lacre-signature'], endpoints[Number(path.slice(1))].secret)
      expect(headers['x-token']).toBe('kept')
    }
    const { data: entries } = await restarted.requestJson('GET', '/v1/audit?limit=1')
    await restarted.close()
    return entries[0]
  }
  return { lacre, endpoints, expectSecretsIn }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('a key in a variable is replaced, the old one stops working, and a second run is harmless', async () => {
    const data = { ...(await createEmptyStorage(engine)), encryptionKey: ENCRYPTION_KEY }
    const { lacre, expectSecretsIn } = await startWithEndpoints(engine, data)
    await lacre.close()

    expect((await runCommand(['rekey'], buildCommandOptions(data, NEW_KEY))).stdout).toContain(
      'of 2 endpoints',
    )
    expect(await runCommand(['rekey'], buildCommandOptions(data, NEW_KEY))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('already'),
    })
    await expect(startLacre(engine, data)).rejects.toThrow(WRONG_KEY_MESSAGE)
    expect(await expectSecretsIn({ ...data, encryptionKey: NEW_KEY })).toMatchObject({
      action: 'encryption_key.changed',
      actor: 'command line',
    })
  })
})

test('a key file is replaced after the server has stopped, and an interruption at any step is recoverable', async () => {
  const { lacre, expectSecretsIn } = await startWithEndpoints('SQLite')
  const { dataDir } = lacre.data
  const [keyPath, nextKeyPath] = [join(dataDir, 'encryption.key'), join(dataDir, 'encryption.key.next')]
  const oldKey = readFileSync(keyPath, 'utf8')
  expect((await runCommand(['rekey'], buildCommandOptions({ dataDir }))).stderr).toContain('already serving')
  await lacre.close()

  // Interrupted before the database was re-encrypted: the next key file is partial, then complete.
  for (const text of [NEW_KEY.slice(0, 9), NEW_KEY]) {
    writeFileSync(nextKeyPath, text)
    await expectSecretsIn({ dataDir })
    expect(readFileSync(keyPath, 'utf8')).toBe(oldKey)
  }
  expect(await runCommand(['rekey'], buildCommandOptions({ dataDir }))).toMatchObject({ code: 0 })
  const newKey = readFileSync(keyPath, 'utf8')
  expect(newKey).not.toBe(oldKey)

  // Interrupted after the database was re-encrypted, but before the key file was replaced.
  renameSync(keyPath, nextKeyPath)
  writeFileSync(keyPath, oldKey)
  const backupDirectory = createTemporaryDirectory()
  await runCommand(['backup', backupDirectory], buildCommandOptions({ dataDir }))
  for (const directory of [dataDir, backupDirectory]) {
    await expectSecretsIn({ dataDir: directory })
    expect(readFileSync(join(directory, 'encryption.key'), 'utf8')).toBe(newKey)
    expect(readdirSync(directory)).not.toContain('encryption.key.next')
  }
})

test('on PostgreSQL, a change that is killed halfway loses no secret, and can be run again', async () => {
  const { lacre, endpoints, expectSecretsIn } = await startWithEndpoints('PostgreSQL', {}, 105)
  await lacre.close()
  const blocker = new pg.Client(lacre.data.databaseUrl)
  await blocker.connect()
  onTestFinished(() => blocker.end())
  await blocker.query('BEGIN')
  await blocker.query('SELECT FROM lacre.endpoints WHERE id = $1 FOR UPDATE', [endpoints.at(-1).id])

  const command = spawnCommand(['rekey'], buildCommandOptions(lacre.data, NEW_KEY))
  const lockWaiters = `pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`
  await expect.poll(() => countRows(lacre.data, lockWaiters)).toBe(1)
  await command.kill()
  await blocker.query('ROLLBACK')
  expect((await runCommand(['rekey'], buildCommandOptions(lacre.data, NEW_KEY))).stdout).toContain(
    'of 105 endpoints',
  )
  await expectSecretsIn({ ...lacre.data, encryptionKey: NEW_KEY })
})

test('on PostgreSQL, a node that still has the old key can store no secret, and reports the reason', async () => {
  const { lacre, endpoints, expectSecretsIn } = await startWithEndpoints('PostgreSQL')
  expect(await runCommand(['rekey'], buildCommandOptions(lacre.data, NEW_KEY))).toMatchObject({ code: 0 })

  const expectedProblem = {
    status: 503,
    reason: 'encryption_key_changed',
    detail: expect.stringContaining('Restart this node with the new one'),
  }
  expect((await lacre.sendRequest('POST', '/v1/webhook_endpoints', { kind: 'pull' })).body).toMatchObject(
    expectedProblem,
  )
  expect(
    (await lacre.sendRequest('POST', `/v1/webhook_endpoints/${endpoints[0].id}/rotate_secret`)).body,
  ).toMatchObject(expectedProblem)
  expect((await lacre.sendRequest('GET', '/readyz')).body).toMatchObject(expectedProblem)
  await lacre.close()
  await expectSecretsIn({ ...lacre.data, encryptionKey: NEW_KEY })
})

test.each([
  [undefined, 'Set LACRE_NEW_ENCRYPTION_KEY'],
  ['short', 'must be 64 hex characters'],
])('a new key of %s is rejected with the cause', async (newKey, cause) => {
  const { code, stderr } = await runCommand(
    ['rekey'],
    buildCommandOptions(await createEmptyStorage('PostgreSQL'), newKey),
  )
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)])
})
