import { existsSync, writeFileSync } from 'node:fs'
import { Readable } from 'node:stream'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitLines } from '../../src/cli/send/lines.ts'
import { collectItems } from '../support/collect.ts'
import { ENGINES } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'
import { startCliFixture } from './server-fixture.ts'

const EXACT_JSON = '{"id":9007199254740993, "b":1.10,"2":1e3,"é":"\\u00e9}"}'
const buildNumberedLines = (count, tenantCount = 7) =>
  Array.from(
    { length: count },
    (_, index) => `{"type":"a","tenant":"t${index % tenantCount}","data":${index}}`,
  )
const listStoredEvents = async (api) => (await collectItems(api.events.list({ limit: 1000 }))).reverse()
const listStoredNumbers = async (api) =>
  (await listStoredEvents(api)).map(({ data }) => data).sort((left, right) => left - right)
const createRange = (count) => [...Array(count).keys()]

test('one event, a file from Windows and standard input all keep data byte for byte', async () => {
  const { api, runJson, runCli, writeTempFile } = await startCliFixture()
  const receiver = await startReceiver()
  await api.endpoints.create({ url: receiver.url, tenant: 'acme', envelope: false })
  const singleEventArgs = ['send', '--tenant', 'acme', '--type', 'a']
  expect(await runJson(...singleEventArgs, '--data', EXACT_JSON)).toMatchObject({ deliveries: 1 })
  await runJson(...singleEventArgs, '--data-file', writeTempFile(`\uFEFF${EXACT_JSON}\r\n`))
  const line = `{"type":"a","data":${EXACT_JSON}}`
  const path = writeTempFile(`\uFEFF${line}\r\n\r\n  \r\n ${line} `)
  expect(await runJson('send', path, '--tenant', 'acme')).toMatchObject({
    events: 2,
    deliveries: 2,
    complete: true,
  })
  expect(existsSync(`${path}.lacre-run`)).toBe(false)
  expect(await runCli(['send', '--tenant', 'acme'], { input: line })).toMatchObject({ code: 0 })
  expect((await receiver.waitForRequests(5)).map(({ body }) => body)).toEqual(Array(5).fill(EXACT_JSON))
})

test("each tenant's events are accepted in the file's order, and a completed file can be sent again", async () => {
  const { api, runJson, writeTempFile } = await startCliFixture()
  const path = writeTempFile(buildNumberedLines(10_000).join('\n'))
  await runJson('send', path)
  const events = await listStoredEvents(api)
  for (const tenantIndex of createRange(7)) {
    const tenantNumbers = events.filter(({ tenant }) => tenant === `t${tenantIndex}`).map(({ data }) => data)
    expect(tenantNumbers).toEqual(createRange(10_000).filter((index) => index % 7 === tenantIndex))
  }
  await runJson('send', path)
  expect(await listStoredEvents(api)).toHaveLength(20_000)
})

test.each([
  ['{"type":"a","data":', /line 41: The JSON is malformed/],
  ['{"type":"a","data":1,"tennant":"x"}', /line 41: tennant is not a known field/],
  ['[{"type":"a","data":1}]', /line 41: .*Each line must be one event/],
  ['{"type":"a","data":1}\r{"type":"a","data":2}', /line 41: .*CR alone/],
  [Buffer.from('{"type":"a","data":"ação"}', 'latin1'), /line 41: The JSON is not valid UTF-8/],
  ['{"type":"a","tenant":"t3","data":"text"}', /line 41: data must be of type integer/],
  [`{"type":"b","tenant":"t3","data":"${'x'.repeat(2000)}"}`, /line 41: data has 2002 bytes/],
])(
  'invalid line %# is reported, and after it is removed the same command sends the rest',
  async (invalidLine, message) => {
    const { api, runCli, writeTempFile } = await startCliFixture({ maxDataSize: '1KiB' })
    await api.eventTypes.put('a', { schema: { type: 'integer' } })
    const lines = buildNumberedLines(100).map((line) => `${line}\n`)
    const path = writeTempFile(
      Buffer.concat(lines.toSpliced(40, 0, invalidLine, '\n').map((part) => Buffer.from(part))),
    )
    const failedRun = await runCli(['send', path, '--json'])
    expect(failedRun).toMatchObject({ code: 1, stderr: expect.stringMatching(message) })
    expect(JSON.parse(failedRun.stdout)).toMatchObject({ complete: false, bad_line: 41 })
    expect(await listStoredEvents(api)).not.toHaveLength(0)

    writeFileSync(path, lines.join(''))
    expect(await runCli(['send', path])).toMatchObject({ code: 0 })
    expect(await listStoredNumbers(api)).toEqual(createRange(100))
  },
)

