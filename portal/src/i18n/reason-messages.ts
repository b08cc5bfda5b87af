import type { ProblemReason } from '../api.ts'
import type { ValidationKey } from '../validation.ts'
import type { SchemaViolationReason } from './schema-violation-message.ts'

/** The message of the problem's `code` is specific enough, or no form can cause the reason. */
const USE_CODE_MESSAGE = null

/** A reason that the API gains does not compile until it is listed. Its `params` fill the placeholders. */
const MESSAGE_BY_REASON: Record<
  Exclude<ProblemReason, SchemaViolationReason>,
  ValidationKey | typeof USE_CODE_MESSAGE
> = {
  invalid_http: USE_CODE_MESSAGE,
  invalid_request: USE_CODE_MESSAGE,
  invalid_path_encoding: USE_CODE_MESSAGE,
  path_segment_too_long: USE_CODE_MESSAGE,
  path_not_found: USE_CODE_MESSAGE,
  resource_not_found: USE_CODE_MESSAGE,
  method_not_allowed: USE_CODE_MESSAGE,
  request_timeout: USE_CODE_MESSAGE,
  headers_too_large: USE_CODE_MESSAGE,
  unsupported_media_type: USE_CODE_MESSAGE,
  body_too_large: USE_CODE_MESSAGE,
  event_body_too_large: USE_CODE_MESSAGE,
  body_not_object: USE_CODE_MESSAGE,
  invalid_utf8: USE_CODE_MESSAGE,
  json_syntax_error: USE_CODE_MESSAGE,
  json_truncated: USE_CODE_MESSAGE,
  json_too_deep: 'tooDeep',

  missing_key: USE_CODE_MESSAGE,
  invalid_key: USE_CODE_MESSAGE,
  link_expired: USE_CODE_MESSAGE,
  role_not_allowed: USE_CODE_MESSAGE,
  tenant_not_allowed: USE_CODE_MESSAGE,
  tenant_reserved: 'reservedTenant',
  tenant_erasing: USE_CODE_MESSAGE,
  tenant_required_for_role: 'required',
  tenant_not_allowed_for_role: USE_CODE_MESSAGE,

  required: 'required',
  empty: 'required',
  unknown_field: USE_CODE_MESSAGE,
  duplicate_field: USE_CODE_MESSAGE,
  wrong_type: USE_CODE_MESSAGE,
  not_in_enum: USE_CODE_MESSAGE,
  too_long: 'tooLong',
  too_short: 'tooShort',
  too_many_items: 'tooManyItems',
  duplicate_items: 'duplicateItems',
  above_maximum: 'aboveMaximum',
  below_minimum: 'belowMinimum',
  control_characters: 'controlCharacters',
  invalid_time: 'invalidDate',
  time_out_of_range: 'invalidDate',
  invalid_time_range: 'invalidTimeRange',
  invalid_cursor: USE_CODE_MESSAGE,
  invalid_email: 'invalidEmail',

  invalid_event_type: 'invalidEventType',
  data_too_large: 'dataTooLarge',
  too_many_deliveries: USE_CODE_MESSAGE,
  batch_too_large: USE_CODE_MESSAGE,
  data_not_serializable: USE_CODE_MESSAGE,
  invalid_raw_data: 'invalidJson',
  idempotency_type_mismatch: USE_CODE_MESSAGE,
  idempotency_data_mismatch: USE_CODE_MESSAGE,
  idempotency_header_mismatch: USE_CODE_MESSAGE,
  idempotency_header_in_batch: USE_CODE_MESSAGE,

  schema_unsupported_draft: 'unsupportedSchemaDraft',
  schema_unresolved_ref: 'unresolvedSchemaRef',
  schema_recursive_ref: 'recursiveSchemaRef',
  schema_invalid_pattern: 'invalidSchemaPattern',
  schema_invalid_keyword: 'invalidSchemaKeyword',
  schema_not_compilable: 'invalidSchema',

  invalid_url: 'invalidUrl',
  url_credentials_not_encoded: 'credentialsNotEncoded',
  url_port_zero: 'portZero',
  url_too_long: 'invalidUrl',
  address_not_public: USE_CODE_MESSAGE,
  host_not_public: USE_CODE_MESSAGE,
  https_required: USE_CODE_MESSAGE,
  invalid_event_type_pattern: 'invalidEventTypePattern',
  invalid_filter_path: 'invalidFilter',
  inexact_filter_number: 'inexactNumber',
  not_allowed_for_pull: USE_CODE_MESSAGE,
  too_many_endpoints: 'tooManyEndpoints',
  endpoint_disabled: USE_CODE_MESSAGE,
  endpoint_deleted: USE_CODE_MESSAGE,
  wrong_endpoint_kind: USE_CODE_MESSAGE,
  concurrent_change: USE_CODE_MESSAGE,
  already_succeeded: USE_CODE_MESSAGE,
  attempt_in_progress: USE_CODE_MESSAGE,
  too_many_jobs: 'tooManyJobs',

  invalid_secret_characters: 'invalidSecret',
  standard_secret_not_base64: 'invalidStandardSecret',
  standard_secret_length: 'invalidStandardSecret',
  too_many_secrets: 'tooManySecrets',
  invalid_header_name: 'invalidHeader',
  invalid_header_value: 'invalidHeader',
  reserved_header: 'reservedHeader',
  duplicate_header: 'duplicateHeader',
  conflicting_authorization: 'conflictingAuthorization',
  token_url_has_credentials: 'tokenUrlCredentials',
  url_origin_changed: 'urlOriginChanged',
  token_url_origin_changed: 'tokenUrlOriginChanged',
  tls_empty: 'invalidCertificate',
  tls_requires_https: 'tlsRequiresHttps',
  tls_pair_incomplete: 'incompleteCertificatePair',
  tls_key_mismatch: 'keyMismatch',
  tls_unusable: 'invalidCertificate',
  invalid_certificate: 'invalidCertificate',
  invalid_private_key: 'invalidPrivateKey',
  certificate_expired: 'expiredCertificate',

  commit_queue_full: USE_CODE_MESSAGE,
  request_buffer_full: USE_CODE_MESSAGE,
  too_many_tests: 'tooManyTests',
  internal_error: USE_CODE_MESSAGE,
  body_already_read: USE_CODE_MESSAGE,
  shutting_down: USE_CODE_MESSAGE,
  database_unavailable: USE_CODE_MESSAGE,
  database_timeout: USE_CODE_MESSAGE,
  database_write_failed: USE_CODE_MESSAGE,
  database_check_failed: USE_CODE_MESSAGE,
  schema_version_changed: USE_CODE_MESSAGE,
  encryption_key_changed: USE_CODE_MESSAGE,
  idempotency_contention: USE_CODE_MESSAGE,
  commit_stalled: USE_CODE_MESSAGE,
  dispatcher_stalled: USE_CODE_MESSAGE,
  attempt_write_failed: USE_CODE_MESSAGE,
}

