import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { createTestApi } from '../support/api.ts'
import { createTemporaryDirectory } from '../support/engines.ts'

const DEMO_ARGS = ['--import', 'tsx', 'examples/demo/main.ts']

test('the demo shows a delivery, a retry, a rotation and a rejected replay', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, DEMO_ARGS)
  const [, delivery, retry, rotation, capture] = stdout.split(/^\d\. /m)
  expect(delivery).toContain('Attempt 1: 200 signature verified')
  expect(retry).toMatch(/Attempt 1: 503.*\n.*Attempt 2: 200/)
  expect(rotation).toMatch(/Attempt 1: 200.*had 2 signatures.*Attempt 1: 200/s)
  expect(capture).toMatch(/400 no_matching_signature.*400 timestamp_out_of_tolerance/s)
})

test('with --stay the demo serves a day of traffic, prints a valid key and link, and removes its data on exit', {
  timeout: 180_000,
}, async () => {
  const TMPDIR = createTemporaryDirectory()
  const demo = spawn(process.execPath, [...DEMO_ARGS, '--stay'], { env: { ...process.env, TMPDIR } })
  onTestFinished(() => void demo.kill('SIGKILL'))
  let output = ''
  for (const stream of [demo.stdout, demo.stderr])
    stream.on('data', (text) => {
      output += text
    })
  await expect.poll(() => output, { timeout: 150_000 }).toContain('Ctrl-C')

  const [, url, key, token] = /Dashboard: +(\S+)\/portal\/\nAdmin key: +(\S+).*#token=(\w+)/s.exec(output)
  const admin = createTestApi(url, key)
  await admin.waitForResource('/v1/overview', { tenants: 4, disabled_endpoints: 1 })
  const { data: hourlyStats } = await admin.requestJson('GET', '/v1/stats')
  expect(hourlyStats.filter(({ succeeded }) => succeeded > 0).length).toBeGreaterThan(20)
  expect(await admin.authenticateWith(token).requestJson('GET', '/v1/me')).toMatchObject({
    role: 'manager',
    tenant: 'aurora',
  })

  demo.kill('SIGINT')
  expect(await once(demo, 'close')).toEqual([0, null])
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith('lacre'))).toEqual([])
})
