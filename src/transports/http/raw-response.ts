export type ResponseHeaders = Record<string, string | string[] | undefined>

export interface PostResponse {
  status: number
  /** By lower-case name. */
  headers: ResponseHeaders
  body: Buffer
}

const STATUS_LINE_PATTERN = /^\s*HTTP\/\d(?:\.\d)?[ \t]+([1-9]\d\d)\s/i
const HEADER_LINE_PATTERN = /^([\w-]+)[ \t]*:(.*)\r*\n/gm
const EMPTY_LINE_PATTERN = /\n\r*\n/
const SWITCHING_PROTOCOLS = 101

/** The first value of the header `name`. */
export function getHeader({ headers }: PostResponse, name: string): string | undefined {
  const value = headers[name]
  return Array.isArray(value) ? value[0] : value
}

/**
 * Extracts what is readable from a response whose headers are malformed or incomplete. Returns null if `bytes`
 * has no final status line. It ignores message framing, so the connection must not be reused.
 */
export function parseRawResponse(bytes: Buffer, maxBodyBytes: number): PostResponse | null {
  const text = bytes.toString('latin1')
  for (let offset = 0; ; ) {
    const statusLine = STATUS_LINE_PATTERN.exec(text.slice(offset))
    const status = Number(statusLine?.[1])
    if (!statusLine || status === SWITCHING_PROTOCOLS) return null
    const headersOffset = offset + statusLine[0].length - 1
    const emptyLine = EMPTY_LINE_PATTERN.exec(text.slice(headersOffset))
    offset = emptyLine ? headersOffset + emptyLine.index + emptyLine[0].length : text.length
    if (status < 200) continue

    const headers: ResponseHeaders = Object.create(null)
    for (const [, name = '', value = ''] of text.slice(headersOffset, offset).matchAll(HEADER_LINE_PATTERN))
      headers[name.toLowerCase()] ??= value.trim()
    return { status, headers, body: bytes.subarray(offset, offset + maxBodyBytes) }
  }
}
