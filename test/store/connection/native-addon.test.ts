import { execFileSync, spawnSync } from 'node:child_process'
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../../scripts/run.mjs'
import { ensureSystemProgram } from '../../../scripts/system-program.mjs'
import { runCommand } from '../../support/command.ts'
import { createTemporaryDirectory } from '../../support/engines.ts'
import { matchStartFailure } from '../../support/start-failure.ts'

const PACKAGE_PATH = 'node_modules/better-sqlite3'
const ADDON_PATH = `${PACKAGE_PATH}/build/Release/better_sqlite3.node`

/** Creates an installation with `paths` of this project, and a better-sqlite3 that has no addon. */
function createInstallation(...paths: string[]): string {
  const directory = realpathSync(createTemporaryDirectory())
  for (const path of ['package.json', `${PACKAGE_PATH}/package.json`, `${PACKAGE_PATH}/lib`, ...paths])
    cpSync(join(PROJECT_ROOT, path), join(directory, path), { recursive: true })
  mkdirSync(dirname(join(directory, ADDON_PATH)), { recursive: true })
  return directory
}

/** Like an addon for another Node.js version, this library lacks the entry point that this version looks for. */
function compileIncompatibleAddon(directory: string): void {
  const args = ['-shared', '-x', 'c++', '-o', join(directory, ADDON_PATH), '-']
  execFileSync(ensureSystemProgram('g++'), args, { input: '' })
}

test('the start error for a missing or incompatible addon names the command that rebuilds it', async () => {
  const directory = createInstallation('dist')
  for (const name of readdirSync(join(PROJECT_ROOT, 'node_modules')))
    if (name !== 'better-sqlite3')
      symlinkSync(join(PROJECT_ROOT, 'node_modules', name), join(directory, 'node_modules', name))
  const runServer = () =>
    runCommand(['serve', '--port', '0'], { cwd: directory, cliPath: join(directory, 'dist/cli/main.js') })
  const expected = matchStartFailure(`Run "npm rebuild better-sqlite3" in ${directory},`)
  expect(await runServer()).toEqual(expected)
  compileIncompatibleAddon(directory)
  expect(await runServer()).toEqual(expected)
})

test('ensure-built rebuilds an incompatible addon, once', () => {
  const directory = createInstallation(
    'scripts/ensure-built.mjs',
    'scripts/run.mjs',
    'node_modules/bindings',
    'node_modules/file-uri-to-path',
  )
  compileIncompatibleAddon(directory)
  // The real install script downloads the addon, or compiles it for minutes.
  const install = `cp "${join(PROJECT_ROOT, ADDON_PATH)}" build/Release/`
  const manifestPath = join(directory, PACKAGE_PATH, 'package.json')
  writeFileSync(
    manifestPath,
    JSON.stringify({ ...JSON.parse(readFileSync(manifestPath, 'utf8')), scripts: { install } }),
  )
  mkdirSync(join(directory, 'dist'))
  writeFileSync(join(directory, 'dist/.built'), '')
  const env = {
    PATH: process.env.PATH,
    HOME: directory,
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  }
  const runScript = () =>
    spawnSync(process.execPath, [join(directory, 'scripts/ensure-built.mjs')], { env, encoding: 'utf8' })

  expect(runScript()).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Rebuilding better-sqlite3'),
  })
  expect(runScript()).toMatchObject({ status: 0, stderr: '' })
})
