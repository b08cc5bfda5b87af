import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SETTING_NAMES, SETTINGS, toEnvironmentVariable, toFlagName } from '../../src/settings/table.ts'
import { ADMIN_KEY, createTestApi } from '../support/api.ts'
import { runCommand, spawnCommand } from '../support/command.ts'
import { createTemporaryDirectory } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'
import { matchStartFailure } from '../support/start-failure.ts'

/** Runs `serve` in an empty directory, and asserts that it creates no files. */
async function runFailingServe(args, env = {}) {
  const cwd = createTemporaryDirectory()
  const result = await runCommand(['serve', ...args], { cwd, env: { LACRE_PORT: '0', ...env } })
  expect(readdirSync(cwd)).toEqual([])
  return result
}

function writeEnvFile(content) {
  const filePath = join(createTemporaryDirectory(), 'lacre.env')
  writeFileSync(filePath, content)
  return filePath
}

/** Starts a server with `args` and `env`, and returns the headers of one delivery. */
async function captureDeliveryHeaders(args, env = {}) {
  const server = spawnCommand(['serve', '--port', '0', ...args], { cwd: createTemporaryDirectory(), env })
  const lacre = createTestApi((await server.waitForOutput(/listening on (\S+),/))[1])
  const receiver = await startReceiver()
  await lacre.createEndpoint({ url: receiver.url })
  await lacre.publishEvent()
  return (await receiver.waitForRequests())[0].headers
}

const BASE_VARIABLES = [`LACRE_API_KEY=${ADMIN_KEY}`, 'LACRE_ALLOW_NETWORK=127.0.0.1']

test.for([
  '--host=',
  '--port=65536',
  '--public-url=hooks.example.com',
  '--data-dir=',
  '--database-url=mysql://127.0.0.1/lacre',
  '--role=api',
  '--brand=Rumo CRM',
  '--brand=x-webhook',
  '--retry-schedule=1m,5',
  '--retry-schedule=',
  '--timeout=10',
  '--disable-after=0s',
  '--rotation-overlap=8d',
  '--retention=-1d',
  '--allow-network=10.0.0.0/33',
  '--proxy=127.0.0.1:3128',
  '--max-data-size=1GiB',
  '--max-endpoints=0',
  '--brand-name=a\nb',
  '--brand-color=red',
  '--frame-origins=*',
  '--smtp-url=smtp://127.0.0.1',
  '--smtp-from=nobody',
  '--log-level=loud',
])('%j fails startup with one line that names the flag', async (arg) => {
  expect(await runFailingServe([arg])).toEqual(matchStartFailure(arg.split('=')[0]))
})

test('a flag that is unknown, or lacks its value, is a usage error', async () => {
  expect(await runFailingServe(['--brnad', 'Rumo'])).toEqual(matchStartFailure('Did you mean --brand?', 2))
  expect(await runFailingServe(['--timeout'])).toEqual(matchStartFailure('--timeout', 2))
})

test.for([
  ['LACRE_API_KEY', 'hunter2-is-23-long-only'],
  ['LACRE_ENCRYPTION_KEY', 'hunter2'],
  ['LACRE_PROXY', 'socks5://user:hunter2@127.0.0.1'],
  ['LACRE_DATABASE_URL', 'postgres://user:hunter2@127.0.0.1:1/lacre', 'LACRE_ENCRYPTION_KEY'],
  ['LACRE_ALLOW_HTTP', 'maybe'],
])('an invalid %s is named, and no secret in it is printed', async ([name, value, cause = name]) => {
  const result = await runFailingServe([], { [name]: value })
  expect(result).toEqual(matchStartFailure(cause))
  expect(result.stderr).not.toContain('hunter2')
})

test('a flag overrides a variable, and a variable overrides the file', async () => {
  const filePath = writeEnvFile(
    [...BASE_VARIABLES, 'LACRE_BRAND=File', 'LACRE_LEGACY_SIGNATURE=true'].join('\n'),
  )
  const env = { LACRE_BRAND: 'Variable', LACRE_LEGACY_SIGNATURE: 'false' }
  const headers = await captureDeliveryHeaders(['--env-file', filePath, '--brand', 'Flag'], env)
  expect(Object.keys(headers).filter((name) => name.endsWith('signature'))).toEqual(['flag-signature'])
})

test('a list flag that is repeated accumulates its values', async () => {
  const args = ['--allow-network', '127.0.0.1', '--allow-network', '127.0.0.2']
  expect(await captureDeliveryHeaders(args, { LACRE_API_KEY: ADMIN_KEY })).toHaveProperty('lacre-signature')
})

test.for([
  ['with a BOM and CRLF', `\ufeffLACRE_BRAND=Rumo\r\n\r\n# A note\r\n${BASE_VARIABLES.join('\r\n')}\r\n`],
  [
    'with irregular whitespace and case',
    `  \n  # A note\n${BASE_VARIABLES.join(' \n \t\n')}\n  export lacre_brand = "Rumo" # ours`,
  ],
])('--env-file %s has the same result as a normalized file', async ([, content]) => {
  expect(await captureDeliveryHeaders(['--env-file', writeEnvFile(content)])).toHaveProperty('rumo-signature')
})

test.for([
  ['UTF-16', Buffer.from('\ufeffLACRE_BRAND=Rumo\r\n', 'utf16le'), 'UTF-8'],
  ['UTF-16 with no BOM', Buffer.from('LACRE_BRAND=Rumo\r\n', 'utf16le'), 'UTF-8'],
  ['a misspelt name', 'LACRE_BRNAD=Rumo\n', 'LACRE_BRNAD'],
  ['a line with no =', 'LACRE_BRAND: Rumo\nLACRE_TIMEOUT=5s\n', 'LACRE_BRAND'],
  ['a last line with no =', 'LACRE_TIMEOUT=5s\nLACRE_ALLOW_HTTP\n', 'LACRE_ALLOW_HTTP'],
  ['a Windows path in double quotes', 'LACRE_DATA_DIR="C:\\new"\n', 'single quotes'],
  ['a key that # would truncate', `LACRE_API_KEY=${ADMIN_KEY}#rest\n`, 'single quotes'],
  ['a colour that parses as a comment', 'LACRE_BRAND_COLOR=#b4232a\n', 'LACRE_BRAND_COLOR'],
])('--env-file with %s fails startup, and names the cause', async ([, content, cause]) => {
  expect(await runFailingServe(['--env-file', writeEnvFile(content)])).toEqual(matchStartFailure(cause))
})

test('a missing --env-file is named in one line, whether Node or Lacre detects it', async () => {
  const { code, stderr } = await runFailingServe(['--env-file', 'missing.env'])
  expect(code).toBeGreaterThan(0)
  expect(stderr).toMatch(/^.*missing\.env.*\n$/)
})

test('docs/configuration.md has a row for every setting, with its default', () => {
  const rows = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8').split('\n')
  for (const name of SETTING_NAMES) {
    const { isEnvironmentOnly, defaultValue } = SETTINGS[name]
    const rowPrefix = `| \`${isEnvironmentOnly ? toEnvironmentVariable(name) : toFlagName(name)}\` |`
    const expected = `${rowPrefix} ${defaultValue === null ? '' : `\`${defaultValue}\` `}|`
    expect(rows.find((row) => row.startsWith(rowPrefix))?.slice(0, expected.length), name).toBe(expected)
  }
})