test('a resumed file whose sent part has changed is rejected, and not sent twice', async () => {
  const { api, runCli, writeTempFile } = await startCliFixture()
  const lines = buildNumberedLines(10, 1)
  const path = writeTempFile([...lines, 'oops'].join('\n'))
  await runCli(['send', path])
  writeFileSync(path, lines.slice(1).join('\n'))
  expect((await runCli(['send', path])).stderr).toMatch(/line 1: This run has sent another event/)
  expect(await listStoredNumbers(api)).toEqual(createRange(10))
})

test.each(ENGINES)('on %s, a killed run of a file is resumed with nothing sent twice', async (engine) => {
  const { api, sendRequest, runJson, spawnCli, writeTempFile } = await startCliFixture({}, engine)
  // The first batches are stored, but their responses are never sent.
  const unresponsiveProxy = await startReceiver(async ({ path, body, response }) => {
    if (path === '/v1/me') response.end('{"tenant":null}')
    else await sendRequest('POST', path, body)
  })
  const path = writeTempFile(buildNumberedLines(5000, 2).join('\n'))
  const sendProcess = spawnCli(['send', path, '--server', unresponsiveProxy.url])
  await expect.poll(() => listStoredEvents(api)).not.toHaveLength(0)
  expect(await sendProcess.kill()).toMatchObject({ signal: 'SIGKILL', stdout: '' })
  expect(await runJson('send', path)).toMatchObject({ events: 5000 })
  expect(await listStoredNumbers(api)).toEqual(createRange(5000))
})

test('standard input is streamed, and resumed under the name that was printed', async () => {
  const { api, runCli, spawnCli } = await startCliFixture()
  const lines = buildNumberedLines(20).map((line) => `${line}\n`)
  const sendProcess = spawnCli(['send'])
  sendProcess.child.stdin.write(lines.slice(0, 5).join(''))
  await expect.poll(() => listStoredEvents(api)).toHaveLength(5)
  const [, runName] = await sendProcess.waitForOutput(/--run (\S+)\n/)
  expect(await sendProcess.kill('SIGINT')).toMatchObject({ code: 130 })
  await runCli(['send', '--run', runName], { input: lines.join('') })
  expect(await listStoredNumbers(api)).toEqual(createRange(20))
})

test('it reads no further ahead than a few batches while the server delays its responses', async () => {
  const { spawnCli } = await startCliFixture()
  const unresponsiveServer = await startReceiver(({ path, response }) => {
    if (path === '/v1/me') response.end('{"tenant":null}')
  })
  const { child } = spawnCli(['send', '--server', unresponsiveServer.url])
  const mibChunk = `{"type":"a","data":"${'x'.repeat(1001)}"}\n`.repeat(1024)
  let writtenMib = 0
  child.stdin.on('error', () => {})
  const writeNextChunk = () =>
    child.stdin.write(mibChunk, (error) => !error && ++writtenMib < 40 && writeNextChunk())
  writeNextChunk()
  await expect.poll(() => writtenMib).toBeGreaterThanOrEqual(7)
  await new Promise((resolve) => setTimeout(resolve, 500))
  expect(writtenMib).toBeLessThan(12)
})

test("a line for a tenant other than the key's is reported", async () => {
  const { api, runCli } = await startCliFixture()
  const { key } = await api.apiKeys.create({ role: 'publish', tenant: 'acme' })
  const input = '{"type":"a","data":1}\n{"type":"a","data":2,"tenant":"other"}'
  expect((await runCli(['send'], { input, env: { LACRE_API_KEY: key } })).stderr).toMatch(/line 2: This key/)
  expect(await listStoredEvents(api)).toMatchObject([{ tenant: 'acme', data: 1 }])
})

test('lines do not depend on chunk boundaries', async () => {
  const text = fc.string({ unit: fc.constantFrom('\n', '\r', 'a', 'b') })
  const property = fc.asyncProperty(fc.array(text), async (chunks) => {
    const lines = (
      await collectItems(splitLines(Readable.from(chunks.map((chunk) => Buffer.from(chunk)))))
    ).flat()
    const expected = chunks.join('').split('\n')
    expect(lines.map(({ number: lineNumber, bytes }) => [lineNumber, `${bytes}`])).toEqual(
      expected.map((line, index) => [index + 1, line]),
    )
  })
  await fc.assert(property, { seed: 1 })
})

test('an unterminated line is rejected at the size limit', async () => {
  const chunks = Readable.from(Array(100).fill(Buffer.alloc(1 << 20)))
  await expect(collectItems(splitLines(chunks))).rejects.toThrow('line 1: The line exceeds the limit')
})
