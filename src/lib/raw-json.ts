/** JSON text that is serialized verbatim, so that no digit or escape changes. */
export class RawJson {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

/** `JSON.stringify` for plain data that may contain `RawJson` values. */
export function stringifyWithRawJson(value: unknown): string {
  if (value instanceof RawJson) return value.text
  if (Array.isArray(value)) return `[${value.map(stringifyWithRawJson).join(',')}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const members = Object.entries(value).map(
    ([name, member]) => `${JSON.stringify(name)}:${stringifyWithRawJson(member)}`,
  )
  return `{${members.join(',')}}`
}
