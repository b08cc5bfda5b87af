export type HeaderValue = string | readonly string[] | null | undefined

/** Fetch `Headers`, a `Map`, or a plain object with names in any letter case. */
export type RequestHeaders = Iterable<readonly [string, HeaderValue]> | Readonly<Record<string, HeaderValue>>

export function normalizeHeaderValue(value: HeaderValue): string {
  if (value === undefined || value === null) return ''
  if (typeof value === 'string') return value.trim()
  if (Array.isArray(value)) return value.join(',').trim()
  throw new TypeError("Pass the signature header's value. To pass all the headers, use verifyRequest.")
}

/** Returns the non-empty headers, keyed by lower-case name. */
export function toHeaderMap(headers: RequestHeaders): Map<string, string> {
  if (typeof headers !== 'object' || headers === null) {
    throw new TypeError("Pass the request's headers, as an object or as Fetch Headers.")
  }
  const valuesByName = new Map<string, string>()
  for (const [name, value] of Symbol.iterator in headers ? headers : Object.entries(headers)) {
    const text = String(value ?? '').trim()
    if (text !== '') valuesByName.set(name.toLowerCase(), text)
  }
  return valuesByName
}
