// Shared code of the commands that call a server.
import { Command, Option } from 'commander'
import { ApiClient } from '../sdk/api/client.ts'
import { isApiError } from '../sdk/api/errors.ts'
import type { ClientOptions } from '../sdk/api/transport.ts'
import { escapeControlCharacters } from './escape.ts'
import { parseCount, parseTimeArgument } from './flag-parsers.ts'
import { formatJson, type OutputFlags, printLine, printMessage } from './output.ts'

const DEFAULT_SERVER_URL = 'http://127.0.0.1:7420'
export const EXIT_CODES = { failed: 1, noResponse: 3, interrupted: 130 }

export interface ApiFlags extends OutputFlags {
  server?: string
}

export function resolveClientOptions({ server }: ApiFlags): ClientOptions & { baseUrl: string } {
  const baseUrl = (server ?? (process.env.LACRE_URL || DEFAULT_SERVER_URL)).trim()
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined
  if (!url?.protocol.startsWith('http') || url.href !== url.origin + url.pathname)
    throw new TypeError(
      `--server (LACRE_URL) must be a URL such as ${DEFAULT_SERVER_URL}, with no credentials.`,
    )
  const apiKey = process.env.LACRE_API_KEY
  if (!apiKey) throw new TypeError('Set LACRE_API_KEY. To replace a lost key, see: lacre keys create --help')
  return { baseUrl, apiKey, maxRetries: 2 }
}

export function createClient(flags: ApiFlags): ApiClient {
  return new ApiClient(resolveClientOptions(flags))
}

/** Sets the action of `command`, adds --server and --json, and maps errors to a message and an exit code. */
export function setApiAction<Args extends unknown[]>(
  command: Command,
  action: (...args: Args) => Promise<unknown>,
): Command {
  return command
    .option('--server <url>', `the server's URL (default: $LACRE_URL, or ${DEFAULT_SERVER_URL})`)
    .option('--json', 'print JSON')
    .action(async (...args) => {
      // EPIPE means that the reader, such as `head`, needs no more output.
      process.stdout.on('error', (error: NodeJS.ErrnoException) => {
        if (error.code !== 'EPIPE') throw error
        process.exit()
      })
      // A closed standard error must not stop the command or change its exit code.
      process.stderr.on('error', () => {})
      try {
        await action(...(args as Args))
      } catch (error) {
        if (error instanceof TypeError) command.error(`error: ${error.message}`)
        if (!isApiError(error)) throw error
        printMessage(`error: ${error.message} (${error.code})`)
        process.exitCode = error.transient ? EXIT_CODES.noResponse : EXIT_CODES.failed
      }
    })
}

export function formatExamples(...exampleLines: string[]): string {
  return `
Examples:
${exampleLines.map((line) => `  $ ${line}`).join('\n')}

The key is read from LACRE_API_KEY.
Exit codes: 0 success, 1 rejected or failed, 2 usage error, 3 no response from the server, 130 interrupted.`
}

/** Creates a command that has only subcommands. */
export function createCommandGroup(name: string, description: string, ...exampleLines: string[]): Command {
  return new Command(name).description(description).addHelpText('afterAll', formatExamples(...exampleLines))
}

export function addListCommand(parent: Command, description: string): Command {
  return parent
    .command('list')
    .description(description)
    .option('--limit <count>', 'the maximum number of items to show', parseCount, 50)
    .addOption(new Option('--all', 'show all items').conflicts('limit'))
}

/** `usage` declares one argument, which is passed to `deleteResource`. */
export function addDeleteCommand(
  parent: Command,
  usage: string,
  description: string,
  deleteResource: (client: ApiClient, id: string) => Promise<unknown>,
): Command {
  return setApiAction(parent.command(usage).description(description), async (id: string, flags: ApiFlags) => {
    await deleteResource(createClient(flags), id)
    await printLine(
      flags.json ? formatJson({ id, deleted: true }) : `Deleted ${escapeControlCharacters(id)}.`,
    )
  })
}

export function addRangeFlags(command: Command, { required = false } = {}): Command {
  const sinceOption = new Option('--since <time>', 'accepted at or after this time, or this long ago: 2h')
  return command
    .addOption(sinceOption.argParser(parseTimeArgument).makeOptionMandatory(required))
    .option('--until <time>', 'accepted before this time, or this long ago', parseTimeArgument)
}

/** Returns a signal that aborts on SIGINT, SIGTERM or SIGHUP. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort())
  return controller.signal
}
