/** The categories of a failed attempt: its `error`. */
export const ATTEMPT_ERRORS = [
  'http_status',
  'redirect',
  'timeout',
  'dns',
  'tls',
  'connection',
  'blocked_address',
  'auth',
] as const
export type AttemptError = (typeof ATTEMPT_ERRORS)[number]

/** The exact causes of a failed attempt (its `error_reason`), each with its category. They are stored: never rename one. */
export const ERROR_BY_REASON = {
  http_status: 'http_status',
  redirect: 'redirect',
  response_timeout: 'timeout',
  ack_timeout: 'timeout',
  dns_not_found: 'dns',
  dns_lookup_failed: 'dns',
  certificate_expired: 'tls',
  certificate_not_yet_valid: 'tls',
  certificate_host_mismatch: 'tls',
  certificate_self_signed: 'tls',
  certificate_untrusted: 'tls',
  client_certificate_required: 'tls',
  client_certificate_rejected: 'tls',
  tls_not_supported: 'tls',
  tls_handshake_rejected: 'tls',
  tls_handshake_interrupted: 'tls',
  tls_handshake_failed: 'tls',
  connection_refused: 'connection',
  connection_closed: 'connection',
  connection_failed: 'connection',
  host_unreachable: 'connection',
  invalid_http_response: 'connection',
  unexpected_interim_response: 'connection',
  proxy_unreachable: 'connection',
  proxy_auth_failed: 'connection',
  proxy_connect_failed: 'connection',
  file_descriptor_limit: 'connection',
  internal_error: 'connection',
  address_not_public: 'blocked_address',
  https_required: 'blocked_address',
  token_request_failed: 'auth',
  token_request_rejected: 'auth',
  token_response_invalid: 'auth',
} as const satisfies Record<string, AttemptError>

export type AttemptErrorReason = keyof typeof ERROR_BY_REASON
export const ATTEMPT_ERROR_REASONS = Object.keys(ERROR_BY_REASON) as AttemptErrorReason[]

/** All three are null if the attempt succeeded. */
export interface AttemptErrorFields {
  error: AttemptError | null
  error_reason: AttemptErrorReason | null
  error_detail: string | null
}

export const NO_ATTEMPT_ERROR: AttemptErrorFields = { error: null, error_reason: null, error_detail: null }

export function createAttemptError(reason: AttemptErrorReason, detail: string): AttemptErrorFields {
  return { error: ERROR_BY_REASON[reason], error_reason: reason, error_detail: detail }
}
