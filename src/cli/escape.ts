const CONTROL_CHARACTER_PATTERN = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu

/** Escapes control and bidirectional characters as in JSON, so that `text` cannot manipulate a terminal. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    CONTROL_CHARACTER_PATTERN,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}
