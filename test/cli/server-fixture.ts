import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ADMIN_KEY } from '../support/api.ts'
import { runCommand, spawnCommand } from '../support/command.ts'
import { createTemporaryDirectory } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'

/** Starts a server, and returns functions that run the built command against it. */
export async function startCliFixture(options = {}, engine = 'SQLite') {
  const server = await startLacre(engine, options)
  const directory = createTemporaryDirectory()
  const addServerEnvironment = (options = {}) => ({
    ...options,
    env: { LACRE_URL: server.url, LACRE_API_KEY: ADMIN_KEY, ...options.env },
  })
  const runCli = (args, options?) => runCommand(args, addServerEnvironment(options))
  return {
    ...server,
    api: server.embedded.api,
    directory,
    runCli,
    spawnCli: (args, options?) => spawnCommand(args, addServerEnvironment(options)),
    /** Runs a command with --json and returns its parsed output. Throws if the command fails. */
    async runJson(...args) {
      const { code, stdout, stderr } = await runCli([...args, '--json'])
      if (code !== 0) throw new Error(`The command exited with code ${code}: ${stderr}`)
      return JSON.parse(stdout)
    },
    writeTempFile(content) {
      const path = join(directory, randomUUID())
      writeFileSync(path, content)
      return path
    },
  }
}
