import { Command } from 'commander'
import { openStore } from '../server/open-store.ts'
import { readSettings } from '../settings/read.ts'
import { addSettingFlags, collectSettings, DATA_SETTINGS } from './setting-flags.ts'

async function runMigrate(flags: object): Promise<void> {
  const { store } = await openStore(readSettings(collectSettings(flags, DATA_SETTINGS)), {
    holdsServerLock: false,
  })
  await store.close()
  const { fromVersion, toVersion } = store.schema
  console.log(
    fromVersion === toVersion
      ? `The schema is up to date, at version ${toVersion}.`
      : `Migrated the schema from version ${fromVersion} to ${toVersion}.`,
  )
}

export const command: Command = addSettingFlags(new Command('migrate'), DATA_SETTINGS)
  .description('Apply pending schema migrations, as serve does at startup.')
  .addHelpText(
    'after',
    '\nExample:\n  $ LACRE_ENCRYPTION_KEY=... lacre migrate --database-url postgres://lacre@db/lacre',
  )
  .action(runMigrate)
