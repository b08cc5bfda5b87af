import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { runCommand, startServerProcess, toEnvironment } from '../support/command.ts'
import {
  ALL_ATTEMPTS_SQL,
  countRows,
  getSortedReceivedIds,
  publishIdenticalEvents,
  selectRows,
} from '../support/database-rows.ts'
import { createEmptyStorage } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

const EVENT = { type: 'a', data: 'x'.repeat(20_000) }

/** Sets a soft limit of a running server. Lowering and restoring a soft limit needs no privilege. */
function setResourceLimit({ child }, resource: 'fsize' | 'nofile', value: number | 'unlimited') {
  execFileSync(ensureSystemProgram('prlimit'), [`--pid=${child.pid}`, `--${resource}=${value}:`])
}

/** Root ignores file modes unless it drops CAP_DAC_OVERRIDE. */
function getUnprivilegedWrapper(): string[] {
  if (process.getuid?.() !== 0) return []
  return [ensureSystemProgram('setpriv'), '--bounding-set=-dac_override', '--inh-caps=-dac_override']
}

async function createPopulatedStorage() {
  const lacre = await startLacre('SQLite')
  await lacre.createEndpoint({ kind: 'pull' })
  await publishIdenticalEvents(lacre, 20, EVENT)
  await lacre.close()
  return { storage: lacre.data, file: join(lacre.data.dataDir, 'lacre.db') }
}

function runServe(storage, wrapper: string[] = []) {
  return runCommand(['serve'], { env: toEnvironment({ ...storage, port: 0 }), wrapper })
}

test('on a full disk, only stored events get a 202, few lines are logged, and the node recovers with no restart', async () => {
  const storage = await createEmptyStorage('SQLite')
  const lacre = await startServerProcess(storage)
  const receiver = await startReceiver()
  await lacre.createEndpoint({ url: receiver.url })
  setResourceLimit(lacre, 'fsize', statSync(join(storage.dataDir, 'lacre.db-wal')).size + 500_000)

  const acceptedIds = []
  for (let count = 0; count < 100; count++) {
    const { status, body, headers } = await lacre.sendRequest('POST', '/v1/events', EVENT)
    if (status === 202) acceptedIds.push(body.id)
    else
      expect([status, body.code, body.reason, headers.get('retry-after')]).toEqual([
        503,
        'unavailable',
        'database_unavailable',
        '1',
      ])
  }
  expect(acceptedIds.length).toBeGreaterThan(0)
  expect(acceptedIds.length).toBeLessThan(25)
  await expect
    .poll(() => lacre.sendRequest('GET', '/readyz'))
    .toMatchObject({
      status: 503,
      body: { reason: expect.stringMatching(/^(database|attempt)_write_failed$/) },
    })
  expect((await lacre.requestJson('GET', '/v1/events')).data).toHaveLength(acceptedIds.length)
  expect(lacre.output.stderr).toMatch(/disk.*Cannot write to the database/)
  expect(lacre.output.stderr.split('\n').length).toBeLessThan(15)

  setResourceLimit(lacre, 'fsize', 'unlimited')
  await expect.poll(async () => (await lacre.sendRequest('GET', '/readyz')).status).toBe(200)
  acceptedIds.push((await lacre.publishEvent(EVENT)).id)
  await expect.poll(() => countRows(storage, 'completed_deliveries')).toBe(acceptedIds.length)
  expect(getSortedReceivedIds(receiver)).toEqual(acceptedIds)
  expect(await selectRows(storage, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }])
})

test.each([
  ['directory', '', 0o500, 0o700],
  ['database', 'lacre.db', 0o400, 0o600],
])(
  'a read-only %s fails startup with its cause, and loses no data',
  async (_, name, readOnlyMode, defaultMode) => {
    const { storage } = await createPopulatedStorage()
    chmodSync(join(storage.dataDir, name), readOnlyMode)
    const { code, stderr } = await runServe(storage, getUnprivilegedWrapper())
    chmodSync(join(storage.dataDir, name), defaultMode)
    expect(code).toBe(1)
    expect(stderr).toMatch(/^error: .*permission denied.*\n$/)
    expect(stderr).toContain(join(storage.dataDir, name))

    const lacre = await startServerProcess(storage, { wrapper: getUnprivilegedWrapper() })
    await lacre.publishEvent()
    expect(await countRows(storage, 'events')).toBe(21)
  },
)

