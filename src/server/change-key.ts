import { randomBytes } from 'node:crypto'
import { IdGenerator } from '../domain/ids.ts'
import { systemClock as clock } from '../lib/clock.ts'
import { StartError } from '../lib/errors.ts'
import { createAuditEntry } from '../service/audit.ts'
import { createBuiltInAdmin } from '../service/authenticator.ts'
import { assertDataExists } from '../store/sqlite/data-directory.ts'
import { beginKeyChange, finishKeyChange } from '../store/sqlite/key-change.ts'
import { openStore, type StoreSettings } from './open-store.ts'

/** Detects a repeated run, after an earlier one that succeeded but was interrupted before it reported so. */
async function isEncryptedWith(settings: StoreSettings, encryptionKey: string): Promise<boolean> {
  const opened = await openStore(
    { ...settings, encryptionKey },
    { holdsServerLock: false, canUpgrade: false },
  ).catch(() => null)
  await opened?.store.close()
  return opened !== null
}

/** Encrypts the stored secrets with a new key. Returns the endpoint count, or null if they already use that key. */
export async function changeEncryptionKey(
  settings: StoreSettings,
  configuredKey: string | null,
): Promise<number | null> {
  const { dataDir, databaseUrl, encryptionKey } = settings
  const hasKeyFile = encryptionKey === null
  if (databaseUrl === null) assertDataExists(dataDir)
  if (configuredKey === null && !hasKeyFile)
    throw new StartError(
      'Set LACRE_NEW_ENCRYPTION_KEY to the new key (openssl rand -hex 32), and store it safely first.',
    )

  const newKey = configuredKey ?? randomBytes(32).toString('hex')
  // Takes the server lock, so that on SQLite no server is running or can start.
  const opened = await openStore(settings, { holdsServerLock: true, canUpgrade: false }).catch(
    async (error) => {
      if (hasKeyFile || !(await isEncryptedWith(settings, newKey))) throw error
    },
  )
  if (!opened) return null
  const { store, key } = opened
  try {
    const call = { service: { ids: new IdGenerator(), clock }, caller: createBuiltInAdmin('command line') }
    const entry = createAuditEntry(call, 'encryption_key.changed', { id: 'encryption_key', tenant: null })
    if (hasKeyFile) beginKeyChange(dataDir, newKey)
    const endpointCount = await store.reencryptCredentials(key, newKey, entry)
    if (hasKeyFile) finishKeyChange(dataDir)
    return endpointCount
  } finally {
    await store.close()
  }
}
