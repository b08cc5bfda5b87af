import { expect, test } from 'vitest'
import { BODY, HEADER, NOW, SECRET } from '../sdk/fixtures.ts'
import { runCli, writeTempFile } from './signing-fixture.ts'

const runVerify = (args, options) => runCli(['verify', '--now', `${NOW}`, ...args], options)
const signatureArgs = ['--signature', HEADER]
const validResult = { status: 0, stdout: 'Valid.\n' }

test('reads the body from a file or standard input, and the secret from a variable, an argument or a file', () => {
  expect(runVerify(signatureArgs)).toMatchObject(validResult)
  expect(
    runVerify([writeTempFile(BODY), ...signatureArgs, '--secret', 'old', '--secret', SECRET], {
      input: '',
      secret: '',
    }),
  ).toMatchObject(validResult)
  expect(
    runVerify([...signatureArgs, '--secret-file', writeTempFile(`\uFEFF${SECRET} \r\n\r\nold\r\n`)], {
      secret: 'other',
    }),
  ).toMatchObject(validResult)
})

test('accepts a complete header line, or a captured request saved on Windows', () => {
  expect(runVerify(['--signature', `Routa-Signature: ${HEADER}`])).toMatchObject(validResult)
  expect(runVerify(['-H', `routa-signature:${HEADER}`])).toMatchObject(validResult)
  expect(
    runVerify([
      '--headers-file',
      writeTempFile(`\uFEFFPOST / HTTP/1.1\r\nHost: a\r\nRUMO-SIGNATURE: ${HEADER}\r\n\r\n`),
    ]),
  ).toMatchObject(validResult)
})

test('explains a failure, and shows no signature or secret', () => {
  const { status, stdout, stderr } = runVerify(signatureArgs, { input: `${BODY}\n` })
  expect(status).toBe(1)
  expect(stdout).toMatch(/^Not valid: no_matching_signature\n {2}A newline was added/)
  expect(stdout + stderr).not.toMatch(/[0-9a-f]{16}/)
})

test('--json lists every finding', () => {
  const { status, stdout } = runCli(['verify', ...signatureArgs, '--now', `${NOW + 400}`, '--json'], {
    secret: `${SECRET} `,
  })
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      valid: false,
      reason: 'timestamp_out_of_tolerance',
      findings: [{ cause: 'clock_skew', skewSeconds: 400 }, { cause: 'secret_whitespace' }],
    },
  ])
})

test('the legacy header is accepted only with --legacy', () => {
  const legacyArgs = ['--signature', JSON.parse(runCli(['sign', '--json']).stdout)['X-Webhook-Signature']]
  expect(runVerify(legacyArgs)).toMatchObject({ status: 1, stdout: expect.stringContaining('legacy') })
  expect(runVerify([...legacyArgs, '--legacy'])).toMatchObject(validResult)
})

test.each([
  ['--signature', []],
  ['LACRE_WEBHOOK_SECRET', signatureArgs, { secret: '' }],
  ['Cannot read absent.json', ['absent.json', ...signatureArgs]],
  ['whole seconds', [...signatureArgs, '--tolerance', 'NaN']],
  ['unknown option', [...signatureArgs, '--nope']],
  ['contains no secret', [...signatureArgs, '--secret-file', writeTempFile('\n')]],
  ['Save it as UTF-8', [...signatureArgs, '--secret-file', writeTempFile(Buffer.from(SECRET, 'utf16le'))]],
])('a usage error exits with 2 and prints "%s"', (message, args, options) => {
  expect(runVerify(args, options)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) })
})

test('--help has examples', () => {
  expect(runVerify(['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('$ lacre verify'),
  })
})