test.each([
  ['overwritten', (bytes) => bytes.fill('junk', 0, 4096)],
  ['truncated', (bytes) => bytes.subarray(0, bytes.length / 2)],
])('a database file that was %s fails startup, and is not modified', async (_, corruptBytes) => {
  const { storage, file } = await createPopulatedStorage()
  const corruptedBytes = corruptBytes(readFileSync(file))
  writeFileSync(file, corruptedBytes)
  const { code, stderr } = await runServe(storage)
  expect(code).toBe(1)
  expect(stderr).toMatch(/^error: Cannot open .*lacre\.db: .*damaged.*backup.*\n$/)
  expect(readFileSync(file).equals(corruptedBytes)).toBe(true)
})

test('corruption that is detected after startup is a 500, logged with its stack', async () => {
  const { storage, file } = await createPopulatedStorage()
  const [{ rootpage }] = await selectRows(storage, `SELECT rootpage FROM sqlite_schema WHERE name = 'events'`)
  const [{ page_size: pageSize }] = await selectRows(storage, 'PRAGMA page_size')
  writeFileSync(file, readFileSync(file).fill('junk', (rootpage - 1) * pageSize, rootpage * pageSize))

  const lacre = await startServerProcess(storage)
  const internalError = { status: 500, body: { code: 'internal_error', reason: 'internal_error' } }
  expect(await lacre.sendRequest('GET', '/v1/events')).toMatchObject(internalError)
  await lacre.waitForOutput(/"stack":".*damaged.*\\n +at .*A request failed/)
  expect(await lacre.sendRequest('POST', '/v1/events', EVENT)).toMatchObject(internalError)
  await lacre.waitForOutput(/damaged.*Cannot write to the database/)
  expect(await lacre.sendRequest('GET', '/readyz')).toMatchObject({
    status: 503,
    body: { reason: 'database_write_failed' },
  })
})

test('with no free file descriptor, events are still stored, and are sent later with no failed attempt', async () => {
  const storage = await createEmptyStorage('SQLite')
  const lacre = await startServerProcess(storage)
  const receiver = await startReceiver()
  await lacre.createEndpoint({ url: receiver.url })
  // Opens the connections that the requests below reuse.
  await Promise.all([1, 2, 3].map(() => lacre.requestJson('GET', '/readyz')))
  const openDescriptors = new Set(readdirSync(`/proc/${lacre.child.pid}/fd`).map(Number))
  let firstFreeDescriptor = 0
  while (openDescriptors.has(firstFreeDescriptor)) firstFreeDescriptor++
  setResourceLimit(lacre, 'nofile', firstFreeDescriptor)

  const acceptedIds = await publishIdenticalEvents(lacre, 20)
  await lacre.waitForOutput(/ran out of file descriptors/)
  expect(await lacre.sendRequest('GET', '/v1/events')).toMatchObject({
    status: 503,
    body: { reason: 'database_unavailable' },
  })
  expect((await lacre.sendRequest('GET', '/metrics')).status).toBe(200)

  setResourceLimit(lacre, 'nofile', 1024)
  await lacre.waitForResource('/v1/overview', { pending: 0 })
  expect(getSortedReceivedIds(receiver)).toEqual(acceptedIds)
  expect(await selectRows(storage, `SELECT DISTINCT number, error FROM ${ALL_ATTEMPTS_SQL}`)).toEqual([
    { number: 1, error: null },
  ])
})

test('a DNS lookup that fails with EMFILE consumes no attempt', async () => {
  let isOutOfDescriptors = true
  const resolver = async () => {
    if (isOutOfDescriptors) throw Object.assign(new Error('too many open files'), { code: 'EMFILE' })
    return ['127.0.0.1']
  }
  const receiver = await startReceiver()
  const lacre = await startLacre('SQLite', { resolver, allowHttp: true })
  await lacre.createEndpoint({ url: `http://hooks.test:${receiver.port}` })
  const { id } = await lacre.publishEvent()
  await expect.poll(() => JSON.stringify(lacre.logs)).toContain('ran out of file descriptors')
  isOutOfDescriptors = false
  expect((await lacre.waitForDelivery(id, { status: 'succeeded' })).attempts).toMatchObject([{ number: 1 }])
})
