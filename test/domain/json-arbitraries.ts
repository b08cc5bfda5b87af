import fc from 'fast-check'

// Arbitraries for valid JSON with whitespace, escapes and number formats that `JSON.stringify` never
// produces.

export const whitespace = fc.constantFrom('', '', '', ' ', '\t', '\r\n', '\n  ')

export const numberText = fc.stringMatching(
  /^-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,22})?([eE][+-]?[0-9]{1,3})?$/,
  { size: 'medium' },
)

const character = fc.oneof(
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).map((text) => JSON.stringify(text).slice(1, -1)),
  fc.constantFrom(
    'a',
    '1',
    '{',
    ']',
    ',',
    ':',
    '\\"',
    '\\\\',
    '\\/',
    '\\b',
    '\\f',
    '\\n',
    '\\r',
    '\\t',
    '\\u0000',
    '\\uD800',
    '\x7f',
    '\ufeff',
  ),
  fc.stringMatching(/^\\u[0-9a-fA-F]{4}$/),
)
const stringText = fc.array(character, { maxLength: 6 }).map((parts) => `"${parts.join('')}"`)

export const addWhitespace = (text: fc.Arbitrary<string>) =>
  fc.tuple(whitespace, text, whitespace).map((parts) => parts.join(''))

export const { jsonText } = fc.letrec<{ jsonText: string }>((tie) => {
  const item = addWhitespace(tie('jsonText'))
  const member = fc.tuple(addWhitespace(stringText), item).map((parts) => parts.join(':'))
  const createContainerText = (open: string, entry: fc.Arbitrary<string>, close: string) =>
    fc
      .tuple(fc.array(entry, { maxLength: 4 }), whitespace)
      .map(([entries, padding]) => open + entries.join(',') + padding + close)
  return {
    jsonText: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(numberText, stringText, fc.constantFrom('true', 'false', 'null')),
      createContainerText('[', item, ']'),
      createContainerText('{', member, '}'),
    ),
  }
})

const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\\{}[],:.-+eE0u \n\x00\x1f')))
const edit = fc.record({
  offset: fc.nat(),
  deleteCount: fc.nat(2),
  insertedBytes: fc.array(byte, { maxLength: 2 }),
})

/** The bytes of `text` after up to three small random edits. */
export function mutateBytes(text: fc.Arbitrary<string>) {
  return fc.tuple(text, fc.array(edit, { maxLength: 3 })).map(([originalText, edits]) => {
    const bytes = [...Buffer.from(originalText)]
    for (const { offset, deleteCount, insertedBytes } of edits)
      bytes.splice(offset % (bytes.length + 1), deleteCount, ...insertedBytes)
    return Buffer.from(bytes)
  })
}
