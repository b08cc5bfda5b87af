// Parses the text of flags and files into API values.
import { InvalidArgumentError } from 'commander'
import { extractJsonText } from '../domain/json/document.ts'
import { DAY } from '../lib/clock.ts'
import { getErrorMessage } from '../lib/errors.ts'
import { formatTime, parseDuration, parseTime } from '../lib/time-format.ts'
import {
  createDurationParser,
  createIntegerParser,
  InvalidSettingError,
  type Parser,
} from '../settings/parsers.ts'

export function createFlagParser<Value>(parse: Parser<Value>): Parser<Value> {
  return (text) => {
    try {
      return parse(text.trim())
    } catch (error) {
      throw error instanceof InvalidSettingError ? new InvalidArgumentError(`It ${error.message}.`) : error
    }
  }
}

export const parseCount: Parser<number> = createFlagParser(createIntegerParser(1, 1_000_000_000))
export const parseSeconds: Parser<number> = createFlagParser(
  (text) => createDurationParser(0, 365 * DAY)(text) / 1000,
)

/** Parses an RFC 3339 time, or a duration before the current time. */
export function parseTimeArgument(text: string): string {
  const ageMs = parseDuration(text.trim())
  const timeMs = new Date(Number.isNaN(ageMs) ? parseTime(text.trim()) : Date.now() - ageMs).getTime()
  if (!Number.isNaN(timeMs)) return formatTime(timeMs)
  throw new InvalidArgumentError('Specify a time with a zone (2027-01-02T12:00:00Z), or how long ago (2h).')
}

/**
 * Returns the text of the single JSON value in `source`, unmodified. `sourceName` prefixes the error message.
 */
export function validateJsonText(source: string | Buffer, sourceName: string): string {
  try {
    return extractJsonText(Buffer.from(source))
  } catch (error) {
    throw new TypeError(`${sourceName}: ${getErrorMessage(error)}`)
  }
}
