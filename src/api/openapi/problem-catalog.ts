import { PROBLEM_CODES, type ProblemCode, STATUS_BY_CODE } from '../../domain/problem-codes.ts'
import {
  PROBLEM_REASONS,
  type ProblemReason,
  REASON_DEFINITIONS,
  type ReasonDefinition,
  type ReasonParams,
} from '../../domain/problem-reasons.ts'

export interface ProblemCodeEntry {
  code: ProblemCode
  status: number
  description: string
  reasons: {
    reason: ProblemReason
    /** The type of each param, by name. */
    params: Record<string, string>
    /** The `detail` sentence, with `{name}` in place of each param. */
    detail: string
  }[]
}

const CODE_DESCRIPTIONS: Record<ProblemCode, string> = {
  malformed_json: 'The body is not JSON, or not UTF-8.',
  malformed_request: 'The request is not valid HTTP, or its path is not valid percent-encoding.',
  unauthorized: 'The key is missing, wrong or revoked.',
  link_expired: 'The portal link has expired.',
  forbidden: "The key's role may not call the operation, or the request names another tenant.",
  not_found: 'The path or object does not exist, or the object belongs to another tenant.',
  method_not_allowed: 'The path does not accept the method. The `Allow` header lists those that it accepts.',
  request_timeout: 'The request took too long to arrive.',
  idempotency_conflict: 'The idempotency key was used for a different event.',
  attempt_in_progress: 'The delivery to retry is being sent.',
  already_succeeded: 'The delivery to retry has succeeded.',
  endpoint_disabled: 'The operation needs an enabled endpoint.',
  endpoint_deleted: 'The endpoint of the delivery to retry was deleted.',
  wrong_endpoint_kind: 'A pull from a push endpoint, or a test of a pull endpoint.',
  too_many_secrets: 'The endpoint already signs with five secrets.',
  too_many_jobs: 'The endpoint already has three running jobs.',
  concurrent_change: 'Other requests keep changing the endpoint. Try again.',
  tenant_erasing: 'The tenant is being erased.',
  payload_too_large: 'The body, or `data`, exceeds its size limit.',
  unsupported_media_type: 'The body is not sent as uncompressed `application/json` in UTF-8.',
  invalid_value: 'A field is missing, or has an invalid value.',
  unknown_field: 'The operation has no such field or query parameter.',
  limit_exceeded: 'A length, a depth or a count exceeds its limit.',
  blocked_address:
    'The URL leads to an address that is not public, and that `--allow-network` does not allow.',
  insecure_url: 'The URL uses plain `http://` for a host where that is not allowed.',
  credentials_required:
    'The URL moves to another origin, and stored credentials were neither sent again nor cleared.',
  schema_violation: '`data` does not match the schema of its event type.',
  overloaded: 'Too much work is in progress. Try again after `Retry-After`.',
  headers_too_large: 'The URL and the headers exceed 16 KiB.',
  internal_error: "A fault in Lacre. The server's log has it under `request_id`.",
  unavailable: 'The database does not respond, or the node is shutting down. Try again after `Retry-After`.',
}

type ParamTypeName<Value> = Value extends number ? 'number' : Value extends string ? 'string' : 'string[]'
type ParamTypes<Params> = keyof Params extends never
  ? Record<string, never>
  : { [Name in keyof Params]-?: ParamTypeName<NonNullable<Params[Name]>> }

