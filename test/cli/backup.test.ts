import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { constructEvent } from '../../src/sdk/index.ts'
import { runCommand, toEnvironment } from '../support/command.ts'
import { countRows, publishIdenticalEvents, selectRows } from '../support/database-rows.ts'
import {
  createEmptyDatabase,
  createEmptyStorage,
  createTemporaryDirectory,
  ENCRYPTION_KEY,
} from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

/**
 * Starts a node with a delivery that awaits a retry. `expectSentFrom` asserts that a copy of its data sends
 * it.
 */
async function startWithPendingDelivery(engine, options = {}) {
  const lacre = await startLacre(engine, options)
  const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 500 : 200))
  const { secret } = await lacre.createEndpoint({ url: receiver.url })
  const { id } = await lacre.publishEvent()
  await lacre.waitForDelivery(id, { attempt_count: 1 })

  async function expectSentFrom(data) {
    const restored = await startLacre(engine, data)
    restored.clock.advanceTime(70_000)
    const [, { bytes, headers }] = await receiver.waitForRequests(2)
    expect(await constructEvent(bytes, headers['lacre-signature'], secret)).toMatchObject({ id })
    await restored.publishEvent()
  }
  return { lacre, expectSentFrom }
}

test('a backup made during publishing is private, complete, and can be served', async () => {
  const { lacre, expectSentFrom } = await startWithPendingDelivery('SQLite')
  await lacre.createEndpoint({ tenant: 'busy', kind: 'pull' })
  await publishIdenticalEvents(lacre, 100, { tenant: 'busy' })
  const dataDir = join(createTemporaryDirectory(), "monday's", 'cópia')
  let result: object | undefined
  const backupPromise = runCommand(['backup', dataDir], { env: toEnvironment(lacre.data) }).then(
    (exitResult) => (result = exitResult),
  )
  while (!result) await publishIdenticalEvents(lacre, 10, { tenant: 'busy' })

  expect(await backupPromise).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('contains the encryption key'),
  })
  expect(readdirSync(dataDir)).toEqual(['encryption.key', 'lacre.db'])
  for (const name of ['', ...readdirSync(dataDir)]) expect(statSync(join(dataDir, name)).mode & 0o77).toBe(0)
  expect(await selectRows({ dataDir }, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
  const eventCount = await countRows({ dataDir }, 'events')
  expect(eventCount).toBeGreaterThan(100)
  expect([eventCount % 10, await countRows({ dataDir }, 'pending_deliveries')]).toEqual([1, eventCount])
  await expectSentFrom({ dataDir })
})

test('a key from an environment variable is not in the backup', async () => {
  const data = { ...(await createEmptyStorage('SQLite')), encryptionKey: ENCRYPTION_KEY }
  const { lacre, expectSentFrom } = await startWithPendingDelivery('SQLite', data)
  await lacre.close()
  const dataDir = createTemporaryDirectory()
  const { stdout } = await runCommand(['backup', dataDir], { env: toEnvironment(data) })
  expect(stdout).toContain('serve it with the same LACRE_ENCRYPTION_KEY')
  expect(readdirSync(dataDir)).toEqual(['lacre.db'])
  await expectSentFrom({ ...data, dataDir })
})

test('a backup overwrites nothing, creates no source data, and leaves no files when the disk is full', async () => {
  const { data } = await startLacre('SQLite')
  const directory = createTemporaryDirectory()
  writeFileSync(join(directory, 'encryption.key'), 'an earlier one')
  const runBackup = (from, to, options?) => runCommand(['backup', to, '--data-dir', from], options)
  const expectFailure = (text) => ({ code: 1, stderr: expect.stringContaining(text) })

  expect(await runBackup(data.dataDir, directory)).toMatchObject(expectFailure('is not empty'))
  expect(await runBackup(join(directory, 'typo'), join(directory, 'new'))).toMatchObject(
    expectFailure('There is no Lacre data in'),
  )
  expect(readdirSync(directory)).toEqual(['encryption.key'])
  const target = join(dirname(data.dataDir), 'small')
  const wrapper = [ensureSystemProgram('prlimit'), '--fsize=65536']
  expect(await runBackup(data.dataDir, target, { wrapper })).toMatchObject(expectFailure('Cannot back up'))
  expect(readdirSync(target)).toEqual([])
})

test('on PostgreSQL it prints a pg_dump command, whose dump can be served', async () => {
  const { lacre, expectSentFrom } = await startWithPendingDelivery('PostgreSQL')
  const [cwd, env] = [createTemporaryDirectory(), toEnvironment(lacre.data)]
  const { code, stderr } = await runCommand(['backup', 'out'], { cwd, env })
  expect([code, existsSync(join(cwd, 'out'))]).toEqual([1, false])

  const restoreProgram = ensureSystemProgram('pg_restore')
  execFileSync('sh', ['-c', stderr.slice(stderr.indexOf('pg_dump'))], {
    cwd,
    env: { ...process.env, ...env },
  })
  const databaseUrl = await createEmptyDatabase()
  execFileSync(
    restoreProgram,
    ['--no-owner', '--single-transaction', `--dbname=${databaseUrl}`, 'lacre.dump'],
    {
      cwd,
    },
  )
  await expectSentFrom({ ...lacre.data, databaseUrl })
})
