import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCommand, toEnvironment } from '../support/command.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startCliFixture } from './server-fixture.ts'

test('a key is created, listed and revoked through the server', async () => {
  const { runJson, authenticateWith } = await startCliFixture()
  const { id, key } = await runJson('keys', 'create', '--role', 'viewer', '--tenant', 'acme')
  expect(await authenticateWith(key).requestJson('GET', '/v1/me')).toMatchObject({ id, tenant: 'acme' })
  expect(await runJson('keys', 'list')).toMatchObject([{ id }])
  await runJson('keys', 'delete', id)
  expect((await authenticateWith(key).sendRequest('GET', '/v1/me')).status).toBe(401)
})

test.each(ENGINES)(
  'without an API key, a key is created directly in %s, whether or not a server runs',
  async (engine) => {
    const firstServer = await startLacre(engine)
    const runKeysCommand = async (...args) =>
      JSON.parse(
        (await runCommand(['keys', ...args, '--json'], { env: toEnvironment(firstServer.data) })).stdout,
      )
    const onlineKey = await runKeysCommand('create', '--role', 'admin')
    expect(await firstServer.authenticateWith(onlineKey.key).requestJson('GET', '/v1/me')).toMatchObject({
      role: 'admin',
    })
    await firstServer.close()

    const offlineKey = await runKeysCommand('create', '--role', 'admin')
    expect(await runKeysCommand('list')).toMatchObject([{ id: offlineKey.id }, { id: onlineKey.id }])
    const secondServer = await startLacre(engine, firstServer.data)
    const { data } = await secondServer.authenticateWith(offlineKey.key).requestJson('GET', '/v1/audit')
    expect(data[0]).toMatchObject({ actor: 'command line', action: 'api_key.created', target: offlineKey.id })
  },
)

test("offline creation applies the API's validation, and does not create a mistyped directory", async () => {
  const { runCli, data, directory } = await startCliFixture()
  const runCreate = (...args) => runCli(['keys', 'create', '--role', 'viewer', ...args])
  expect((await runCreate('--data-dir', data.dataDir, '--tenant', '')).stderr).toMatch(
    /tenant must not be empty/,
  )
  const mistypedPath = join(directory, 'lacre-dat')
  expect(await runCreate('--data-dir', mistypedPath)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/There is no/),
  })
  expect(existsSync(mistypedPath)).toBe(false)
})
