import { existsSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import Sqlite, { type Database, type Options } from 'better-sqlite3'
import { getErrorCode, getErrorMessage, StartError } from '../../lib/errors.ts'

/** The first call loads the native addon, which works only on the Node.js major version that it was built for. */
export function openDatabaseFile(filePath: string, options: Options): Database {
  try {
    return new Sqlite(filePath, options)
  } catch (error) {
    const message = getErrorMessage(error)
    if (
      getErrorCode(error) !== 'ERR_DLOPEN_FAILED' &&
      !message.startsWith('Could not locate the bindings file')
    )
      throw error
    const manifestPath = createRequire(import.meta.url).resolve('better-sqlite3/package.json')
    const installDirectory = join(manifestPath, '../../..')
    const cause = message.replace(/ Tried:.*| Please try re-compiling.*/s, '').replace(/\s+/g, ' ')
    throw new StartError(
      `better-sqlite3 is not built for Node.js ${process.version} on this platform. Run "npm rebuild better-sqlite3" in ${installDirectory}, or install Lacre again. Cause: ${cause}`,
    )
  }
}

export function openConnection(databasePath: string, access: 'read' | 'write'): Database {
  const sqlite = openDatabaseFile(databasePath, { timeout: 5000 })
  sqlite.pragma(`query_only = ${access === 'read'}`)
  sqlite.pragma(`cache_size = ${access === 'read' ? -4000 : -8000}`)
  // The built-in `lower` handles only ASCII, so a search for "ação" would miss "AÇÃO".
  sqlite.function('lower', { deterministic: true }, (text) =>
    text === null ? null : String(text).toLowerCase(),
  )
  if (access === 'write') {
    sqlite.pragma('temp_store = MEMORY')
    // If WAL is not supported, as on some network file systems, the pragma returns the previous mode.
    if (sqlite.pragma('journal_mode = WAL', { simple: true }) !== 'wal') {
      sqlite.close()
      throw new StartError(`SQLite cannot keep a write-ahead log beside ${databasePath}. Use a local disk.`)
    }
    // Makes every commit durable. macOS also needs `fullfsync` for that.
    sqlite.pragma('synchronous = FULL')
    sqlite.pragma('fullfsync = ON')
    // Each checkpoint copies a frequently changed page once, so fewer checkpoints write less.
    sqlite.pragma('wal_autocheckpoint = 4000')
    sqlite.pragma(`journal_size_limit = ${64 * 1024 * 1024}`)
  }
  return sqlite
}

/** The lock is an open transaction on a separate file, which the system releases when the process exits. */
export function acquireServerLock(
  databasePath: string,
  advice = 'Stop it, or give this one its own --data-dir.',
): Database {
  const lockFile = `${databasePath}.lock`
  // Any user who can read the file can lock it, which would prevent the server from starting.
  if (!existsSync(lockFile)) writeFileSync(lockFile, '', { mode: 0o600 })
  const lock = openDatabaseFile(lockFile, { timeout: 0 })
  try {
    lock.pragma('journal_mode = MEMORY')
    return lock.exec('BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if (getErrorCode(error) !== 'SQLITE_BUSY') throw error
    throw new StartError(`Another Lacre is already serving ${databasePath}. ${advice}`)
  }
}
