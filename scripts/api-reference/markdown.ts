// Markdown primitives.

/** Returns the anchor that GitHub gives a heading, so that a link works in the file and in the served page. */
export function toAnchor(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')
}

export function formatCode(text: unknown): string {
  return `\`${text}\``
}

export function formatLink(heading: string, text = heading): string {
  return `[${text}](#${toAnchor(heading)})`
}

export function escapeText(text: string): string {
  return text.replace(/[<>*$\\]|(?<!\w)_|(?<=https?):(?=\/\/)/g, '\\$&')
}

export function formatTable(columnNames: string[], rows: string[][]): string {
  return [columnNames, columnNames.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')
}

/** Joins the blocks with blank lines, and omits those that are absent. */
export function joinBlocks(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n')
}
