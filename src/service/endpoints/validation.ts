import { createPrivateKey, X509Certificate } from 'node:crypto'
import { createSecureContext } from 'node:tls'
import { getStandardKey } from '../../delivery/request/signing-keys.ts'
import type { Filter, TlsSettings } from '../../domain/endpoint.ts'
import { LIMITS } from '../../domain/limits.ts'
import { Problem } from '../../domain/problem.ts'
import { getErrorCode } from '../../lib/errors.ts'
import { formatTime } from '../../lib/time-format.ts'
import { BUILT_IN_HEADERS } from '../../signing/headers.ts'
import { SECRET_PREFIX } from '../../signing/standard.ts'
import { getSignatureHeaderName } from '../../signing/timestamped.ts'
import type { AddressGuard } from '../../transports/network/address-guard.ts'
import { parseOrigin } from '../../transports/network/address-policy.ts'

// The rules for endpoint fields that JSON Schema cannot express. No error includes a value that may be secret.

const RESERVED_HTTP_HEADER_PATTERN =
  /^(host|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|content-(length|encoding)|proxy-.*)$/

/**
 * A `#`, `/`, `?` or `\` in the credentials ends the URL's authority before the `@`. If the rest still parses, the
 * user name becomes the host, and the password would be stored and shown as part of the URL.
 */
function hasUnencodedCredentials(text: string): boolean {
  const [, authority = '', delimiter] = /^\s*https?:\/\/([^#/?\\]*)([#/?\\]).*@/is.exec(text) ?? []
  // An `@` is valid in a path or a query, so those count only after an empty or invalid port.
  return delimiter === '#' || authority.endsWith(':') || (authority.includes(':') && !URL.canParse(text))
}

export async function validateUrl(text: string, field: string, guard: AddressGuard): Promise<URL> {
  if (hasUnencodedCredentials(text)) throw new Problem('url_credentials_not_encoded', { field })
  if (!/^\s*https?:\/\//i.test(text) || !URL.canParse(text)) throw new Problem('invalid_url', { field })
  const url = new URL(text)
  if (url.port === '0') throw new Problem('url_port_zero', { field })
  if (url.href.length > LIMITS.urlLength) {
    throw new Problem('url_too_long', { field, limit: LIMITS.urlLength })
  }
  const rejectionReason = await guard.getSaveRejection(parseOrigin(url))
  if (rejectionReason) throw new Problem(rejectionReason, { host: parseOrigin(url).host, field })
  return url
}

export function validateHeaders(headers: Record<string, string>, brand: string): void {
  const seenNames = new Set<string>()
  for (const [name, value] of Object.entries(headers)) {
    const field = `headers.${name.slice(0, 100)}`
    const lowerCaseName = name.toLowerCase()
    if (!/^[\w!#$%&'*+.^`|~-]{1,100}$/.test(name)) throw new Problem('invalid_header_name', { field })
    if (
      RESERVED_HTTP_HEADER_PATTERN.test(lowerCaseName) ||
      BUILT_IN_HEADERS.includes(lowerCaseName) ||
      lowerCaseName === getSignatureHeaderName(brand).toLowerCase()
    ) {
      throw new Problem('reserved_header', { field, name })
    }
    if (seenNames.has(lowerCaseName)) throw new Problem('duplicate_header', { field })
    if (!/^[\t -~]*$/.test(value)) throw new Problem('invalid_header_value', { field })
    seenNames.add(lowerCaseName)
  }
}

export function validateFilter(filter: Filter): void {
  for (const [path, expected] of Object.entries(filter)) {
    const field = `filter.${path.slice(0, 100)}`
    if (path.length > 500 || !/^data(\.[^.]+)*$/.test(path))
      throw new Problem('invalid_filter_path', { field })
    if (
      [expected]
        .flat()
        .some((value) => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    ) {
      throw new Problem('inexact_filter_number', { field })
    }
  }
}

/** Standard Webhooks requires a key of 24 to 64 bytes. */
export function validateStandardSecret(secret: string, field: string): void {
  const key = getStandardKey(secret)
  const stripPadding = (text: string): string => text.replace(/=+$/, '')
  if (
    secret.startsWith(SECRET_PREFIX) &&
    stripPadding(SECRET_PREFIX + key.toString('base64')) !== stripPadding(secret)
  ) {
    throw new Problem('standard_secret_not_base64', { field })
  }
  if (key.length < 24 || key.length > 64) {
    throw new Problem('standard_secret_length', { field, min: 24, max: 64, size: key.length })
  }
}

function parseTlsInput<Value>(
  field: string,
  reason: 'invalid_certificate' | 'invalid_private_key' | 'tls_unusable',
  parse: () => Value,
): Value {
  try {
    return parse()
  } catch (error) {
    throw new Problem(reason, { field, error_code: getErrorCode(error) || (error as Error).name })
  }
}

function validateCertificates(pem: string, field: string, now: number): X509Certificate {
  const [, ...blocks] = pem.split('-----BEGIN CERTIFICATE-----')
  const certificates = (blocks.length > 0 ? blocks : ['']).map((block) =>
    parseTlsInput(
      field,
      'invalid_certificate',
      () => new X509Certificate(`-----BEGIN CERTIFICATE-----${block}`),
    ),
  )
  const firstCertificate = certificates[0] as X509Certificate
  // A CA bundle is usable while any certificate is valid. In a chain, only the leaf certificate counts.
  const relevantCertificates = field === 'tls.ca' ? certificates : [firstCertificate]
  if (relevantCertificates.every(({ validTo }) => Date.parse(validTo) < now))
    throw new Problem('certificate_expired', {
      field,
      expired_at: formatTime(Date.parse(firstCertificate.validTo)),
    })
  return firstCertificate
}

export function validateTls(tls: TlsSettings, now: number): void {
  const { ca, cert, key } = tls
  if (ca === undefined && cert === undefined && key === undefined)
    throw new Problem('tls_empty', { field: 'tls' })
  if (ca !== undefined) validateCertificates(ca, 'tls.ca', now)
  if (cert === undefined && key === undefined) return
  if (cert === undefined)
    throw new Problem('tls_pair_incomplete', { field: 'tls.cert', other_field: 'tls.key' })
  if (key === undefined)
    throw new Problem('tls_pair_incomplete', { field: 'tls.key', other_field: 'tls.cert' })
  const privateKey = parseTlsInput('tls.key', 'invalid_private_key', () =>
    createPrivateKey({ key, passphrase: '' }),
  )
  if (!validateCertificates(cert, 'tls.cert', now).checkPrivateKey(privateKey))
    throw new Problem('tls_key_mismatch', { field: 'tls.key' })
  parseTlsInput('tls', 'tls_unusable', () => createSecureContext(tls))
}
