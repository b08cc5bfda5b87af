import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { getErrorMessage, StartError } from '../../lib/errors.ts'
import { openDatabaseFile } from './connection.ts'
import {
  assertDataExists,
  getDatabasePath,
  getKeyPath,
  getNextKeyPath,
  OWNER_ONLY_MODE,
  readKeyFile,
  syncToDisk,
  writeKeyFile,
} from './data-directory.ts'
import { isKeyFileOfDatabase } from './key-change.ts'

/** Copies a consistent snapshot, even while a server runs. It does not migrate, so the copy can undo an upgrade. */
function copyDatabase(sourcePath: string, targetPath: string): void {
  writeFileSync(targetPath, '', { mode: OWNER_ONLY_MODE, flag: 'wx' })
  const sqlite = openDatabaseFile(sourcePath, { fileMustExist: true })
  try {
    sqlite.prepare('VACUUM INTO ?').run(targetPath)
  } finally {
    sqlite.close()
  }
  syncToDisk(targetPath)
}

/** Creates a data directory that can be served. It includes the encryption key if `source` has a key file. */
export function backUpDataDirectory(source: string, target: string): { hasKey: boolean } {
  assertDataExists(source)
  const partialPath = `${getDatabasePath(target)}.partial`
  const createdFiles: string[] = []
  try {
    mkdirSync(target, { recursive: true, mode: 0o700 })
    if (readdirSync(target).some((name) => name !== 'lost+found'))
      throw new Error('it is not empty. Specify a new directory.')
    createdFiles.push(partialPath, `${partialPath}-journal`, getKeyPath(target))
    copyDatabase(getDatabasePath(source), partialPath)
    const key = [getKeyPath(source), getNextKeyPath(source)].find((filePath) =>
      isKeyFileOfDatabase(filePath, partialPath),
    )
    if (key) writeKeyFile(getKeyPath(target), readKeyFile(key) as string)
    // Last, so that a backup that has a database file is complete.
    renameSync(partialPath, getDatabasePath(target))
    syncToDisk(target)
    return { hasKey: key !== undefined }
  } catch (error) {
    for (const filePath of createdFiles) rmSync(filePath, { force: true })
    throw new StartError(`Cannot back up ${resolve(source)} to ${resolve(target)}: ${getErrorMessage(error)}`)
  }
}
