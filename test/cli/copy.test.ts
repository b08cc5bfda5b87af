import { execSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MINUTE } from '../../src/lib/clock.ts'
import { constructEvent } from '../../src/sdk/index.ts'
import { connectClient } from '../publish/outbox/application.ts'
import { runCommand, spawnCommand } from '../support/command.ts'
import {
  createEmptyDatabase,
  createEmptyStorage,
  createTemporaryDirectory,
  ENCRYPTION_KEY,
  runQuery,
} from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const buildCopyArgs = (dataDir: string, url: string) => ['copy', '--data-dir', dataDir, '--database-url', url]
const env = { LACRE_ENCRYPTION_KEY: ENCRYPTION_KEY }

/** Creates a data directory with three events, and an empty, migrated target database. */
async function createSourceAndTarget() {
  const dataDir = join(createTemporaryDirectory(), 'data')
  const lacre = await startLacre('SQLite', { dataDir, encryptionKey: ENCRYPTION_KEY })
  await lacre.embedded.publishBatch([1, 2, 3].map((data) => ({ type: 'a', data })))
  await lacre.close()
  const url = await createEmptyDatabase()
  await (await startLacre('PostgreSQL', { databaseUrl: url, encryptionKey: ENCRYPTION_KEY })).close()
  return { dataDir, url }
}

const countEvents = async (url: string) => (await runQuery(url, 'SELECT FROM lacre.events')).rowCount

test('keys, secrets, history and pending retries are all preserved by the copy', async () => {
  const dataDir = join(createTemporaryDirectory(), "the operator's data")
  const sourceServer = await startLacre('SQLite', { dataDir })
  const receiver = await startReceiver(({ body, response }) => {
    response.writeHead(body.includes('retried') ? 500 : 200).end(Buffer.from([0xff, 0, 0x41]))
  })
  const { secret } = await sourceServer.createEndpoint({ url: receiver.url, tenant: 'ação' })
  const { key } = await sourceServer.requestJson('POST', '/v1/api_keys', { role: 'admin' })
  await sourceServer.requestJson('PUT', '/v1/event_types/kept', {
    description: 'Two\nlines',
    schema: { type: 'object' },
  })
  const rawData = '{"n":9007199254740993,"b":1.10,"a":"\\u0000\\\\ 🎉"}'
  const idempotentEvent = { tenant: 'ação', type: 'kept', rawData, idempotency_key: 'once' }
  const succeeded = await sourceServer.embedded.publish(idempotentEvent)
  const retried = await sourceServer.publishEvent({ tenant: 'ação', type: 'retried' })
  for (let batch = 0; batch < 3; batch++)
    await sourceServer.embedded.publishBatch(Array(900).fill({ type: 'unmatched', data: 'x'.repeat(3000) }))
  const deliveries = [
    await sourceServer.waitForDelivery(succeeded.id, { status: 'succeeded' }),
    await sourceServer.waitForDelivery(retried.id, { attempt_count: 1 }),
  ]
  const paths = ['webhook_endpoints', 'events?tenant=ação', 'api_keys', 'event_types', 'tenants', 'audit']
    .concat(deliveries.map(({ id }) => `deliveries/${id}`))
    .map((path) => `/v1/${path}`)
  const fetchResponses = (api) =>
    Promise.all(paths.map(async (path) => (await api.sendRequest('GET', path)).text))
  const sourceResponses = await fetchResponses(sourceServer)
  await sourceServer.close()

  const databaseUrl = await createEmptyDatabase()
  const { code, stdout, stderr } = await runCommand(buildCopyArgs(dataDir, databaseUrl))
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('100%') })
  expect(stdout).toMatch(/events +2702/)
  expect(stdout).toMatch(/pending_deliveries +1$/m)
  expect(stdout + stderr).not.toContain(readFileSync(join(dataDir, 'encryption.key'), 'utf8').trim())

  const [exportCommand] = stdout.match(/export .*/)
  const encryptionKey = execSync(`${exportCommand}; echo $LACRE_ENCRYPTION_KEY`, { encoding: 'utf8' })
  const targetServer = await startLacre('PostgreSQL', { databaseUrl, encryptionKey })
  expect(await fetchResponses(targetServer.authenticateWith(key))).toEqual(sourceResponses)
  expect(await targetServer.embedded.publish(idempotentEvent)).toEqual(succeeded)
  receiver.handler = () => 200
  targetServer.clock.advanceTime(2 * MINUTE)
  const [, , { bytes, headers }] = await receiver.waitForRequests(3)
  const now = targetServer.clock.now() / 1000
  expect(await constructEvent(bytes, headers['lacre-signature'], secret, { now })).toMatchObject({
    id: retried.id,
  })
  await targetServer.waitForDelivery(retried.id, { status: 'succeeded', attempt_count: 2 })
})

