// Manages API keys directly in the database. Access to the database implies the admin role.
import { existsSync } from 'node:fs'
import { KeyCreate } from '../api/routes/keys.ts'
import { createValidator } from '../api/validate.ts'
import { IdGenerator } from '../domain/ids.ts'
import { systemClock } from '../lib/clock.ts'
import type { ApiClient } from '../sdk/api/client.ts'
import { List } from '../sdk/api/list.ts'
import { openStore } from '../server/open-store.ts'
import { createBuiltInAdmin } from '../service/authenticator.ts'
import { createKey, listKeys } from '../service/keys.ts'
import { readSettings, type SettingsInput } from '../settings/read.ts'
import { getDatabasePath } from '../store/sqlite/data-directory.ts'
import { collectSettings, DATA_SETTINGS } from './setting-flags.ts'

export type KeyOperations = Pick<ApiClient['apiKeys'], 'create' | 'list'>
export type DataFlags = Pick<SettingsInput, 'dataDir' | 'databaseUrl'> & { envFile?: string }

export async function runWithOfflineKeys(
  flags: DataFlags,
  callback: (keys: KeyOperations) => Promise<void>,
): Promise<void> {
  const settings = readSettings(collectSettings(flags, DATA_SETTINGS))
  const databasePath = getDatabasePath(settings.dataDir)
  // Otherwise a mistyped path would create an empty database, and a key that no server accepts.
  if (settings.databaseUrl === null && !existsSync(databasePath))
    throw new TypeError(
      `There is no ${databasePath}. Specify --data-dir or --database-url, or set LACRE_API_KEY.`,
    )
  const { store } = await openStore(settings, { holdsServerLock: false, canUpgrade: false })
  const service = { store, ids: new IdGenerator(), clock: systemClock }
  const context = { caller: createBuiltInAdmin('command line'), service }
  await callback({
    create(...[key]) {
      createValidator(KeyCreate)(key)
      return createKey(context, key)
    },
    list: (query) => new List((cursor) => listKeys(context, { ...query, cursor: cursor ?? undefined })),
  }).finally(() => store.close())
}
