import { join } from 'node:path'
import { ensurePythonTools } from './python-tools.mjs'
import { PROJECT_ROOT, runShellCommand } from './run.mjs'

runShellCommand('biome ci --error-on-warnings')
runShellCommand('tsc --noEmit')
runShellCommand('tsc -p portal')

ensurePythonTools()
for (const tool of ['ruff check --no-cache', 'ruff format --check --no-cache', 'mypy']) {
  runShellCommand(`../../.venv/bin/${tool}`, { cwd: join(PROJECT_ROOT, 'receivers/python') })
}
