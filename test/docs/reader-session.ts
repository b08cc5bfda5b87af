import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { marked, type Tokens } from 'marked'
import { onTestFinished } from 'vitest'
import { findFreePort } from '../support/free-port.ts'

/** A temporary directory that acts as a built clone. Its `npm start` skips the installation and the build. */
function createClone(): string {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-docs-'))
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  copyFileSync('package.json', join(directory, 'package.json'))
  symlinkSync(resolve('dist'), join(directory, 'dist'))
  mkdirSync(join(directory, 'scripts'))
  writeFileSync(join(directory, 'scripts/ensure-built.mjs'), '')
  return directory
}

/** Runs `script` in its own process group, as a terminal does. The group is killed when the test ends. */
function startTerminal(script: string, cwd: string, env: NodeJS.ProcessEnv) {
  const child = spawn('bash', ['-e', '-c', script], { cwd, env, detached: true, stdio: 'pipe' })
  let output = ''
  let isClosed = false
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text
    })
  }
  // `close` waits for the output streams, so it also waits for background processes.
  const closed = once(child, 'close').then(() => {
    isClosed = true
  })
  async function sendSignal(signal: NodeJS.Signals) {
    if (!isClosed) process.kill(-child.pid, signal)
    await closed
  }
  onTestFinished(() => sendSignal('SIGKILL'))
  return { getOutput: () => output, waitForExit: () => closed, pressCtrlC: () => sendSignal('SIGINT') }
}

/** Prepares to follow the page at `path`. Its ports, 7420 and 3000, are replaced with free ones. */
export async function startReaderSession(path: string) {
  const serverPort = String(await findFreePort())
  let receiverPort = serverPort
  while (receiverPort === serverPort) receiverPort = String(await findFreePort())
  const markdown = readFileSync(path, 'utf8').replace(/\b(7420|3000)\b/g, (port) =>
    port === '7420' ? serverPort : receiverPort,
  )
  const codeBlocks = marked.lexer(markdown).filter((token): token is Tokens.Code => token.type === 'code')
  const directory = createClone()
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(LACRE_|npm_)/.test(name))),
    LACRE_PORT: serverPort,
    LACRE_URL: `http://127.0.0.1:${serverPort}`,
    npm_config_update_notifier: 'false',
    FORCE_COLOR: '0',
  }
  return {
    markdown,
    directory,
    getCodeBlocks: (language: string) =>
      codeBlocks.filter(({ lang }) => lang === language).map(({ text }) => text),
    startTerminal: (script: string) => startTerminal(script, directory, env),
    async runScript(script: string) {
      const terminal = startTerminal(script, directory, env)
      await terminal.waitForExit()
      return terminal.getOutput()
    },
  }
}

/** Converts a page's sample output to a pattern, in which `...` matches any text within a line. */
export function toOutputPattern(sample: string): RegExp {
  const literals = sample.split('...')
  return new RegExp(literals.map((literal) => literal.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('.+'))
}
