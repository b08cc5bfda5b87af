import { type Command, Option } from 'commander'
import type { SettingsInput } from '../settings/read.ts'
import { SETTINGS, type SettingName, toEnvironmentVariable, toFlagName } from '../settings/table.ts'
import { readEnvFile } from './env-file.ts'

/** The settings that a command needs to open the database. */
export const DATA_SETTINGS: SettingName[] = ['dataDir', 'databaseUrl', 'encryptionKey']

function appendListItems(items: string, previousValues: string | undefined): string {
  return previousValues === undefined ? items : `${previousValues},${items}`
}

export function addSettingFlags(command: Command, names: SettingName[]): Command {
  for (const name of names) {
    const { argumentName, help, defaultValue, isEnvironmentOnly } = SETTINGS[name]
    if (isEnvironmentOnly) continue
    const flag = toFlagName(name)
    if (argumentName !== null) {
      const option = new Option(
        `${flag} <${argumentName}>`,
        defaultValue === null ? help : `${help} (default: ${defaultValue})`,
      )
      command.addOption(argumentName === 'list' ? option.argParser(appendListItems) : option)
      continue
    }
    // A boolean flag has both forms, so that it can override a variable. The help shows the non-default form.
    command.addOption(new Option(flag, `allow ${help}`).hideHelp(defaultValue === 'true'))
    command.addOption(
      new Option(flag.replace('--', '--no-'), `omit ${help}`).hideHelp(defaultValue !== 'true'),
    )
  }
  return command.option('--env-file <file>', 'read LACRE_ variables from a file')
}

/** Precedence: flag, environment variable, then `envFile`. An empty variable counts as unset. */
export function collectSettings(
  flags: SettingsInput & { envFile?: string },
  names: SettingName[],
): SettingsInput {
  const fileVariables = flags.envFile === undefined ? {} : readEnvFile(flags.envFile)
  const getSettingValue = (name: SettingName) =>
    flags[name] ??
    (process.env[toEnvironmentVariable(name)] || fileVariables[toEnvironmentVariable(name)] || undefined)
  return Object.fromEntries(names.map((name) => [name, getSettingValue(name)]))
}
