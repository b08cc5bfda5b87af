import { chmodSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { bundleCli } from './build-command.mjs'
import { buildCommonJs } from './build-commonjs.mjs'
import { PROJECT_ROOT, runShellCommand } from './run.mjs'

const distDirectory = join(PROJECT_ROOT, 'dist')

rmSync(distDirectory, { recursive: true, force: true })
runShellCommand('tsc')
bundleCli(distDirectory)
buildCommonJs(distDirectory)
runShellCommand('tsx scripts/api-reference/build-page.ts')
runShellCommand('vite build portal')
chmodSync(join(distDirectory, 'cli/main.js'), 0o755)
writeFileSync(join(distDirectory, '.built'), '')