test('an interrupted copy leaves nothing, the next one works, and a third is rejected', async () => {
  const { dataDir, url } = await createSourceAndTarget()
  // Blocks the copy at a table that is copied after `events`.
  const blocker = await connectClient(url)
  await blocker.query(`
    SELECT pg_advisory_lock(1);
    CREATE FUNCTION block_insert() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
    CREATE TRIGGER block_insert BEFORE INSERT ON lacre.tenants FOR EACH ROW EXECUTE FUNCTION block_insert()`)
  const interrupted = spawnCommand(buildCopyArgs(dataDir, url), { env })
  const blockedQuery = 'SELECT FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))'
  await expect.poll(async () => (await blocker.query(blockedQuery)).rowCount).toBe(1)
  await expect(startLacre('SQLite', { dataDir, encryptionKey: ENCRYPTION_KEY })).rejects.toThrow(
    'already serving',
  )
  expect(await interrupted.kill('SIGINT')).toMatchObject({ signal: 'SIGINT' })
  await blocker.end()
  expect(await countEvents(url)).toBe(0)

  expect(await runCommand(buildCopyArgs(dataDir, url), { env })).toMatchObject({ code: 0 })
  expect(await runCommand(buildCopyArgs(dataDir, url), { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not empty'),
  })
  expect(await countEvents(url)).toBe(3)
})

test('a copy that differs by one character is detected and rolled back', async () => {
  const { dataDir, url } = await createSourceAndTarget()
  await runQuery(
    url,
    `CREATE FUNCTION corrupt_data() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.data := replace(NEW.data, '2', '7'); RETURN NEW; END $$;
    CREATE TRIGGER corrupt_data BEFORE INSERT ON lacre.events FOR EACH ROW EXECUTE FUNCTION corrupt_data()`,
  )
  expect(await runCommand(buildCopyArgs(dataDir, url), { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('table events differs'),
  })
  expect(await countEvents(url)).toBe(0)
})

test('it rejects a directory that is being served, does not exist, or has no key', async () => {
  const { dataDir } = await createEmptyStorage('SQLite')
  const url = await createEmptyDatabase()
  const expectFailure = (cause: string) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) })
  expect(await runCommand(buildCopyArgs(dataDir, url))).toMatchObject(
    expectFailure('There is no Lacre data in'),
  )
  expect(existsSync(dataDir)).toBe(false)

  const lacre = await startLacre('SQLite', { dataDir })
  expect(await runCommand(buildCopyArgs(dataDir, url))).toMatchObject(expectFailure('is being served'))
  await lacre.close()
  expect(await runCommand(buildCopyArgs(dataDir, url), { env })).toMatchObject(
    expectFailure('encryption key is not the one'),
  )
  rmSync(join(dataDir, 'encryption.key'))
  expect(await runCommand(buildCopyArgs(dataDir, url))).toMatchObject(expectFailure('is missing'))
  expect((await runQuery(url, "SELECT FROM pg_namespace WHERE nspname = 'lacre'")).rowCount).toBe(0)
})
