import { isUtf8 } from 'node:buffer'
import { Problem } from '../problem.ts'
import { createSyntaxProblem, skipValue, skipWhitespace } from './scanner.ts'

/** Validates that `bytes` is one JSON value in UTF-8, scanned by `readValue`. Returns its offsets. */
export function scanDocument(
  bytes: Buffer,
  readValue: (bytes: Buffer, offset: number) => number = skipValue,
): [startOffset: number, endOffset: number] {
  if (!isUtf8(bytes)) throw new Problem('invalid_utf8')
  const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf
  const startOffset = skipWhitespace(bytes, hasByteOrderMark ? 3 : 0)
  const endOffset = readValue(bytes, startOffset)
  const trailingOffset = skipWhitespace(bytes, endOffset)
  if (trailingOffset < bytes.length) throw createSyntaxProblem(bytes, trailingOffset, 'nothing more')
  return [startOffset, endOffset]
}

/** The JSON value in `bytes`, without surrounding whitespace or a byte order mark. */
export function extractJsonBytes(bytes: Buffer): Buffer {
  return bytes.subarray(...scanDocument(bytes))
}

export function extractJsonText(bytes: Buffer): string {
  return extractJsonBytes(bytes).toString()
}

/** Captures the delimiter before a value, and a number whose digits or exponent may not fit in a double. */
const LONG_NUMBER_PATTERN = /((?:^|[:,[])\s*)(-?(?:[\d.]{16}|[\d.]{1,15}[eE][+-]?\d{3})[\d.eE+-]*)/g

function getSignificantDigits(numberText: string): string {
  const digits = (numberText.split(/e/i)[0] as string).replace(/[-.]/g, '')
  let endOffset = digits.length
  while (digits[endOffset - 1] === '0') endOffset--
  return digits.slice(0, endOffset).replace(/^0+/, '')
}

/**
 * Like `JSON.parse`, but a number that would lose precision becomes Infinity, which matches no filter value.
 */
export function parseJsonLossless(json: string): unknown {
  let offset = 0
  let isInString = false
  const replaceIfInexact = (
    match: string,
    prefix: string,
    numberText: string,
    matchOffset: number,
  ): string => {
    if (getSignificantDigits(numberText) === getSignificantDigits(String(Number(numberText)))) return match
    for (; offset < matchOffset; offset++) {
      if (json[offset] === '\\') offset++
      else if (json[offset] === '"') isInString = !isInString
    }
    return isInString ? match : `${prefix}1e999`
  }
  return JSON.parse(json.replace(LONG_NUMBER_PATTERN, replaceIfInexact))
}
