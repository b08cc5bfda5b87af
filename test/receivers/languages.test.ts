import { execFileSync, spawn } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { ensurePythonTools } from '../../scripts/python-tools.mjs'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import * as sdk from '../../src/sdk/index.ts'
import { BODY, buildSignedRequest, HEADER, ID, NOW, runVector, SECRET, vectors } from '../sdk/fixtures.ts'
import { findFreePort } from '../support/free-port.ts'
import { startLacre } from '../support/lacre.ts'

const php = ensureSystemProgram('php')
const python = join(ensurePythonTools(), 'python')
const installDirectory = mkdtempSync(join(tmpdir(), 'lacre-python-'))
execFileSync(python, ['-m', 'pip', 'install', '-q', '--target', installDirectory, './receivers/python'], {
  stdio: 'pipe',
})
const env = { ...process.env, PYTHONPATH: installDirectory, WEBHOOK_SECRET: SECRET }
afterAll(() => rmSync(installDirectory, { recursive: true }))

describe.each([
  {
    name: 'Python',
    program: python,
    runner: 'test/receivers/run_vectors.py',
    buildExampleArgs: (port) => [
      '-m',
      'flask',
      '--app',
      'receivers/python/examples/flask_app.py',
      'run',
      '--port',
      `${port}`,
    ],
  },
  {
    name: 'PHP',
    program: php,
    runner: 'test/receivers/run-vectors.php',
    buildExampleArgs: (port) => ['-S', `127.0.0.1:${port}`, 'receivers/php/examples/webhooks.php'],
  },
])('$name', ({ program, runner, buildExampleArgs }) => {
  const runVectors = (cases) =>
    JSON.parse(execFileSync(program, [runner], { env, input: JSON.stringify(cases) }))

  async function startExample() {
    const port = await findFreePort()
    const child = spawn(program, buildExampleArgs(port), { env })
    onTestFinished(() => child.kill())
    const receiver = { url: `http://127.0.0.1:${port}/webhooks`, log: '' }
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (receiver.log += text))
    await vi.waitFor(() => fetch(receiver.url), 30_000)
    return receiver
  }

  test('passes the vectors', () => {
    const actual = runVectors(vectors).map((result, index) => [vectors[index].name, result])
    expect(actual).toEqual(vectors.map((vector) => [vector.name, vector.expect]))
  })

  test('agrees with TypeScript on random headers', async () => {
    const fragment = fc.constantFrom(
      HEADER,
      ...HEADER.split(','),
      ',',
      ',',
      ' ',
      '\n',
      '=',
      't=',
      'v1=',
      `${NOW}`,
      '²',
      'é',
      '0',
    )
    const cases = fc
      .sample(fc.array(fragment), { seed: 3, numRuns: 1000 })
      .map((fragments) => ({ ...vectors[0], header: fragments.join('') }))
    expect(runVectors(cases)).toEqual(await Promise.all(cases.map((vector) => runVector(sdk, vector))))
  })

  test('its example accepts only a signed event', async () => {
    const receiver = await startExample()
    const init = await buildSignedRequest(BODY)
    expect((await fetch(receiver.url, { ...init, body: `${BODY}\n` })).status).toBe(400)
    expect((await fetch(receiver.url, init)).status).toBe(200)
    await expect.poll(() => receiver.log).toContain(`received deal.won ${ID}`)
  })

  test('its example verifies what the real server sends, across a secret rotation', async () => {
    const receiver = await startExample()
    const { embedded, waitForDelivery } = await startLacre('SQLite')
    const { endpoints, events } = embedded.api
    const { id } = await endpoints.create({ url: receiver.url, secret: SECRET })
    const publishEvent = async () => (await events.publish({ type: 'deal.won', rawData: '{"ação":1.10}' })).id
    expect(await endpoints.test(id)).toMatchObject({ ok: true })
    await endpoints.rotateSecret(id)
    const overlapEventId = await publishEvent()
    await waitForDelivery(overlapEventId, { status: 'succeeded' })
    await expect.poll(() => receiver.log).toContain(`received deal.won ${overlapEventId}`)

    await endpoints.rotateSecret(id, { overlap_seconds: 0 })
    const rejectedAttempt = {
      status_code: 400,
      response_body: expect.stringContaining('no_matching_signature'),
    }
    await waitForDelivery(await publishEvent(), { attempts: [rejectedAttempt] })
  })
})
