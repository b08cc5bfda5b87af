import { resolve } from 'node:path'
import progressBars from 'cli-progress'
import { Command } from 'commander'
import { getErrorMessage } from '../lib/errors.ts'
import { openStore } from '../server/open-store.ts'
import { readSettings } from '../settings/read.ts'
import type { SourceTable } from '../store/copy/source.ts'
import {
  assertDataExists,
  getDatabasePath,
  getKeyPath,
  prepareDataDirectory,
} from '../store/sqlite/data-directory.ts'
import { addSettingFlags, collectSettings, DATA_SETTINGS } from './setting-flags.ts'

function quoteForShell(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`
}

function formatReport(tables: SourceTable[], dataDir: string, isKeyFromEnvironment: boolean): string {
  const nameWidth = Math.max(...tables.map(({ name }) => name.length)) + 2
  const rowCountLines = tables
    .filter(({ rowCount }) => rowCount > 0)
    .map(({ name, rowCount }) => `  ${name.padEnd(nameWidth)}${rowCount}`)
  const keyInstructions = isKeyFromEnvironment
    ? 'Start every node with the LACRE_ENCRYPTION_KEY that this command used.'
    : `Every node needs this data's encryption key:

  export LACRE_ENCRYPTION_KEY="$(cat ${quoteForShell(getKeyPath(dataDir))})"`
  return `Copied and verified these rows:

${rowCountLines.join('\n')}

${keyInstructions}

Then run lacre serve with the same --database-url. Do not serve ${resolve(dataDir)} again: both servers would send the pending deliveries.`
}

function throwCopyError(cause: unknown): never {
  throw new Error(`Cannot copy: ${getErrorMessage(cause)}`)
}

async function runCopy(flags: object): Promise<void> {
  const { databaseUrl, ...input } = collectSettings(flags, DATA_SETTINGS)
  if (databaseUrl === undefined)
    throw new Error('Specify the target PostgreSQL database with --database-url.')
  const sourceSettings = readSettings(input)
  const databasePath = getDatabasePath(sourceSettings.dataDir)
  assertDataExists(sourceSettings.dataDir)
  const encryptionKey = prepareDataDirectory(sourceSettings.dataDir, sourceSettings.encryptionKey)
  const url = readSettings({ databaseUrl, encryptionKey }).databaseUrl as string

  const { copyToPostgres, lockSourceDatabase } = await import('../store/copy/to-postgres.ts')
  // Verifies the encryption key and the schema version. A copy never changes its source.
  const { store, cipher } = await openStore(sourceSettings, {
    holdsServerLock: false,
    canUpgrade: false,
  }).catch(throwCopyError)
  await store.close()
  const lock = lockSourceDatabase(databasePath)
  const progressBar = new progressBars.SingleBar({
    format: '[{bar}] {percentage}% | {value}/{total} rows | {eta_formatted} left | {step}',
    barsize: 20,
    // The estimate is not finite until the first rows are copied.
    formatTime: (seconds, ...formatArgs) =>
      Number.isFinite(seconds) ? progressBars.Format.TimeFormat(seconds, ...formatArgs) : '?',
    noTTYOutput: true,
    notTTYSchedule: 5000,
    // Without `linewrap`, an interrupted copy would leave line wrapping disabled in the terminal.
    linewrap: true,
  })
  let tables: SourceTable[]
  try {
    tables = await copyToPostgres(
      { databasePath: databasePath, url, keyCheckValue: cipher.keyCheckValue },
      {
        start: (total) => progressBar.start(total, 0, { step: 'starting' }),
        advance: (rowCount, step) => progressBar.increment(rowCount, { step }),
      },
    )
  } catch (error) {
    throwCopyError(error)
  } finally {
    progressBar.stop()
    lock.close()
  }
  console.log(formatReport(tables, sourceSettings.dataDir, sourceSettings.encryptionKey !== null))
}

export const command: Command = addSettingFlags(new Command('copy'), DATA_SETTINGS)
  .description('Copy a SQLite data directory into an empty PostgreSQL database, and verify the copy.')
  .addHelpText(
    'after',
    '\nStop the server first. Example:\n  $ lacre copy --data-dir ./lacre-data --database-url postgres://lacre@db/lacre',
  )
  .action(runCopy)
