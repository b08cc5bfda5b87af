import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { createTestApi } from '../support/api.ts'
import { runCommand, spawnCommand, startServerProcess, toEnvironment } from '../support/command.ts'
import { buildExpectedSignature } from '../support/delivery-fixture.ts'
import { createEmptyStorage, createTemporaryDirectory, ENGINES } from '../support/engines.ts'
import { findFreePort } from '../support/free-port.ts'
import { startReceiver } from '../support/receiver.ts'
import { matchStartFailure } from '../support/start-failure.ts'

const runServe = (settings) => runCommand(['serve'], { env: toEnvironment({ port: 0, ...settings }) })

function hashDirectory(directory) {
  const hashFile = (fileName) =>
    createHash('sha256')
      .update(readFileSync(join(directory, fileName)))
      .digest('hex')
  return readdirSync(directory).map((fileName) => [fileName, hashFile(fileName)])
}

test('the first start creates a private data directory, and prints a key and a working curl command', async () => {
  const cwd = createTemporaryDirectory()
  const server = spawnCommand(['serve', '--port', '0', '--allow-network', '127.0.0.1'], { cwd })
  const [, url, exportCommand, curlCommand] = await server.waitForOutput(
    /listening on (\S+),.*(export \S+).*(curl .*}')/s,
  )
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)

  ensureSystemProgram('curl')
  const receiver = await startReceiver()
  const shellScript = `${exportCommand}\n${curlCommand.replace('https://example.com', receiver.url)}`
  expect(shellScript).toContain(receiver.url)
  const responseBody = execFileSync('sh', ['-c', shellScript], {
    stdio: 'pipe',
    env: { PATH: process.env.PATH },
  })
  expect(JSON.parse(String(responseBody))).toMatchObject({ status: 'enabled' })

  const dataDir = join(cwd, 'lacre-data')
  expect(readdirSync(dataDir)).toEqual(expect.arrayContaining(['encryption.key', 'lacre.db']))
  for (const fileName of ['.', ...readdirSync(dataDir)])
    expect(statSync(join(dataDir, fileName)).mode & 0o077, fileName).toBe(0)
  expect(server.output.stderr).toBe('')
})

describe.each(ENGINES)('on %s', (engine) => {
  test('a second start prints no key, and the first key and the secrets still work', async () => {
    const settings = { ...(await createEmptyStorage(engine)), apiKey: undefined }
    const receiver = await startReceiver()
    const firstNode = await startServerProcess(settings)
    const [, key] = await firstNode.waitForOutput(/LACRE_API_KEY=(\S+)\n/)
    const { secret } = await firstNode.authenticateWith(key).createEndpoint({ url: receiver.url })
    expect(await firstNode.kill('SIGINT')).toMatchObject({ code: 0 })

    const secondNode = await startServerProcess(settings)
    await secondNode.authenticateWith(key).publishEvent()
    const [request] = await receiver.waitForRequests()
    expect(request.headers['lacre-signature']).toBe(buildExpectedSignature([secret], request))
    expect(secondNode.output.stdout).not.toContain('LACRE_API_KEY=')
  })

  test('a wrong encryption key fails startup, and changes nothing', async () => {
    const storage = await createEmptyStorage(engine)
    const firstNode = await startServerProcess(storage)
    const { id } = await firstNode.createEndpoint({ url: (await startReceiver()).url })
    await firstNode.kill('SIGTERM')
    const hashDataFiles = () => storage.dataDir && hashDirectory(storage.dataDir)
    const originalHashes = hashDataFiles()

    expect(await runServe({ ...storage, encryptionKey: 'ab'.repeat(32) })).toEqual(
      matchStartFailure('encryption key'),
    )
    expect(hashDataFiles()).toEqual(originalHashes)
    const restartedNode = await startServerProcess(storage)
    expect(await restartedNode.requestJson('POST', `/v1/webhook_endpoints/${id}/test`)).toMatchObject({
      ok: true,
    })
  })
})

test('a second server on the same SQLite data fails to start, and the first keeps running', async () => {
  const storage = await createEmptyStorage('SQLite')
  const firstNode = await startServerProcess(storage)
  expect(await runServe(storage)).toEqual(matchStartFailure('already'))
  await firstNode.publishEvent()
  expect(await createTestApi(firstNode.url, null).requestJson('GET', '/readyz')).toEqual({ status: 'ok' })
})

test('a missing key file fails startup, and no new key is generated', async () => {
  const storage = await createEmptyStorage('SQLite')
  await (await startServerProcess(storage)).kill('SIGTERM')
  rmSync(join(storage.dataDir, 'encryption.key'))
  expect(await runServe(storage)).toEqual(matchStartFailure('encryption.key is missing'))
  expect(readdirSync(storage.dataDir)).not.toContain('encryption.key')
})

test('a port in use fails startup, and the next start still prints the first key', async () => {
  const storage = await createEmptyStorage('SQLite')
  expect(await runServe({ ...storage, port: (await startReceiver()).port })).toEqual(
    matchStartFailure('--port'),
  )
  await (await startServerProcess({ ...storage, apiKey: undefined })).waitForOutput(
    /export LACRE_API_KEY=lacre_key_/,
  )
})

test('a data directory that is a file, or a database that is down, fails startup with one line', async () => {
  const dataDir = join(createTemporaryDirectory(), 'file')
  writeFileSync(dataDir, '')
  expect(await runServe({ dataDir })).toEqual(matchStartFailure(dataDir))

  const databaseUrl = `postgres://lacre:hunter2@127.0.0.1:${await findFreePort()}/lacre`
  const result = await runServe({ databaseUrl, encryptionKey: 'ab'.repeat(32) })
  expect(result).toEqual(matchStartFailure('ECONNREFUSED'))
  expect(result.stderr).not.toContain('hunter2')
})
