import { StartError } from '../lib/errors.ts'
import { InvalidSettingError } from './parsers.ts'
import {
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
  toEnvironmentVariable,
  toFlagName,
} from './table.ts'

/** Settings as a user writes them: `timeout: '10s'`, `allowNetwork: ['10.0.0.0/8']`, `port: 7420`. */
export type SettingsInput = {
  [Name in SettingName]?: string | number | boolean | readonly string[] | undefined
}

function formatSettingLabel(name: SettingName): string {
  return SETTINGS[name].isEnvironmentOnly
    ? toEnvironmentVariable(name)
    : `${toFlagName(name)} (${toEnvironmentVariable(name)})`
}

function readSetting(name: SettingName, input: SettingsInput[SettingName]): unknown {
  const { defaultValue, parse } = SETTINGS[name]
  const value = Array.isArray(input) && input.length === 0 ? 'none' : (input ?? defaultValue)
  try {
    return value === null ? null : parse(String(value).trim())
  } catch (error) {
    throw error instanceof InvalidSettingError
      ? new StartError(`${formatSettingLabel(name)} ${error.message}.`)
      : error
  }
}

/** Applies the defaults and parses each setting. Throws a `StartError` for the first invalid one. */
export function readSettings(input: SettingsInput): Settings {
  const unknownName = Object.keys(input).find((name) => !Object.hasOwn(SETTINGS, name))
  if (unknownName) throw new StartError(`There is no setting named ${unknownName}.`)
  const settings = Object.fromEntries(
    SETTING_NAMES.map((name) => [name, readSetting(name, input[name])]),
  ) as Settings

  if (settings.databaseUrl !== null && settings.encryptionKey === null) {
    throw new StartError(
      'PostgreSQL needs LACRE_ENCRYPTION_KEY: 64 hex characters (openssl rand -hex 32), the same on every node.',
    )
  }
  if (settings.databaseUrl === null && settings.role !== 'all') {
    throw new StartError(`--role ${settings.role} needs --database-url: SQLite supports only --role all.`)
  }
  if (settings.smtpUrl !== null && settings.smtpFrom === null)
    throw new StartError('--smtp-url needs --smtp-from.')
  return settings
}