/** The params of each reason exist only as types. The compiler checks this copy against them. */
const PARAM_TYPES: { [Reason in ProblemReason]: ParamTypes<ReasonParams<Reason>> } = {
  invalid_http: {},
  invalid_request: { message: 'string' },
  invalid_path_encoding: {},
  path_segment_too_long: {},
  path_not_found: {},
  resource_not_found: { resource: 'string' },
  method_not_allowed: { allowed: 'string[]' },
  request_timeout: {},
  headers_too_large: { limit: 'number' },
  unsupported_media_type: {},
  body_too_large: { limit: 'number' },
  event_body_too_large: { limit: 'number' },
  body_not_object: {},
  invalid_utf8: {},
  json_syntax_error: { expected: 'string', offset: 'number' },
  json_truncated: { expected: 'string' },
  json_too_deep: { limit: 'number', offset: 'number' },
  missing_key: {},
  invalid_key: {},
  link_expired: {},
  role_not_allowed: { role: 'string' },
  tenant_not_allowed: { field: 'string' },
  tenant_reserved: { field: 'string' },
  tenant_erasing: { field: 'string' },
  tenant_required_for_role: { field: 'string', role: 'string' },
  tenant_not_allowed_for_role: { field: 'string', role: 'string' },
  required: { field: 'string' },
  empty: { field: 'string' },
  unknown_field: { field: 'string' },
  duplicate_field: { field: 'string' },
  wrong_type: { field: 'string', types: 'string[]' },
  not_in_enum: { field: 'string', allowed: 'string[]' },
  too_long: { field: 'string', limit: 'number' },
  too_short: { field: 'string', limit: 'number' },
  too_many_items: { field: 'string', limit: 'number' },
  duplicate_items: { field: 'string' },
  above_maximum: { field: 'string', limit: 'number' },
  below_minimum: { field: 'string', limit: 'number' },
  control_characters: { field: 'string' },
  invalid_time: { field: 'string' },
  time_out_of_range: { field: 'string' },
  invalid_time_range: { field: 'string' },
  invalid_cursor: { field: 'string' },
  invalid_email: { field: 'string' },
  invalid_event_type: { field: 'string' },
  data_too_large: { field: 'string', limit: 'number', size: 'number' },
  too_many_deliveries: { limit: 'number' },
  batch_too_large: { field: 'string', limit: 'number' },
  data_not_serializable: { field: 'string', message: 'string' },
  invalid_raw_data: { field: 'string' },
  idempotency_type_mismatch: { field: 'string' },
  idempotency_data_mismatch: { field: 'string' },
  idempotency_header_mismatch: { field: 'string' },
  idempotency_header_in_batch: { field: 'string' },
  schema_mismatch: {
    field: 'string',
    event_type: 'string',
    keyword: 'string',
    expected: 'string[]',
    message: 'string',
  },
  schema_timeout: { field: 'string', event_type: 'string' },
  schema_recursion: { field: 'string', event_type: 'string' },
  schema_unsupported_draft: { field: 'string', draft: 'string' },
  schema_unresolved_ref: { field: 'string', ref: 'string' },
  schema_recursive_ref: { field: 'string' },
  schema_invalid_pattern: { field: 'string', message: 'string' },
  schema_invalid_keyword: { field: 'string', pointer: 'string', message: 'string' },
  schema_not_compilable: { field: 'string', message: 'string' },
  invalid_url: { field: 'string' },
  url_credentials_not_encoded: { field: 'string' },
  url_port_zero: { field: 'string' },
  url_too_long: { field: 'string', limit: 'number' },
  address_not_public: { host: 'string', field: 'string' },
  host_not_public: { host: 'string', field: 'string' },
  https_required: { host: 'string', field: 'string' },
  invalid_event_type_pattern: { field: 'string' },
  invalid_filter_path: { field: 'string' },
  inexact_filter_number: { field: 'string' },
  not_allowed_for_pull: { field: 'string' },
  too_many_endpoints: { limit: 'number' },
  endpoint_disabled: {},
  endpoint_deleted: {},
  wrong_endpoint_kind: { expected: 'string', actual: 'string' },
  concurrent_change: {},
  already_succeeded: {},
  attempt_in_progress: {},
  too_many_jobs: { limit: 'number' },
  invalid_secret_characters: { field: 'string' },
  standard_secret_not_base64: { field: 'string' },
  standard_secret_length: { field: 'string', min: 'number', max: 'number', size: 'number' },
  too_many_secrets: { limit: 'number' },
  invalid_header_name: { field: 'string' },
  invalid_header_value: { field: 'string' },
  reserved_header: { field: 'string', name: 'string' },
  duplicate_header: { field: 'string' },
  conflicting_authorization: { field: 'string', other_field: 'string' },
  token_url_has_credentials: { field: 'string' },
  url_origin_changed: { field: 'string' },
  token_url_origin_changed: { field: 'string' },
  tls_empty: { field: 'string' },
  tls_requires_https: { field: 'string' },
  tls_pair_incomplete: { field: 'string', other_field: 'string' },
  tls_key_mismatch: { field: 'string' },
  tls_unusable: { field: 'string', error_code: 'string' },
  invalid_certificate: { field: 'string', error_code: 'string' },
  invalid_private_key: { field: 'string', error_code: 'string' },
  certificate_expired: { field: 'string', expired_at: 'string' },
  commit_queue_full: {},
  request_buffer_full: {},
  too_many_tests: { limit: 'number' },
  internal_error: {},
  body_already_read: {},
  shutting_down: {},
  database_unavailable: {},
  database_timeout: { timeout_ms: 'number' },
  database_write_failed: {},
  database_check_failed: {},
  schema_version_changed: {},
  encryption_key_changed: {},
  idempotency_contention: {},
  commit_stalled: {},
  dispatcher_stalled: {},
  attempt_write_failed: { count: 'number' },
}

function describeReason(reason: ProblemReason): ProblemCodeEntry['reasons'][number] {
  const params: Record<string, string> = PARAM_TYPES[reason]
  const placeholders = Object.entries(params).map(([name, type]) => [
    name,
    type === 'string[]' ? [`{${name}}`] : `{${name}}`,
  ])
  const { formatDetail } = REASON_DEFINITIONS[reason] as ReasonDefinition<object>
  return { reason, params, detail: formatDetail(Object.fromEntries(placeholders)) }
}

/** Lists every error `code` with its reasons. */
export function buildProblemCatalog(): ProblemCodeEntry[] {
  return PROBLEM_CODES.map((code) => ({
    code,
    status: STATUS_BY_CODE[code],
    description: CODE_DESCRIPTIONS[code],
    reasons: PROBLEM_REASONS.filter((reason) => REASON_DEFINITIONS[reason].code === code).map(describeReason),
  }))
}
