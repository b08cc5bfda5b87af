import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, beforeAll } from 'vitest'

const ROOT = fileURLToPath(new URL('../../..', import.meta.url))
const SOURCE_PATHS = ['src', 'scripts', 'package.json', 'tsconfig.json']
const BUILD_SCRIPT = `(await import('./scripts/build-command.mjs')).buildCommand(process.cwd() + '/dist')`

/** Builds the command of a released commit from this repository's history, for the enclosing suite. */
export function buildReleaseForSuite(commit: string) {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-release-'))
  const runProgram = (program: string, args: string[], input?: Buffer) =>
    execFileSync(program, args, { cwd: directory, input })
  beforeAll(() => {
    let archive: Buffer
    try {
      archive = execFileSync('git', ['archive', commit, ...SOURCE_PATHS], { cwd: ROOT, maxBuffer: 2 ** 26 })
    } catch (cause) {
      throw new Error(`Commit ${commit} is not in this clone. Run: git fetch --unshallow`, { cause })
    }
    runProgram('tar', ['-x'], archive)
    symlinkSync(join(ROOT, 'node_modules'), join(directory, 'node_modules'))
    runProgram(join(ROOT, 'node_modules/.bin/tsc'), ['--noCheck'])
    runProgram(process.execPath, ['--input-type=module', '--eval', BUILD_SCRIPT])
  })
  afterAll(() => rmSync(directory, { recursive: true, force: true }))
  return { cliPath: join(directory, 'dist/cli/main.js') }
}
