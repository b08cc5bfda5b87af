// Installs the baselines' libraries, which the product does not depend on, if they are missing or out of date.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT_ROOT, runShellCommand } from '../scripts/run.mjs'

const cwd = join(PROJECT_ROOT, 'bench')
const getModifiedMs = (name) => statSync(join(cwd, name), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (getModifiedMs('package-lock.json') > getModifiedMs('node_modules/.package-lock.json')) {
  runShellCommand('npm ci --no-audit --no-fund', { cwd })
}
