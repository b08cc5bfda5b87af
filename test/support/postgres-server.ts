import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { findFreePort } from './free-port.ts'

/** Starts a dedicated PostgreSQL server on loopback, in a temporary directory. */
export async function startPostgres(settings: Record<string, string | number> = {}) {
  const binDirectory = dirname(ensureSystemProgram('initdb'))
  const directory = mkdtempSync(join(tmpdir(), 'lacre-pg-'))
  const dataDirectory = join(directory, 'data')
  const port = await findFreePort()
  // PostgreSQL does not run as root.
  const runAsOwnerArgs =
    process.getuid?.() === 0 ? [ensureSystemProgram('runuser'), '-u', 'postgres', '--'] : []
  if (runAsOwnerArgs.length > 0) chmodSync(directory, 0o777)

  function runProgram(program: string, ...args: string[]) {
    const [command, ...commandArgs] = [
      ...runAsOwnerArgs,
      join(binDirectory, program),
      '-D',
      dataDirectory,
      ...args,
    ]
    execFileSync(command as string, commandArgs, { cwd: directory, stdio: 'pipe' })
  }
  const serverOptions = Object.entries({
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: directory,
    ...settings,
  })
    .map(([name, value]) => `-c ${name}=${value}`)
    .join(' ')
  const startServer = () =>
    runProgram('pg_ctl', '-w', '-l', join(directory, 'log'), '-o', serverOptions, 'start')
  const stopServer = (mode: 'fast' | 'immediate' = 'fast') => runProgram('pg_ctl', '-w', '-m', mode, 'stop')

  runProgram('initdb', '-N', '-A', 'trust', '-U', 'postgres', '-E', 'UTF8', '--locale=C.UTF-8')
  startServer()
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    data: dataDirectory,
    start: startServer,
    stop: stopServer,
    close() {
      if (existsSync(join(dataDirectory, 'postmaster.pid'))) stopServer('immediate')
      rmSync(directory, { recursive: true, force: true })
    },
  }
}
