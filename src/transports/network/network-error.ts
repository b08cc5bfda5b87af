import type { AttemptErrorReason } from '../../domain/attempt-errors.ts'
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts'

/** Why a request got no response status. Its message is shown to the owner of the receiver. */
export class NetworkError extends Error {
  readonly reason: AttemptErrorReason

  constructor(reason: AttemptErrorReason, detail: string) {
    super(detail)
    this.reason = reason
  }
}

export function isFileDescriptorLimit(error: unknown): boolean {
  return getErrorCode(error) === 'EMFILE' || getErrorCode(error) === 'ENFILE'
}

export function createFileDescriptorError(): NetworkError {
  return new NetworkError('file_descriptor_limit', 'The sender ran out of file descriptors.')
}

type ErrorMapping = [codePattern: RegExp, reason: AttemptErrorReason, detail: string]

const TLS_ERRORS: ErrorMapping[] = [
  [/^CERT_HAS_EXPIRED/, 'certificate_expired', "The server's certificate has expired."],
  [/^CERT_NOT_YET_VALID/, 'certificate_not_yet_valid', "The server's certificate is not valid yet."],
  [/ALTNAME_INVALID/, 'certificate_host_mismatch', "The server's certificate is for another host name."],
  [
    /SELF_SIGNED/,
    'certificate_self_signed',
    "The server's certificate is self-signed, or comes from an authority that is not trusted.",
  ],
  [
    /^UNABLE_TO_/,
    'certificate_untrusted',
    "The server's certificate comes from an authority that is not trusted, or its chain is incomplete.",
  ],
  [/CERTIFICATE_REQUIRED/, 'client_certificate_required', 'The server requires a client certificate.'],
  [
    /ALERT_(UNKNOWN_CA|.*CERTIFICATE)/,
    'client_certificate_rejected',
    'The server did not accept the client certificate.',
  ],
  [
    /ALERT_HANDSHAKE_FAILURE/,
    'tls_handshake_rejected',
    'The server rejected the TLS handshake. It may require a client certificate.',
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/,
    'tls_not_supported',
    'The server does not support TLS on this port.',
  ],
  [/ECONNRESET/, 'tls_handshake_interrupted', 'The server closed the connection during the TLS handshake.'],
]

const CONNECTION_ERRORS: ErrorMapping[] = [
  [/ECONNREFUSED/, 'connection_refused', 'The connection was refused: nothing listens on that port.'],
  [
    /ECONNRESET|EPIPE|UND_ERR_SOCKET/,
    'connection_closed',
    'The server closed the connection before it responded.',
  ],
  [/EHOSTUNREACH|ENETUNREACH/, 'host_unreachable', 'There is no route to the host.'],
  [/^HPE_|HTTPParserError|HEADERS_OVERFLOW/, 'invalid_http_response', 'The response was not valid HTTP.'],
]

function mapError(
  error: unknown,
  mappings: ErrorMapping[],
  defaultReason: AttemptErrorReason,
  defaultSummary: string,
): NetworkError {
  const code = getErrorCode(error)
  const mapping = mappings.find(([codePattern]) => codePattern.test(code || (error as Error).name))
  return mapping
    ? new NetworkError(mapping[1], mapping[2])
    : new NetworkError(defaultReason, `${defaultSummary} (${code || getErrorMessage(error)}).`)
}

export function toTlsError(error: unknown): NetworkError {
  return mapError(error, TLS_ERRORS, 'tls_handshake_failed', 'The TLS handshake failed')
}

export function toNetworkError(error: unknown): NetworkError {
  if (error instanceof NetworkError) return error
  if (isFileDescriptorLimit(error)) return createFileDescriptorError()
  // Under TLS 1.3, a rejected client certificate is reported after the handshake.
  if (getErrorCode(error).startsWith('ERR_SSL_')) return toTlsError(error)
  // undici reports these with the same code as a connection that the server closed.
  if (getErrorCode(error) === 'UND_ERR_SOCKET' && /^bad (response|upgrade)$/.test(getErrorMessage(error)))
    return new NetworkError(
      'unexpected_interim_response',
      'The server sent an unexpected interim status (100 or 101).',
    )
  return mapError(error, CONNECTION_ERRORS, 'connection_failed', 'The connection failed')
}
