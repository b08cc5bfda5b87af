import type { Command } from 'commander'
import type { Endpoint, RecoverRequest } from '../sdk/api/types.ts'
import { createEnumParser } from '../settings/parsers.ts'
import {
  type ApiFlags,
  addDeleteCommand,
  addListCommand,
  addRangeFlags,
  createClient,
  createCommandGroup,
  EXIT_CODES,
  setApiAction,
} from './api-command.ts'
import {
  addEndpointFlags,
  buildEndpointUpdate,
  type ClearableSetting,
  createClearOption,
  type EndpointFlags,
  readEndpointSettings,
  readSecret,
} from './endpoint-flags.ts'
import { createFlagParser, parseSeconds } from './flag-parsers.ts'
import { watchJob } from './jobs.ts'
import { type Columns, type ListFlags, printList, printMessage, printRecord, truncateText } from './output.ts'

const SECRET_NOTICE = 'The secret is shown only once.'

const COLUMNS: Columns<Endpoint> = {
  ID: ({ id }) => id,
  TENANT: ({ tenant }) => tenant,
  STATUS: ({ status, failing_since }) => (status === 'enabled' && failing_since ? 'failing' : status),
  URL: ({ url }) => url ?? '(pull)',
  EVENTS: ({ event_types }) => truncateText(event_types?.join(','), 60) ?? 'all',
}

export const command: Command = createCommandGroup(
  'endpoints',
  'Register, change, test and recover endpoints.',
  "lacre endpoints create https://example.com/webhooks --tenant acme --event-types 'deal.*'",
  'lacre endpoints update whe_... --rate-limit 50 --clear filter',
  'lacre endpoints list --health failing --json',
  'lacre endpoints recover whe_... --since 2d',
)

setApiAction(
  addListCommand(command, 'List endpoints, newest first.')
    .option('--tenant <id>', 'filter by tenant')
    .option(
      '--health <state>',
      'filter by health: failing or disabled',
      createFlagParser(createEnumParser('failing', 'disabled')),
    ),
  ({
    tenant,
    health,
    ...flags
  }: ApiFlags & ListFlags & { tenant?: string; health?: 'failing' | 'disabled' }) =>
    printList((page) => createClient(flags).endpoints.list({ tenant, health, ...page }), COLUMNS, flags),
)

setApiAction(
  command.command('get <id>').description('Show an endpoint.'),
  async (id: string, flags: ApiFlags) => printRecord(await createClient(flags).endpoints.get(id), flags),
)

type CreateFlags = ApiFlags & EndpointFlags & { tenant?: string; pull?: boolean; secretFile?: string }

setApiAction(
  addEndpointFlags(
    command
      .command('create [url]')
      .description('Register an endpoint, and show its secret.')
      .option('--tenant <id>', 'the tenant that owns the endpoint')
      .option('--pull', 'create a pull endpoint, which has no URL')
      .option('--secret-file <file>', 'a file with an existing secret to use'),
  ),
  async (url: string | undefined, { tenant, pull, secretFile, ...flags }: CreateFlags) => {
    if (url === undefined && !pull) throw new TypeError("Specify the endpoint's URL, or --pull.")
    const secret = secretFile === undefined ? undefined : readSecret(secretFile)
    const settings = { ...readEndpointSettings(flags), url, tenant, secret }
    await printRecord(
      await createClient(flags).endpoints.create({ ...settings, kind: pull ? 'pull' : 'push' }),
      flags,
    )
    if (!flags.json) printMessage(SECRET_NOTICE)
  },
)

setApiAction(
  addEndpointFlags(
    command
      .command('update <id>')
      .description('Change the specified settings. Headers, OAuth2 and TLS are each replaced entirely.')
      .option('--url <url>', 'the URL to deliver to'),
  ).addOption(createClearOption()),
  async (id: string, flags: ApiFlags & EndpointFlags & { url?: string; clear?: ClearableSetting[] }) =>
    printRecord(await createClient(flags).endpoints.update(id, buildEndpointUpdate(flags)), flags),
)

for (const [name, status, description] of [
  ['enable', 'enabled', 'Enable an endpoint. Use replay to send the events that it missed.'],
  ['disable', 'disabled', 'Disable an endpoint. Its pending deliveries fail.'],
] as const) {
  setApiAction(
    command.command(`${name} <id>`).description(description),
    async (id: string, flags: ApiFlags) =>
      printRecord(await createClient(flags).endpoints.update(id, { status }), flags),
  )
}

addDeleteCommand(command, 'delete <id>', 'Delete an endpoint, and stop its retries.', (client, id) =>
  client.endpoints.delete(id),
)

setApiAction(
  command
    .command('rotate <id>')
    .description('Replace the secret.')
    .option(
      '--overlap <duration>',
      "how long the previous secret keeps signing (default: the server's)",
      parseSeconds,
    ),
  async (id: string, flags: ApiFlags & { overlap?: number }) => {
    await printRecord(
      await createClient(flags).endpoints.rotateSecret(id, { overlap_seconds: flags.overlap }),
      flags,
    )
    if (!flags.json) printMessage(SECRET_NOTICE)
  },
)

setApiAction(
  command.command('test <id>').description('Send a test request. Exits with 1 if it fails.'),
  async (id: string, flags: ApiFlags) => {
    const result = await createClient(flags).endpoints.test(id)
    await printRecord(result, flags)
    if (!result.ok) process.exitCode = EXIT_CODES.failed
  },
)

function addJobCommand(name: 'recover' | 'replay', description: string): Command {
  return setApiAction(
    addRangeFlags(command.command(`${name} <id>`).description(description), { required: true }).option(
      '--no-wait',
      'start the job and exit without waiting',
    ),
    async (id: string, flags: ApiFlags & RecoverRequest & { wait: boolean; onlyMissing?: boolean }) => {
      const client = createClient(flags)
      const request = { since: flags.since, until: flags.until, only_missing: flags.onlyMissing }
      const job = await client.endpoints[name](id, request)
      await (flags.wait ? watchJob(client, job, flags) : printRecord(job, flags))
    },
  )
}

addJobCommand('recover', 'Retry every failed delivery in a range.')
addJobCommand('replay', "Send the tenant's matching events in a range again.").option(
  '--only-missing',
  'skip events that have a succeeded or pending delivery to this endpoint',
)
