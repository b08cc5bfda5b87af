import { readFileSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { getErrorMessage, StartError } from '../lib/errors.ts'
import { SETTING_NAMES, toEnvironmentVariable } from '../settings/table.ts'

const SETTING_LINE_PATTERN = /^\s*(?:export\s+)?(LACRE_\w*)\s*(.*)$/is
/** An unquoted # starts a comment, and in double quotes \n is a line break, even in a Windows path. */
const AMBIGUOUS_VALUE_PATTERN = /^=(?:#|\s*[^\s"'`#]+#|\s*"[^"]*\\n)/

function readUtf8File(filePath: string): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(filePath))
    if (text.includes('\0')) throw new Error('it contains NUL bytes, so it may be UTF-16')
    return text
  } catch (error) {
    throw new StartError(`Cannot read ${filePath} as UTF-8 text: ${getErrorMessage(error)}`)
  }
}

/**
 * Returns the LACRE_ variables in `file`. Parses line by line, because Node 20's parser joins a line without
 * = to the name on the next line. Error messages omit values, which may be secrets.
 */
export function readEnvFile(filePath: string): NodeJS.Dict<string> {
  const knownNames = new Set(SETTING_NAMES.map(toEnvironmentVariable))
  const variables: NodeJS.Dict<string> = {}
  for (const [index, line] of readUtf8File(filePath)
    .split(/\r\n?|\n/)
    .entries()) {
    const [, rawName, assignment = ''] = SETTING_LINE_PATTERN.exec(line) ?? []
    if (rawName === undefined) continue
    const name = rawName.toUpperCase()
    const createLineError = (detail: string): StartError =>
      new StartError(`${filePath}, line ${index + 1}: ${name} ${detail}.`)
    if (!knownNames.has(name)) throw createLineError('is not a setting')
    if (!assignment.startsWith('=')) throw createLineError('must be followed by = and its value')
    if (AMBIGUOUS_VALUE_PATTERN.test(assignment))
      throw createLineError('has # or \\n in its value. Put the value in single quotes')
    variables[name] = parseEnv(`${name}=${assignment.slice(1).trim()}`)[name]
  }
  return variables
}
