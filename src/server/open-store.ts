import { existsSync } from 'node:fs'
import { CredentialCipher } from '../lib/cipher.ts'
import type { Settings } from '../settings/table.ts'
import type { Store } from '../store/store.ts'

export type StoreSettings = Pick<Settings, 'dataDir' | 'databaseUrl' | 'encryptionKey'>

interface OpenOptions {
  /** On SQLite, holds the lock that excludes other servers. */
  holdsServerLock: boolean
  /** If false, an older schema is an error and is left unchanged. */
  canUpgrade?: boolean
}

/** Opens and migrates the database that the settings name. Only that engine's driver is loaded. */
export async function openStore(
  { dataDir, databaseUrl, encryptionKey }: StoreSettings,
  { holdsServerLock, canUpgrade = true }: OpenOptions,
): Promise<{ store: Store; cipher: CredentialCipher; key: string }> {
  if (databaseUrl !== null) {
    const { openPostgres } = await import('../store/postgres/open.ts')
    const key = encryptionKey as string
    const cipher = new CredentialCipher(key)
    return {
      store: await openPostgres(databaseUrl, cipher.keyCheckValue, { canUpgrade }),
      cipher,
      key,
    }
  }
  const { getDatabasePath, getNextKeyPath, prepareDataDirectory } = await import(
    '../store/sqlite/data-directory.ts'
  )
  const { openSqlite } = await import('../store/sqlite/open.ts')
  if (encryptionKey === null && existsSync(getNextKeyPath(dataDir)))
    (await import('../store/sqlite/key-change.ts')).finishKeyChange(dataDir)
  const key = prepareDataDirectory(dataDir, encryptionKey)
  const cipher = new CredentialCipher(key)
  return {
    store: await openSqlite({
      databasePath: getDatabasePath(dataDir),
      holdsServerLock,
      canUpgrade,
      keyCheckValue: cipher.keyCheckValue,
    }),
    cipher,
    key,
  }
}
