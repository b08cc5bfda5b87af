import { expect, test } from 'vitest'
import { HEADER, ID, NOW } from '../sdk/fixtures.ts'
import { runCli, writeTempFile } from './signing-fixture.ts'

test("matches the test vectors, with the specified brand and with the body's id", () => {
  const { stdout } = runCli(['sign', '--now', `${NOW}`, '--brand', 'Routa', '--json'])
  expect(JSON.parse(stdout)).toMatchObject({ 'Routa-Signature': HEADER, 'X-Webhook-Id': ID })
})

test.each(['timestamped', 'standard', 'Svix, standard'])(
  'lacre verify accepts the printed headers for %s',
  (schemes) => {
    const verifyArgs = [
      'verify',
      '--headers-file',
      writeTempFile(runCli(['sign', '--schemes', schemes]).stdout),
    ]
    expect(runCli(verifyArgs).status).toBe(0)
    expect(runCli(verifyArgs, { secret: 'another' }).status).toBe(1)
  },
)

test.each([
  ['--schemes', 'md5'],
  ['--brand', 'a\r\nb'],
  ['--id', 'a\nb'],
  ['--now', `${NOW}000`],
])('%s %j is a usage error', (...args) => {
  expect(runCli(['sign', ...args])).toMatchObject({ status: 2, stdout: '' })
})
