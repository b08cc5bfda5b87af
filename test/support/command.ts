import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import { toEnvironmentVariable } from '../../src/settings/table.ts'
import { ADMIN_KEY, createTestApi } from './api.ts'

export const CLI_PATH = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

interface SpawnOptions {
  env?: Record<string, string | undefined>
  cwd?: string
  /** The command that `node` runs under, such as `prlimit --nofile=64`. */
  wrapper?: string[]
  /** The entry file of another build. */
  cliPath?: string
}

/** Spawns the built CLI without the inherited LACRE_ variables. It is killed when the test finishes. */
export function spawnCommand(
  args: string[],
  { env, cwd, wrapper = [], cliPath = CLI_PATH }: SpawnOptions = {},
) {
  const inheritedVariables = Object.entries(process.env).filter(([name]) => !name.startsWith('LACRE_'))
  const [program, ...programArgs] = [...wrapper, process.execPath, cliPath, ...args]
  const child = spawn(program, programArgs, {
    cwd,
    env: { ...Object.fromEntries(inheritedVariables), ...env },
  })
  const output = { stdout: '', stderr: '' }
  for (const streamName of ['stdout', 'stderr'] as const) {
    child[streamName].setEncoding('utf8').on('data', (text) => {
      output[streamName] += text
      child.emit('output')
    })
  }
  const exited = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }))
  const killProcess = (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal)
    return exited
  }
  onTestFinished(async () => void (await killProcess()))

  /** Resolves to the first match of `pattern` in stdout or stderr. */
  async function waitForOutput(pattern: RegExp) {
    for (
      let hasExited = false;
      ;
      hasExited = await Promise.race([once(child, 'output').then(() => false), exited.then(() => true)])
    ) {
      const match = pattern.exec(output.stdout + output.stderr)
      if (match) return match
      if (hasExited)
        throw new Error(`The process exited without printing ${pattern}:\n${output.stdout}${output.stderr}`)
    }
  }
  return { child, output, exited, kill: killProcess, waitForOutput }
}

/** Runs the built CLI until it exits. */
export function runCommand(
  args: string[],
  { input = '', ...options }: SpawnOptions & { input?: string | Buffer } = {},
) {
  const { child, exited } = spawnCommand(args, options)
  child.stdin.on('error', () => {}).end(input)
  return exited
}

export function toEnvironment(settings: object): Record<string, string> {
  const definedSettings = Object.entries(settings).filter(([, value]) => value !== undefined)
  return Object.fromEntries(
    definedSettings.map(([name, value]) => [toEnvironmentVariable(name), String(value)]),
  )
}

/** Runs `lacre serve` in a child process. `settings` must include its storage: see `createEmptyStorage`. */
export async function startServerProcess(settings: object, { env, ...options }: SpawnOptions = {}) {
  const variables = toEnvironment({ port: 0, apiKey: ADMIN_KEY, allowNetwork: '127.0.0.1', ...settings })
  const server = spawnCommand(['serve'], { ...options, env: { ...variables, ...env } })
  const [, url] = await server.waitForOutput(/listening on (http\S+),/)
  return { ...server, ...createTestApi(url) }
}
