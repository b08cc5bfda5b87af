import { spawnSync } from 'node:child_process'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const PROJECT_ROOT = fileURLToPath(new URL('..', import.meta.url))

/** Runs a command with node_modules/.bin on the PATH. If it fails, prints `failureHint` and exits this process. */
export function runShellCommand(command, { cwd = PROJECT_ROOT, failureHint } = {}) {
  const PATH = [join(PROJECT_ROOT, 'node_modules', '.bin'), process.env.PATH].join(delimiter)
  // Redirects stdout to stderr, since `npm pack --json` prints its JSON on stdout.
  const { status } = spawnSync(command, { cwd, shell: true, stdio: [0, 2, 2], env: { ...process.env, PATH } })
  if (status === 0) return
  if (failureHint) console.error(failureHint)
  process.exit(status ?? 1)
}
