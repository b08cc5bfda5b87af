import { LIMITS } from '../limits.ts'
import { Problem } from '../problem.ts'

// A JSON validator that builds no values. Each `skip` function takes the start offset of a token or value and
// returns its end offset, so that the source text can be kept byte for byte.

export const QUOTE = 0x22
export const OPEN_OBJECT = 0x7b
export const OPEN_ARRAY = 0x5b
const COMMA = 0x2c
const BACKSLASH = 0x5c
const COLON = 0x3a
const MINUS = 0x2d
const PLUS = 0x2b
const DOT = 0x2e
const ZERO = 0x30
const LOWERCASE_U = 0x75

function createByteSet(characters: string): Uint8Array {
  const byteSet = new Uint8Array(256)
  for (const byte of Buffer.from(characters)) byteSet[byte] = 1
  return byteSet
}

const WHITESPACE_BYTES = createByteSet(' \t\n\r')
const DIGIT_BYTES = createByteSet('0123456789')
const HEX_BYTES = createByteSet('0123456789abcdefABCDEF')
const ESCAPE_BYTES = createByteSet('"\\/bfnrt')
const EXPONENT_BYTES = createByteSet('eE')
const LITERALS = ['true', 'false', 'null'].map((literal) => Buffer.from(literal))

/** Returns 0, which is invalid anywhere in JSON, if `offset` is out of bounds. */
function getByte(bytes: Uint8Array, offset: number): number {
  return offset < bytes.length ? (bytes[offset] as number) : 0
}

export function createSyntaxProblem(bytes: Uint8Array, offset: number, expected: string): Problem {
  return offset < bytes.length
    ? new Problem('json_syntax_error', { expected, offset: offset })
    : new Problem('json_truncated', { expected })
}

function skipBytesInSet(byteSet: Uint8Array, bytes: Uint8Array, startOffset: number): number {
  let offset = startOffset
  while (byteSet[getByte(bytes, offset)] === 1) offset++
  return offset
}

export function skipWhitespace(bytes: Uint8Array, offset: number): number {
  return getByte(bytes, offset) > 0x20 ? offset : skipBytesInSet(WHITESPACE_BYTES, bytes, offset)
}

export function skipString(bytes: Uint8Array, startOffset: number): number {
  if (getByte(bytes, startOffset) !== QUOTE)
    throw createSyntaxProblem(bytes, startOffset, 'a name in double quotes')
  const { length } = bytes
  let offset = startOffset + 1
  while (offset < length) {
    const byte = bytes[offset] as number
    // Fast path: the first comparison covers lowercase letters and non-ASCII bytes.
    if (byte > BACKSLASH) offset++
    else if (byte === QUOTE) return offset + 1
    else if (byte === BACKSLASH) offset = skipEscape(bytes, offset + 1)
    else if (byte >= 0x20) offset++
    else break
  }
  throw createSyntaxProblem(bytes, offset, 'a closing quote or an escaped control character')
}

function skipEscape(bytes: Uint8Array, offset: number): number {
  if (ESCAPE_BYTES[getByte(bytes, offset)] === 1) return offset + 1
  if (getByte(bytes, offset) !== LOWERCASE_U) throw createSyntaxProblem(bytes, offset, 'a valid escape')
  for (let digitOffset = offset + 1; digitOffset <= offset + 4; digitOffset++) {
    if (HEX_BYTES[getByte(bytes, digitOffset)] === 0)
      throw createSyntaxProblem(bytes, digitOffset, 'a hex digit')
  }
  return offset + 5
}

function skipDigits(bytes: Uint8Array, offset: number): number {
  const endOffset = skipBytesInSet(DIGIT_BYTES, bytes, offset)
  if (endOffset === offset) throw createSyntaxProblem(bytes, offset, 'a digit')
  return endOffset
}

function skipNumber(bytes: Uint8Array, startOffset: number): number {
  let offset = getByte(bytes, startOffset) === MINUS ? startOffset + 1 : startOffset
  offset = getByte(bytes, offset) === ZERO ? offset + 1 : skipDigits(bytes, offset)
  if (getByte(bytes, offset) === DOT) offset = skipDigits(bytes, offset + 1)
  if (EXPONENT_BYTES[getByte(bytes, offset)] === 0) return offset
  const sign = getByte(bytes, offset + 1)
  return skipDigits(bytes, sign === PLUS || sign === MINUS ? offset + 2 : offset + 1)
}

function skipLiteral(bytes: Uint8Array, offset: number): number {
  for (const literal of LITERALS) {
    let matchedLength = 0
    while (
      matchedLength < literal.length &&
      getByte(bytes, offset + matchedLength) === literal[matchedLength]
    )
      matchedLength++
    if (matchedLength === literal.length) return offset + matchedLength
  }
  throw createSyntaxProblem(bytes, offset, 'a value')
}

/** Skips from the end of a member name to the start of its value. */
export function skipColon(bytes: Uint8Array, startOffset: number): number {
  const offset = skipWhitespace(bytes, startOffset)
  if (getByte(bytes, offset) !== COLON) throw createSyntaxProblem(bytes, offset, 'a colon')
  return skipWhitespace(bytes, offset + 1)
}

type EntryReader = (bytes: Uint8Array, offset: number, depth: number) => number

/** Scans the object or array at `start`, and calls `readEntry` for each member or item. */
export function skipContainer(
  bytes: Uint8Array,
  startOffset: number,
  readEntry: EntryReader,
  depth = 0,
): number {
  // In ASCII, the code of each closing bracket is that of its opening bracket plus 2.
  const closingBracket = getByte(bytes, startOffset) + 2
  let offset = skipWhitespace(bytes, startOffset + 1)
  if (getByte(bytes, offset) === closingBracket) return offset + 1
  for (;;) {
    offset = skipWhitespace(bytes, readEntry(bytes, offset, depth))
    const byte = getByte(bytes, offset)
    if (byte === closingBracket) return offset + 1
    if (byte !== COMMA)
      throw createSyntaxProblem(bytes, offset, `a comma or ${String.fromCharCode(closingBracket)}`)
    offset = skipWhitespace(bytes, offset + 1)
  }
}

function skipMember(bytes: Uint8Array, offset: number, depth: number): number {
  return skipValue(bytes, skipColon(bytes, skipString(bytes, offset)), depth)
}

export function skipValue(bytes: Uint8Array, offset: number, depth = 0): number {
  const firstByte = getByte(bytes, offset)
  if (firstByte === QUOTE) return skipString(bytes, offset)
  if (firstByte === MINUS || DIGIT_BYTES[firstByte] === 1) return skipNumber(bytes, offset)
  if (firstByte !== OPEN_OBJECT && firstByte !== OPEN_ARRAY) return skipLiteral(bytes, offset)
  if (depth === LIMITS.dataDepth) {
    throw new Problem('json_too_deep', { limit: LIMITS.dataDepth, offset: offset })
  }
  return skipContainer(bytes, offset, firstByte === OPEN_OBJECT ? skipMember : skipValue, depth + 1)
}
