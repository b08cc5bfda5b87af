import { randomBytes } from 'node:crypto'
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { join, resolve } from 'node:path'
import { ENCRYPTION_KEY_PATTERN } from '../../lib/cipher.ts'
import { getErrorCode, getErrorMessage, StartError } from '../../lib/errors.ts'

export const OWNER_ONLY_MODE = 0o600

export function getDatabasePath(directory: string): string {
  return resolve(directory, 'lacre.db')
}

export function getKeyPath(directory: string): string {
  return resolve(directory, 'encryption.key')
}

/** This file exists only while the key is being changed. */
export function getNextKeyPath(directory: string): string {
  return `${getKeyPath(directory)}.next`
}

/** Null if the file does not contain a valid key. */
export function readKeyFile(keyPath: string): string | null {
  const key = readFileSync(keyPath, 'utf8').trim()
  return ENCRYPTION_KEY_PATTERN.test(key) ? key : null
}

export function writeKeyFile(keyPath: string, key: string): void {
  writeFileSync(keyPath, `${key}\n`, { mode: OWNER_ONLY_MODE, flush: true })
}

/** A new directory entry is durable only after its directory is synced. Windows cannot sync a directory. */
export function syncToDisk(path: string): void {
  if (process.platform === 'win32' && statSync(path).isDirectory()) return
  const descriptor = openSync(path, process.platform === 'win32' ? 'r+' : 'r')
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** For commands that must not create an empty data directory from a mistyped path. */
export function assertDataExists(directory: string): void {
  if (!statSync(getDatabasePath(directory), { throwIfNoEntry: false })?.size)
    throw new StartError(
      `There is no Lacre data in ${resolve(directory)}. Name its directory with --data-dir.`,
    )
}

/** Creates the directory and its files if they are missing, and returns the encryption key. */
export function prepareDataDirectory(directory: string, configuredKey: string | null): string {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
    const key = configuredKey ?? readOrCreateKey(directory)
    // SQLite gives the WAL and shared-memory files the mode of this file. An existing file is not opened,
    // because closing any descriptor of a file releases the process's POSIX locks on it.
    if (!existsSync(getDatabasePath(directory)))
      closeSync(openSync(getDatabasePath(directory), 'a', OWNER_ONLY_MODE))
    // SQLite would open a read-only file, and create read-only WAL files that remain after its mode is fixed.
    for (const path of [directory, getDatabasePath(directory)]) accessSync(path, constants.W_OK)
    return key
  } catch (error) {
    if (error instanceof StartError) throw error
    throw new StartError(`Cannot use ${resolve(directory)} as the data directory: ${getErrorMessage(error)}`)
  }
}

function readOrCreateKey(directory: string): string {
  const keyPath = getKeyPath(directory)
  if (!existsSync(keyPath)) {
    if (statSync(getDatabasePath(directory), { throwIfNoEntry: false })?.size) {
      throw new StartError(
        `The encryption key ${keyPath} is missing. Restore it, or set LACRE_ENCRYPTION_KEY.`,
      )
    }
    createKeyFile(directory)
  }
  const key = readKeyFile(keyPath)
  if (key === null) throw new StartError(`The encryption key in ${keyPath} is not 64 hex characters.`)
  return key
}

/** Writes a temporary file and links it, so that neither a crash nor a concurrent start can leave a partial key. */
function createKeyFile(directory: string): void {
  const temporaryPath = join(directory, `encryption.key.${process.pid}`)
  writeKeyFile(temporaryPath, randomBytes(32).toString('hex'))
  try {
    linkSync(temporaryPath, getKeyPath(directory))
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error
  } finally {
    rmSync(temporaryPath)
  }
  syncToDisk(directory)
}
