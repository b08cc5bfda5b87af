import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { createTemporaryDirectory, registerCleanup } from './cleanup.ts'

export const LACRE_CLI_PATH = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))
const START_TIMEOUT_MS = 60_000

export interface Subprocess {
  pid: number
  isRunning(): boolean
  /** Resolves to its stdout and stderr when it exits. Rejects unless the exit code is 0. */
  waitForOutput(): Promise<string>
  kill(): Promise<void>
}

/** Returns the path of the bundle of `programs/<name>.ts`. */
export function getBuiltProgramPath(name: string): string {
  return fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url))
}

export function spawnSubprocess(
  command: string,
  args: string[],
  environment: Record<string, string> = {},
): Subprocess {
  const cwd = createTemporaryDirectory()
  const logFile = join(cwd, 'log')
  const logDescriptor = openSync(logFile, 'w')
  // Only PATH is inherited, since LACRE_DATABASE_URL, a proxy or NODE_OPTIONS would affect the results.
  const env = { PATH: process.env.PATH, NODE_ENV: 'production', ...environment }
  const child = spawn(command, args, { cwd, env, stdio: ['ignore', logDescriptor, logDescriptor] })
  closeSync(logDescriptor)
  const exit = once(child, 'exit')

  async function kill(): Promise<void> {
    child.kill('SIGKILL')
    await exit
  }
  registerCleanup(kill)
  return {
    pid: child.pid as number,
    kill,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    async waitForOutput() {
      const [code, signal] = await exit
      const output = readFileSync(logFile, 'utf8')
      if (code === 0) return output
      throw new Error(`${command} ${args.join(' ')} exited with ${code ?? signal}:\n${output.slice(-2000)}`)
    },
  }
}

async function isPortOpen(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1')
  try {
    await once(socket, 'connect')
    return true
  } catch {
    return false
  } finally {
    socket.destroy()
  }
}

export async function waitUntilListening(subprocess: Subprocess, port: number): Promise<Subprocess> {
  const deadline = performance.now() + START_TIMEOUT_MS
  while (!(await isPortOpen(port))) {
    if (!subprocess.isRunning())
      throw new Error(
        `The process exited before listening on port ${port}:\n${await subprocess.waitForOutput()}`,
      )
    if (performance.now() > deadline)
      throw new Error(`Nothing listens on port ${port} after ${START_TIMEOUT_MS} ms.`)
    await sleep(5)
  }
  return subprocess
}
