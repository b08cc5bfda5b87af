import { spawn } from 'node:child_process'
import { text } from 'node:stream/consumers'
import { stripVTControlCharacters } from 'node:util'
import { expect, test } from 'vitest'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { MINUTE } from '../../src/lib/clock.ts'
import { ADMIN_KEY } from '../support/api.ts'
import { CLI_PATH, startServerProcess, toEnvironment } from '../support/command.ts'
import { countRows, publishIdenticalEvents } from '../support/database-rows.ts'
import { createEmptyStorage } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

test('successful deliveries log nothing', async () => {
  const lacre = await startServerProcess(await createEmptyStorage('SQLite'))
  await lacre.createEndpoint({ url: (await startReceiver()).url })
  await publishIdenticalEvents(lacre, 50)
  await lacre.waitForResource('/v1/overview', { pending: 0 })
  expect(lacre.output.stderr).toBe('')
})

test('a burst of failures logs ten warnings with their ids, and one with the count of the rest', async () => {
  const lacre = await startLacre('SQLite', { retrySchedule: 'none' })
  const { url } = await startReceiver(() => 500)
  for (let count = 0; count < 12; count++) await lacre.createEndpoint({ url })
  await publishIdenticalEvents(lacre, 25)
  await expect.poll(() => countRows(lacre.data, 'attempts')).toBe(300)
  lacre.clock.advanceTime(MINUTE)

  const getWarnings = () => lacre.logs.filter(({ level }) => level !== 'debug')
  await expect.poll(getWarnings).toHaveLength(11)
  expect(getWarnings()[10]).toMatchObject({ message: 'More attempts failed in the last minute', count: 290 })
  const { delivery_id, event_id, endpoint_id, reason } = getWarnings()[0]
  expect(await lacre.requestJson('GET', `/v1/deliveries/${delivery_id}`)).toMatchObject({
    event_id,
    endpoint_id,
  })
  expect(reason).toContain('status 500')
})

test('even at the debug level, lines are JSON with request ids and hold no secret or payload', async () => {
  const lacre = await startServerProcess({ ...(await createEmptyStorage('SQLite')), logLevel: 'debug' })
  const receiver = await startReceiver(
    ({ response }) => void response.writeHead(400).end('sensitive-response'),
  )
  const url = `http://user:sensitive-password@127.0.0.1:${receiver.port}/sensitive-path?token=sensitive-query`
  const { secret } = await lacre.createEndpoint({ url, headers: { 'X-Token': 'sensitive-header' } })
  const oauth2 = {
    token_url: `${receiver.url}/sensitive-token`,
    client_id: 'id',
    client_secret: 'sensitive-client',
  }
  await lacre.createEndpoint({ url: receiver.url, oauth2 })
  await lacre.publishEvent({ data: 'sensitive-payload' })
  await lacre.sendRequest('POST', '/v1/events', '{"data": sensitive-broken')
  const { body } = await lacre
    .authenticateWith('sensitive-wrong-key')
    .sendRequest('GET', '/v1/events?key=sensitive-query')
  await lacre.waitForOutput(/An attempt failed.*An attempt failed/s)

  const { stdout, stderr } = await lacre.kill('SIGTERM')
  const lines = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(lines).toContainEqual(
    expect.objectContaining({ level: 'debug', request_id: body.request_id, status: 401 }),
  )
  for (const sensitiveValue of ['sensitive', secret, ADMIN_KEY])
    expect(stdout + stderr).not.toContain(sensitiveValue)
})

test('on a terminal, log lines are human-readable', async () => {
  const env = {
    PATH: process.env.PATH,
    NODE: process.execPath,
    LACRE: CLI_PATH,
    ...toEnvironment({ ...(await createEmptyStorage('SQLite')), port: 0 }),
  }
  const terminal = spawn(ensureSystemProgram('script'), ['-qc', 'exec "$NODE" "$LACRE" serve', '/dev/null'], {
    env,
  })
  const terminalOutput = text(terminal.stdout)
  terminal.stdout.once('readable', () => terminal.stdin.write('\x03'))
  expect(stripVTControlCharacters(await terminalOutput)).toMatch(/\[[\d:.]+\] INFO: Stopping once .*SIGINT/)
})
