// Installs and builds whatever is missing or out of date, so that one command is enough in a fresh clone.
import { existsSync, readdirSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { PROJECT_ROOT, runShellCommand } from './run.mjs'

function getLastModifiedMs(name) {
  const path = join(PROJECT_ROOT, name)
  if (!existsSync(path)) return 0
  const entries = statSync(path).isDirectory() ? readdirSync(path, { recursive: true }) : []
  return Math.max(...['', ...entries].map((entry) => statSync(join(path, entry)).mtimeMs))
}

/** The native addon works only on the Node.js major version that it was built for. */
function canLoadSqlite() {
  try {
    const Sqlite = createRequire(import.meta.url)('better-sqlite3')
    new Sqlite(':memory:').close()
    return true
  } catch {
    return false
  }
}

const failureHint =
  'If better-sqlite3 did not compile, on Debian run as root: apt-get install python3 make g++'
if (getLastModifiedMs('package-lock.json') > getLastModifiedMs('node_modules/.package-lock.json')) {
  runShellCommand('npm install --include=dev --no-save --no-audit --no-fund', { failureHint })
}
if (!canLoadSqlite()) {
  console.error(`Rebuilding better-sqlite3 for Node.js ${process.version}.`)
  runShellCommand('npm rebuild better-sqlite3', { failureHint })
}
if (
  Math.max(...['src', 'portal', 'package.json'].map(getLastModifiedMs)) > getLastModifiedMs('dist/.built')
) {
  runShellCommand('npm run --silent build')
}
