import {
  ATTEMPT_ERROR_REASONS,
  type AttemptError,
  type AttemptErrorReason,
  ERROR_BY_REASON,
} from '../../domain/attempt-errors.ts'

export interface AttemptErrorEntry {
  error: AttemptError
  error_reason: AttemptErrorReason
  description: string
}

const REASON_DESCRIPTIONS: Record<AttemptErrorReason, string> = {
  http_status: 'The response status was 400 or higher.',
  redirect: 'The response was a 3xx. Redirects are never followed. `error_detail` has the `Location`.',
  response_timeout: 'No response status arrived within the timeout.',
  ack_timeout: 'The delivery was pulled, but not acknowledged in time.',
  dns_not_found: 'The host name does not exist in DNS.',
  dns_lookup_failed: 'The DNS lookup failed.',
  certificate_expired: "The receiver's certificate has expired.",
  certificate_not_yet_valid: "The receiver's certificate is not valid yet.",
  certificate_host_mismatch: "The receiver's certificate is for another host name.",
  certificate_self_signed:
    "The receiver's certificate, or the root of its chain, is self-signed and not trusted.",
  certificate_untrusted:
    "The issuer of the receiver's certificate is not trusted, or the chain is incomplete.",
  client_certificate_required: 'The receiver requires a client certificate.',
  client_certificate_rejected: 'The receiver rejected the client certificate.',
  tls_not_supported: 'The receiver does not support TLS on that port.',
  tls_handshake_rejected: 'The receiver rejected the TLS handshake. It may require a client certificate.',
  tls_handshake_interrupted: 'The receiver closed the connection during the TLS handshake.',
  tls_handshake_failed: 'The TLS handshake failed for another cause.',
  connection_refused: 'Nothing listens on that port.',
  connection_closed: 'The receiver closed the connection before it responded.',
  connection_failed: 'The connection failed for another cause.',
  host_unreachable: 'There is no route to the host.',
  invalid_http_response: 'The response had no valid HTTP status line.',
  unexpected_interim_response: 'The receiver sent an unexpected 100 or 101 status.',
  proxy_unreachable: 'Lacre could not connect to its proxy (`--proxy`).',
  proxy_auth_failed: 'The proxy requires credentials, or rejected them.',
  proxy_connect_failed: 'The proxy could not connect to the receiver.',
  file_descriptor_limit: 'Lacre ran out of file descriptors.',
  internal_error: "A fault in Lacre. The server's log has the cause.",
  address_not_public:
    'The host has an address that is not public, and that `--allow-network` does not allow.',
  https_required: 'Plain `http://` is not allowed for the host.',
  token_request_failed: 'The OAuth2 token request received no response.',
  token_request_rejected: 'The OAuth2 token server responded with an error status.',
  token_response_invalid: 'The response of the OAuth2 token server has no usable `access_token`.',
}

/** Lists every `error_reason` of an attempt. */
export function buildAttemptErrorCatalog(): AttemptErrorEntry[] {
  return ATTEMPT_ERROR_REASONS.map((reason) => ({
    error: ERROR_BY_REASON[reason],
    error_reason: reason,
    description: REASON_DESCRIPTIONS[reason],
  }))
}
