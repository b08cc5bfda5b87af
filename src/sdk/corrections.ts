/** Generates corrections of the common accidental changes to a body or a secret. */
import { SECRET_PREFIX } from '../signing/standard.ts'
import { type Bytes, toHex, toText } from './bytes.ts'
import { deriveStandardKey } from './verify/keys.ts'

const FINDING_MESSAGES = {
  body_bom: 'A byte order mark was prepended to the body, probably by an editor. It matches without one.',
  body_newline_added: 'A newline was added after the body, as echo and editors do. It matches without one.',
  body_newline_removed: "The body's final newline was removed. It matches with one.",
  body_line_endings: "The body's line endings were changed to CRLF. It matches with LF.",
  body_reserialized:
    'The body was parsed and reserialized. It matches with other formatting: use the raw bytes.',
  secret_whitespace: 'The secret has extra whitespace or quotes around it. It matches without them.',
  secret_hex_decoded: "One side hex-decoded the secret. The HMAC key is the secret's text, not decoded.",
  secret_standard_form:
    "This is the secret's whsec_ form, for Standard Webhooks. This header needs the plain secret.",
}

const JSON_STRING_PATTERN = /("[^"\\]*(?:\\.[^"\\]*)*")/.source
const STRING_OR_SPACE = new RegExp(`${JSON_STRING_PATTERN}|\\s+`, 'g')
const STRING_OR_SEPARATOR = new RegExp(`${JSON_STRING_PATTERN}|[,:]`, 'g')

export interface Finding {
  cause:
    | keyof typeof FINDING_MESSAGES
    | 'missing_header'
    | 'malformed_header'
    | 'legacy_header'
    | 'clock_skew'
    | 'wrong_secret_or_body'
  message: string
  /** Set for `clock_skew`: the local time minus the signature's timestamp. */
  skewSeconds?: number
}

interface Correction {
  value: Bytes
  findings: Finding[]
}

function createCorrection(
  previousFindings: Finding[],
  cause: keyof typeof FINDING_MESSAGES,
  value: Bytes,
): Correction {
  return { value, findings: [...previousFindings, { cause, message: FINDING_MESSAGES[cause] }] }
}

function tryOrUndefined<Result>(action: () => Result): Result | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** Yields `body` unchanged, and then with progressively more corrections. */
export function* generateBodyCorrections(body: Uint8Array): Generator<Correction> {
  yield { value: body, findings: [] }
  let text = tryOrUndefined(() => toText(body))
  if (text === undefined) return
  let findings: Finding[] = []
  if (text.startsWith('\uFEFF')) {
    text = text.slice(1)
    const correction = createCorrection(findings, 'body_bom', text)
    findings = correction.findings
    yield correction
  }
  const trimmed = text.trimEnd()
  yield createCorrection(findings, 'body_newline_added', text.replace(/\r?\n$/, ''))
  yield createCorrection(findings, 'body_newline_added', trimmed)
  yield createCorrection(findings, 'body_newline_removed', `${text}\n`)
  yield createCorrection(findings, 'body_line_endings', text.replaceAll('\r\n', '\n'))
  yield createCorrection(findings, 'body_line_endings', trimmed.replaceAll('\r\n', '\n'))
  const reserialized = tryOrUndefined(() => JSON.stringify(JSON.parse(trimmed)))
  if (reserialized === undefined) return
  yield createCorrection(findings, 'body_reserialized', reserialized)
  // Removing only the whitespace between tokens preserves numbers such as 1.10, which parsing normalizes.
  const compact = tryOrUndefined(() => trimmed.replace(STRING_OR_SPACE, '$1'))
  if (!compact) return
  for (const formatted of [compact, ...(tryOrUndefined(() => listPublisherFormats(compact)) ?? [])]) {
    yield createCorrection(findings, 'body_reserialized', formatted)
  }
}

/**
 * `data` is sent byte for byte, so this returns the body with `data` formatted as Python and PHP format it.
 */
function listPublisherFormats(compact: string): string[] {
  const [, prefix = '', data = compact, suffix = ''] = /^(\{"id":.*?,"data":)(.*)(\})$/s.exec(compact) ?? []
  const addSeparatorSpaces = (json: string): string =>
    json.replace(STRING_OR_SEPARATOR, (separator, text) => text ?? `${separator} `)
  const asciiData = data.replace(
    /[^ -~]/g,
    (codeUnit) => `\\u${codeUnit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  return [addSeparatorSpaces(asciiData), addSeparatorSpaces(data), asciiData.replaceAll('/', '\\/')].map(
    (json) => prefix + json + suffix,
  )
}

export function listSecretCorrections(secret: Bytes): Correction[] {
  if (typeof secret !== 'string') return [createCorrection([], 'secret_hex_decoded', toHex(secret))]
  const text = secret.trim().replace(/^(["'])(.+)\1$/, '$2')
  const corrections = text === secret ? [] : [createCorrection([], 'secret_whitespace', text)]
  const previousFindings = corrections[0]?.findings ?? []
  if (/^(?:[0-9a-f]{2})+$/i.test(text)) {
    const decoded = Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16))
    corrections.push(createCorrection(previousFindings, 'secret_hex_decoded', decoded))
  }
  const latin1Bytes = Uint8Array.from(secret, (character) => character.charCodeAt(0))
  corrections.push(createCorrection([], 'secret_hex_decoded', toHex(latin1Bytes)))
  const key = text.startsWith(SECRET_PREFIX) ? deriveStandardKey(text) : undefined
  if (key) corrections.push(createCorrection(previousFindings, 'secret_standard_form', key))
  return corrections
}

/** True if `body` is an event whose envelope is not in the server's compact format. */
export function isLikelyReserialized(body: Uint8Array): boolean {
  return (
    tryOrUndefined(() => {
      const text = toText(body).trim()
      const { id, event, type, timestamp } = JSON.parse(text)
      if (typeof type !== 'string' || event !== type) return false
      return !text.startsWith(`${JSON.stringify({ id, event, type, timestamp }).slice(0, -1)},"data":`)
    }) ?? false
  )
}
