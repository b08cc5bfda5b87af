import type { Command } from 'commander'
import { SIGNING_SCHEMES, type SignOptions, signRequest } from '../sdk/sign-request.ts'
import { DEFAULT_BRAND } from '../signing/timestamped.ts'
import { splitLowerCaseList } from './input.ts'
import { createSigningCommand, type SigningFlags } from './signing-command.ts'

const EXAMPLES = `
Examples:
  $ lacre sign event.json --secret-file secret.txt > headers.txt
  $ curl -H @headers.txt --data-binary @event.json http://localhost:3000/webhooks
  $ lacre sign event.json --schemes timestamped,standard --brand Routa --json

Exit codes: 0 signed, 2 usage error.`

export const command: Command = createSigningCommand<SigningFlags & SignOptions>(
  'sign',
  async (readBody, secrets, flags) => {
    const headers = await signRequest(await readBody(), secrets, flags)
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`)
    console.log(flags.json ? JSON.stringify(headers) : lines.join('\n'))
  },
)
  .description('Print the headers that sign a body, to test a receiver.')
  .option('--brand <brand>', 'the brand in <Brand>-Signature', DEFAULT_BRAND)
  .option('--id <id>', "the event's id (default: the body's own)")
  .option(
    '--schemes <list>',
    `any of ${SIGNING_SCHEMES.join(', ')} (default: timestamped)`,
    splitLowerCaseList,
  )
  .addHelpText('after', EXAMPLES)
