import type { Command } from 'commander'
import type { OperationQuery } from '../sdk/api/transport.ts'
import type { Attempt, Delivery } from '../sdk/api/types.ts'
import { createEnumParser } from '../settings/parsers.ts'
import {
  type ApiFlags,
  addListCommand,
  addRangeFlags,
  createClient,
  createCommandGroup,
  setApiAction,
} from './api-command.ts'
import { createFlagParser } from './flag-parsers.ts'
import {
  type Columns,
  formatTable,
  type ListFlags,
  printLine,
  printList,
  printRecord,
  truncateText,
} from './output.ts'

const COLUMNS: Columns<Delivery> = {
  ID: ({ id }) => id,
  CREATED: ({ created_at }) => created_at,
  TENANT: ({ tenant }) => tenant,
  TYPE: ({ event_type }) => event_type,
  STATUS: ({ status }) => status,
  ATTEMPTS: ({ attempt_count }) => attempt_count,
  LAST: ({ last_attempt }) => last_attempt?.status_code ?? last_attempt?.error,
}

const ATTEMPT_COLUMNS: Columns<Attempt> = {
  ATTEMPT: ({ number }) => number,
  STARTED: ({ started_at }) => started_at,
  MS: ({ duration_ms }) => duration_ms,
  STATUS: ({ status_code }) => status_code,
  ERROR: ({ error_detail }) => error_detail,
  RESPONSE: ({ response_body }) => truncateText(response_body, 200),
}

export const command: Command = createCommandGroup(
  'deliveries',
  'List, inspect and retry deliveries.',
  'lacre deliveries list --status failed --since 2h',
  'lacre deliveries get dlv_...',
  'lacre deliveries retry dlv_...',
)

type Filters = OperationQuery<'listDeliveries'> & { endpoint?: string; event?: string }

setApiAction(
  addRangeFlags(addListCommand(command, 'List deliveries, newest first.'))
    .option('--tenant <id>', 'filter by tenant')
    .option('--endpoint <id>', 'filter by endpoint')
    .option('--event <id>', 'filter by event')
    .option('--type <type>', 'filter by event type')
    .option(
      '--status <status>',
      'pending, succeeded or failed',
      createFlagParser(createEnumParser('pending', 'succeeded', 'failed')),
    ),
  ({ tenant, endpoint, event, type, status, since, until, ...flags }: ApiFlags & ListFlags & Filters) => {
    const filters = { tenant, endpoint_id: endpoint, event_id: event, type, status, since, until }
    return printList((page) => createClient(flags).deliveries.list({ ...filters, ...page }), COLUMNS, flags)
  },
)

setApiAction(
  command.command('get <id>').description('Show a delivery, with its body and its attempts.'),
  async (id: string, flags: ApiFlags) => {
    const delivery = await createClient(flags).deliveries.get(id)
    const { attempts, last_attempt, ...fields } = delivery
    await printRecord(flags.json ? delivery : fields, flags)
    if (!flags.json && attempts.length > 0) await printLine(`\n${formatTable(attempts, ATTEMPT_COLUMNS)}`)
  },
)

setApiAction(
  command.command('retry <id>').description('Send a pending or failed delivery now.'),
  async (id: string, flags: ApiFlags) => printRecord(await createClient(flags).deliveries.retry(id), flags),
)
