import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT_ROOT } from './run.mjs'
import { ensureSystemProgram } from './system-program.mjs'

/** Installs the Python receiver's development tools in .venv if needed, and returns its bin directory. */
export function ensurePythonTools() {
  const venvDirectory = join(PROJECT_ROOT, '.venv')
  const requirementsFile = join(PROJECT_ROOT, 'receivers/python/requirements-dev.txt')
  const installedMarkerFile = join(venvDirectory, 'installed.txt')
  const expectedRequirements = readFileSync(requirementsFile, 'utf8')
  if (
    !existsSync(installedMarkerFile) ||
    readFileSync(installedMarkerFile, 'utf8') !== expectedRequirements
  ) {
    const options = { stdio: [0, 2, 2] }
    execFileSync(ensureSystemProgram('python3'), ['-m', 'venv', venvDirectory], options)
    execFileSync(
      join(venvDirectory, 'bin/pip'),
      ['install', '-q', '--disable-pip-version-check', '-r', requirementsFile],
      options,
    )
    writeFileSync(installedMarkerFile, expectedRequirements)
  }
  return join(venvDirectory, 'bin')
}
