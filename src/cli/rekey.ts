import { Command } from 'commander'
import { ENCRYPTION_KEY_PATTERN } from '../lib/cipher.ts'
import { StartError } from '../lib/errors.ts'
import { readSettings } from '../settings/read.ts'
import { addSettingFlags, collectSettings, DATA_SETTINGS } from './setting-flags.ts'

const EXAMPLES = `
With a key file, stop the server first; a new key is generated. With LACRE_ENCRYPTION_KEY, set the new key in
LACRE_NEW_ENCRYPTION_KEY. If the command is interrupted, no data is lost: run it again.

Examples:
  $ lacre rekey --data-dir /var/lib/lacre
  $ LACRE_ENCRYPTION_KEY=... LACRE_NEW_ENCRYPTION_KEY=... lacre rekey --database-url postgres://lacre@db/lacre`

async function runRekey(flags: object): Promise<void> {
  const settings = readSettings(collectSettings(flags, DATA_SETTINGS))
  const newKey = process.env.LACRE_NEW_ENCRYPTION_KEY?.trim() || null
  if (newKey !== null && !ENCRYPTION_KEY_PATTERN.test(newKey))
    throw new StartError('LACRE_NEW_ENCRYPTION_KEY must be 64 hex characters (openssl rand -hex 32).')
  const { changeEncryptionKey } = await import('../server/change-key.ts')
  const endpointCount = await changeEncryptionKey(settings, newKey)
  console.log(
    endpointCount === null
      ? 'The data is already encrypted with the new key.'
      : `Encrypted the secrets of ${endpointCount} ${endpointCount === 1 ? 'endpoint' : 'endpoints'} with the new key.`,
  )
  console.log(
    settings.encryptionKey === null
      ? 'The new key is in the data directory, as encryption.key.'
      : 'Now start every node with the new key in LACRE_ENCRYPTION_KEY.',
  )
}

export const command: Command = addSettingFlags(new Command('rekey'), DATA_SETTINGS)
  .description('Change the key that encrypts stored secrets.')
  .addHelpText('after', EXAMPLES)
  .action(runRekey)
