import { KIB, MIB } from '../lib/bytes.ts'
import { formatDuration, parseDuration } from '../lib/time-format.ts'

/** Parses a setting's text. The message of an `InvalidSettingError` follows the setting's name. */
export type Parser<Value> = (text: string) => Value

export class InvalidSettingError extends Error {}

export function throwExpected(expected: string, text?: string): never {
  throw new InvalidSettingError(
    `must be ${expected}${text === undefined ? '' : `, not ${JSON.stringify(text.slice(0, 100))}`}`,
  )
}

export const parseNonEmptyText: Parser<string> = (text) => text || throwExpected('non-empty')

export function createPatternParser(
  pattern: RegExp,
  expected: string,
  { isSecret = false } = {},
): Parser<string> {
  return (text) => (pattern.test(text) ? text : throwExpected(expected, isSecret ? undefined : text))
}

export function createEnumParser<Value extends string>(...allowedValues: Value[]): Parser<Value> {
  return (text) =>
    allowedValues.find((value) => value === text.toLowerCase()) ??
    throwExpected(`one of ${allowedValues.join(', ')}`, text)
}

export const parseBoolean: Parser<boolean> = (text) => {
  if (/^(true|yes|on|1)$/i.test(text)) return true
  return /^(false|no|off|0)$/i.test(text) ? false : throwExpected('true or false', text)
}

export function createIntegerParser(min: number, max: number): Parser<number> {
  return (text) =>
    /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max
      ? Number(text)
      : throwExpected(`an integer from ${min} to ${max}`, text)
}

export function createDurationParser(minMs: number, maxMs: number): Parser<number> {
  return (text) => {
    const durationMs = text === '0' ? 0 : parseDuration(text)
    if (Number.isNaN(durationMs))
      return throwExpected('a duration with a unit, such as 250ms, 10s, 5m, 2h or 5d', text)
    return durationMs >= minMs && durationMs <= maxMs
      ? durationMs
      : throwExpected(`from ${formatDuration(minMs)} to ${formatDuration(maxMs)}`, text)
  }
}

export function createByteSizeParser(maxMib: number): Parser<number> {
  return (text) => {
    const [, amount, unit = ''] = /^(\d+)\s*(?:([km])i?b|b)?$/.exec(text.toLowerCase()) ?? []
    const bytes = Number(amount) * ({ k: KIB, m: MIB }[unit] ?? 1)
    return bytes >= 1 && bytes <= maxMib * MIB
      ? bytes
      : throwExpected(`a size up to ${maxMib}MiB, such as 256KiB`, text)
  }
}

/** Comma-separated; `none` is the empty list. */
export function createListParser<Item>(parseItem: Parser<Item>): Parser<Item[]> {
  return (text) => {
    const items = text.toLowerCase() === 'none' ? [] : text.split(',').map((item) => item.trim())
    return items.filter(Boolean).map(parseItem)
  }
}

/** A URL may contain a password, so the error message omits `text`. */
export function createUrlParser(...schemes: string[]): Parser<URL> {
  return (text) =>
    URL.canParse(text) && schemes.some((scheme) => text.toLowerCase().startsWith(`${scheme}://`))
      ? new URL(text)
      : throwExpected(`a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`)
}
