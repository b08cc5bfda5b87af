#!/usr/bin/env node
import { Command } from 'commander'
import { getErrorMessage } from '../lib/errors.ts'
import { VERSION } from '../lib/version.ts'
import { escapeControlCharacters } from './escape.ts'

const USAGE_EXIT_CODE = 2

/** Only the requested command is loaded, to minimize startup time. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  serve: () => import('./serve.ts'),
  migrate: () => import('./migrate.ts'),
  backup: () => import('./backup.ts'),
  rekey: () => import('./rekey.ts'),
  copy: () => import('./copy.ts'),
  send: () => import('./send.ts'),
  listen: () => import('./listen.ts'),
  endpoints: () => import('./endpoints.ts'),
  deliveries: () => import('./deliveries.ts'),
  jobs: () => import('./jobs.ts'),
  tenants: () => import('./tenants.ts'),
  'event-types': () => import('./event-types.ts'),
  types: () => import('./types.ts'),
  keys: () => import('./keys.ts'),
  verify: () => import('./verify.ts'),
  sign: () => import('./sign.ts'),
}

function configureUsageErrors(command: Command): Command {
  for (const subcommand of command.commands) configureUsageErrors(subcommand)
  return command
    .configureOutput({
      outputError: (text, write) => write(`${escapeControlCharacters(text.trim().replaceAll('\n', ' '))}\n`),
    })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_EXIT_CODE))
}

const program = new Command('lacre').description('Signed, retried and recorded webhooks.').version(VERSION)
const requestedName = process.argv[2] ?? ''
for (const [name, loadCommand] of Object.entries(COMMANDS)) {
  if (name === requestedName || !Object.hasOwn(COMMANDS, requestedName))
    program.addCommand((await loadCommand()).command)
}

try {
  await configureUsageErrors(program).parseAsync()
} catch (error) {
  console.error(`error: ${escapeControlCharacters(getErrorMessage(error))}`)
  process.exitCode = 1
}
