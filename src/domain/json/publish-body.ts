import { validateBatchLength } from '../event-input.ts'
import { Problem } from '../problem.ts'
import { scanDocument } from './document.ts'
import { OPEN_ARRAY, OPEN_OBJECT, QUOTE, skipColon, skipContainer, skipString, skipValue } from './scanner.ts'

// Parses a request body like `JSON.parse`, except that `data`, `schema` and `example` remain raw bytes.
// Values that validation will reject are not built, so memory use is proportional to the size of the body.

type Fields = Record<string, unknown>
type ValueReader = (bytes: Buffer, offset: number) => [value: unknown, endOffset: number]

/** More than any valid object has, so validation still finds an unknown field among those that are kept. */
const MAX_FIELDS = 8

function decodeString(bytes: Buffer, startOffset: number, endOffset: number): string {
  const text = bytes.toString('utf8', startOffset + 1, endOffset - 1)
  return text.includes('\\') ? JSON.parse(`"${text}"`) : text
}

const readScalar: ValueReader = (bytes, offset) => {
  const endOffset = skipValue(bytes, offset)
  if (bytes[offset] === QUOTE) return [decodeString(bytes, offset, endOffset), endOffset]
  if (bytes[offset] === OPEN_OBJECT) return [{}, endOffset]
  return [
    bytes[offset] === OPEN_ARRAY ? [] : JSON.parse(bytes.toString('utf8', offset, endOffset)),
    endOffset,
  ]
}

const readRawBytes: ValueReader = (bytes, offset) => {
  const endOffset = skipValue(bytes, offset)
  return [bytes.subarray(offset, endOffset), endOffset]
}

function createObjectReader(customFieldNames: string[], readCustomField: ValueReader): ValueReader {
  return (bytes, startOffset) => {
    if (bytes[startOffset] !== OPEN_OBJECT) return readScalar(bytes, startOffset)
    const fields: Fields = {}
    let fieldCount = 0
    const endOffset = skipContainer(bytes, startOffset, (_, offset) => {
      const nameEnd = skipString(bytes, offset)
      const valueStart = skipColon(bytes, nameEnd)
      if (++fieldCount > MAX_FIELDS) return skipValue(bytes, valueStart)
      const name = decodeString(bytes, offset, nameEnd)
      if (name === '__proto__') throw new Problem('unknown_field', { field: name })
      if (Object.hasOwn(fields, name)) throw new Problem('duplicate_field', { field: name.slice(0, 100) })
      const [value, valueEnd] = (customFieldNames.includes(name) ? readCustomField : readScalar)(
        bytes,
        valueStart,
      )
      fields[name] = value
      return valueEnd
    })
    return [fields, endOffset]
  }
}

const readEvent = createObjectReader(['data'], readRawBytes)

const readEvents: ValueReader = (bytes, startOffset) => {
  if (bytes[startOffset] !== OPEN_ARRAY) return readScalar(bytes, startOffset)
  const events: unknown[] = []
  const endOffset = skipContainer(bytes, startOffset, (_, offset) => {
    validateBatchLength(events.length + 1)
    const [event, eventEnd] = readEvent(bytes, offset)
    events.push(event)
    return eventEnd
  })
  return [events, endOffset]
}

function createDocumentReader(readValue: ValueReader): (bytes: Buffer) => unknown {
  return (bytes) => {
    let document: unknown
    scanDocument(bytes, (_, offset) => {
      const [value, endOffset] = readValue(bytes, offset)
      document = value
      return endOffset
    })
    return document
  }
}

export const readEventBody = createDocumentReader(readEvent)
export const readBatchBody = createDocumentReader(createObjectReader(['events'], readEvents))
export const readEventTypeBody = createDocumentReader(createObjectReader(['schema', 'example'], readRawBytes))