type MessageByReason = Partial<Record<ProblemReason, ValidationKey>>

/** Overrides the message of a generic reason with one that states the field's whole rule. */
const OVERRIDES_BY_FIELD: Record<string, MessageByReason> = {
  event_types: { empty: 'noEventType' },
  schemes: { empty: 'noScheme' },
  secret: { too_short: 'invalidSecret', too_long: 'invalidSecret' },
  rate_limit: { below_minimum: 'invalidRateLimit', above_maximum: 'invalidRateLimit' },
  max_concurrency: { below_minimum: 'invalidConcurrency', above_maximum: 'invalidConcurrency' },
  timeout_seconds: { below_minimum: 'invalidTimeout', above_maximum: 'invalidTimeout' },
  // A delay that overflows to Infinity is serialized as null, which is `wrong_type`.
  retry_schedule: {
    below_minimum: 'invalidSchedule',
    above_maximum: 'invalidSchedule',
    wrong_type: 'invalidSchedule',
  },
  schema: { wrong_type: 'schemaNotObject' },
}

/** Returns null if the code's message applies, as it does to an unknown `reason` from a newer server. */
export function findValidationKey(reason: ProblemReason, field: string): ValidationKey | null {
  const [topLevelField = ''] = field.split(/[.[]/)
  const defaults: Partial<Record<ProblemReason, ValidationKey | null>> = MESSAGE_BY_REASON
  return OVERRIDES_BY_FIELD[topLevelField]?.[reason] ?? defaults[reason] ?? null
}
