import type { Command } from 'commander'
import { ROLES } from '../domain/access.ts'
import type { ApiKey, ApiKeyCreate } from '../sdk/api/types.ts'
import { createEnumParser } from '../settings/parsers.ts'
import {
  type ApiFlags,
  addDeleteCommand,
  addListCommand,
  createClient,
  createCommandGroup,
  setApiAction,
} from './api-command.ts'
import { createFlagParser } from './flag-parsers.ts'
import type { DataFlags, KeyOperations } from './offline-keys.ts'
import { type Columns, type ListFlags, printList, printMessage, printRecord } from './output.ts'
import { addSettingFlags, DATA_SETTINGS } from './setting-flags.ts'

const COLUMNS: Columns<ApiKey> = {
  ID: ({ id }) => id,
  ROLE: ({ role }) => role,
  TENANT: ({ tenant }) => tenant,
  CREATED: ({ created_at }) => created_at,
  DESCRIPTION: ({ description }) => description,
}

/** Uses the database directly if a flag selects it, or if neither a server nor an API key is configured. */
async function runWithKeys(
  flags: ApiFlags & DataFlags,
  callback: (keys: KeyOperations) => Promise<void>,
): Promise<void> {
  const hasDataFlag = (flags.dataDir ?? flags.databaseUrl ?? flags.envFile) !== undefined
  if (hasDataFlag && flags.server)
    throw new TypeError('--server cannot be combined with --data-dir, --database-url or --env-file.')
  if (!hasDataFlag && (flags.server || process.env.LACRE_URL || process.env.LACRE_API_KEY))
    return callback(createClient(flags).apiKeys)
  const { runWithOfflineKeys } = await import('./offline-keys.ts')
  return runWithOfflineKeys(flags, callback)
}

export const command: Command = createCommandGroup(
  'keys',
  'Create, list and revoke API keys.',
  'lacre keys create --role manager --tenant acme',
  'lacre keys create --role admin --data-dir ./lacre-data    # needs no key, and no server',
  'lacre keys delete key_...',
)

setApiAction(
  addSettingFlags(
    command
      .command('create')
      .description('Create a key through the server, or directly in the database, which needs no key.')
      .requiredOption('--role <role>', ROLES.join(', '), createFlagParser(createEnumParser(...ROLES)))
      .option('--tenant <id>', 'restrict the key to this tenant')
      .option('--description <text>', 'a description of the key'),
    DATA_SETTINGS,
  ),
  ({ role, tenant, description, ...flags }: ApiFlags & DataFlags & ApiKeyCreate) =>
    runWithKeys(flags, async (keys) => {
      await printRecord(await keys.create({ role, tenant, description }), flags)
      if (!flags.json) printMessage('The key is shown only once.')
    }),
)

setApiAction(
  addSettingFlags(
    addListCommand(command, 'List keys.').option('--tenant <id>', 'filter by tenant'),
    DATA_SETTINGS,
  ),
  ({ tenant, ...flags }: ApiFlags & DataFlags & ListFlags & { tenant?: string }) =>
    runWithKeys(flags, (keys) => printList((page) => keys.list({ tenant, ...page }), COLUMNS, flags)),
)

// Always goes through the server, which would otherwise keep accepting the key from its cache.
addDeleteCommand(command, 'delete <id>', 'Revoke a key.', (client, id) => client.apiKeys.delete(id))
