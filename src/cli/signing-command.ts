/** The arguments and flags that `lacre verify` and `lacre sign` share. */
import { buffer } from 'node:stream/consumers'
import { Command, InvalidArgumentError, Option } from 'commander'
import { appendValue, readFile, readLines } from './input.ts'

export const SECRET_VARIABLE = 'LACRE_WEBHOOK_SECRET'

export interface SigningFlags {
  secret?: string[]
  secretFile?: string
  brand?: string
  now?: number
  json?: boolean
}

export function parseWholeSeconds(value: string): number {
  if (!/^\d{1,11}$/.test(value))
    throw new InvalidArgumentError('Specify whole seconds, not milliseconds or a date.')
  return Number(value)
}

/**
 * Creates a command that reads a body and secrets. `action` reports a usage error by throwing a TypeError.
 */
export function createSigningCommand<Flags extends SigningFlags>(
  name: string,
  action: (readBody: () => Promise<Uint8Array>, secrets: string[], flags: Flags) => Promise<void>,
): Command {
  const command = new Command(name)
  return command
    .argument('[body-file]', 'the body, byte for byte; standard input if absent or "-"')
    .addOption(
      new Option('--secret <secret>', `the endpoint's secret; may repeat (default: $${SECRET_VARIABLE})`)
        .argParser(appendValue)
        .conflicts('secretFile'),
    )
    .option('--secret-file <file>', 'a file with one secret per line')
    .option('--now <seconds>', "the time, in Unix seconds (default: this machine's clock)", parseWholeSeconds)
    .option('--json', 'print JSON')
    .action(async (filePath: string | undefined, flags: Flags) => {
      try {
        await action(() => readBody(filePath), readSecrets(flags), flags)
      } catch (error) {
        if (!(error instanceof TypeError)) throw error
        command.error(`error: ${error.message}`)
      }
    })
}

async function readBody(filePath: string | undefined): Promise<Uint8Array> {
  if (filePath !== undefined && filePath !== '-') return readFile(filePath)
  if (!filePath && process.stdin.isTTY)
    throw new TypeError('Specify the body file, or pipe the body to standard input.')
  return buffer(process.stdin)
}

function readSecrets({ secret, secretFile }: SigningFlags): string[] {
  if (secret) return secret
  if (secretFile !== undefined) {
    const lines = readLines(secretFile)
    if (lines.length === 0) throw new TypeError(`${secretFile} contains no secret.`)
    return lines
  }
  const environmentSecret = process.env[SECRET_VARIABLE]
  if (!environmentSecret)
    throw new TypeError(`Specify the secret in ${SECRET_VARIABLE}, --secret-file or --secret.`)
  return [environmentSecret]
}
