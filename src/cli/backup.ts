import { resolve } from 'node:path'
import { Command } from 'commander'
import { StartError } from '../lib/errors.ts'
import { readSettings } from '../settings/read.ts'
import { addSettingFlags, collectSettings, DATA_SETTINGS } from './setting-flags.ts'

async function runBackup(directory: string, flags: object): Promise<void> {
  const input = collectSettings(flags, DATA_SETTINGS)
  if (input.databaseUrl !== undefined) {
    throw new StartError(
      'Back up PostgreSQL with its own tool, and store LACRE_ENCRYPTION_KEY separately: pg_dump --format=custom --schema=lacre --file=lacre.dump "$LACRE_DATABASE_URL"',
    )
  }
  const { backUpDataDirectory } = await import('../store/sqlite/backup.ts')
  const { hasKey } = backUpDataDirectory(readSettings(input).dataDir, directory)
  console.log(
    hasKey
      ? `Backed up to ${resolve(directory)}. It contains the encryption key, so keep it private.`
      : `Backed up to ${resolve(directory)}. It contains no encryption key: serve it with the same LACRE_ENCRYPTION_KEY.`,
  )
}

export const command: Command = addSettingFlags(new Command('backup'), DATA_SETTINGS)
  .description('Copy the data to a new data directory. The server may keep running.')
  .argument('<directory>', 'a new or empty directory')
  .addHelpText('after', '\nExample:\n  $ lacre backup /var/backups/lacre/monday --data-dir /var/lib/lacre')
  .action(runBackup)
