import { chownSync, existsSync, renameSync, rmSync, statSync } from 'node:fs'
import { CredentialCipher } from '../../lib/cipher.ts'
import { openDatabaseFile } from './connection.ts'
import {
  getDatabasePath,
  getKeyPath,
  getNextKeyPath,
  readKeyFile,
  syncToDisk,
  writeKeyFile,
} from './data-directory.ts'

// The new key file is written before the database is re-encrypted, and replaces the old file only afterwards.
// So if the change is interrupted at any point, one of the two files decrypts the data.

/** Whether a key file contains the key that a database is encrypted with. */
export function isKeyFileOfDatabase(keyPath: string, database: string): boolean {
  const key = existsSync(keyPath) ? readKeyFile(keyPath) : null
  if (key === null) return false
  const sqlite = openDatabaseFile(database, { fileMustExist: true })
  try {
    return (
      sqlite.prepare(`SELECT value FROM meta WHERE name = 'key_check'`).pluck().get() ===
      new CredentialCipher(key).keyCheckValue
    )
  } finally {
    sqlite.close()
  }
}

export function beginKeyChange(directory: string, key: string): void {
  const keyPath = getNextKeyPath(directory)
  rmSync(keyPath, { force: true })
  writeKeyFile(keyPath, key)
  // The server must still be able to read it.
  const { uid, gid } = statSync(getDatabasePath(directory))
  if (process.getuid?.() === 0) chownSync(keyPath, uid, gid)
  syncToDisk(directory)
}

/** Does nothing unless the database is encrypted with the new key. */
export function finishKeyChange(directory: string): void {
  if (!isKeyFileOfDatabase(getNextKeyPath(directory), getDatabasePath(directory))) return
  renameSync(getNextKeyPath(directory), getKeyPath(directory))
  syncToDisk(directory)
}
