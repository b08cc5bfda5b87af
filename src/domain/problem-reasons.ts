import type { ProblemCode } from './problem-codes.ts'

// Every error that the API can return. Reasons and the names of their params are public; the sentences are not.
// No param may hold a secret.

export type ProblemParams = Record<string, string | number | string[]>

export interface ReasonDefinition<Params> {
  code: ProblemCode
  formatDetail(params: Params): string
}

export type ResourceName =
  | 'api_key'
  | 'delivery'
  | 'endpoint'
  | 'event'
  | 'event_type'
  | 'file'
  | 'job'
  | 'notification'
  | 'portal_link'
  | 'refusal'
  | 'tenant'

type LimitParams = { limit: number }

function defineReason<Params extends object = object>(
  code: ProblemCode,
  detail: string | ((params: Params) => string),
): ReasonDefinition<Params> {
  return { code, formatDetail: typeof detail === 'string' ? () => detail : detail }
}

/** For a reason about one input, whose detail is the field's path followed by `predicate`. */
function defineFieldReason<Params extends object = object>(
  predicate: string | ((params: Params) => string),
  code: ProblemCode = 'invalid_value',
): ReasonDefinition<Params & { field: string }> {
  return defineReason(
    code,
    (params) => `${params.field} ${typeof predicate === 'string' ? predicate : predicate(params)}.`,
  )
}

const REQUEST_REASONS = {
  invalid_http: defineReason('malformed_request', 'The request is not valid HTTP.'),
  invalid_request: defineReason<{ message: string }>(
    'malformed_request',
    ({ message }) => `The request is malformed: ${message}.`,
  ),
  invalid_path_encoding: defineReason('malformed_request', 'The path is not valid percent-encoding.'),
  path_segment_too_long: defineReason('limit_exceeded', 'A path segment is too long.'),
  path_not_found: defineReason('not_found', 'There is no such path. /openapi.json lists all paths.'),
  resource_not_found: defineReason<{ resource: ResourceName }>(
    'not_found',
    ({ resource }) => `There is no such ${resource.replace('_', ' ').replace('api', 'API')}.`,
  ),
  method_not_allowed: defineReason<{ allowed: string[] }>(
    'method_not_allowed',
    ({ allowed }) => `This path accepts ${allowed.join(', ')}.`,
  ),
  request_timeout: defineReason('request_timeout', 'The request was not received within the timeout.'),
  headers_too_large: defineReason<LimitParams>(
    'headers_too_large',
    ({ limit }) => `The headers and the URL exceed the limit of ${limit} bytes.`,
  ),
  unsupported_media_type: defineReason(
    'unsupported_media_type',
    'Send the body as Content-Type: application/json, in UTF-8 and not compressed.',
  ),
  body_too_large: defineReason<LimitParams>(
    'payload_too_large',
    ({ limit }) => `The body exceeds this operation's limit of ${limit} bytes.`,
  ),
  event_body_too_large: defineReason<LimitParams>(
    'payload_too_large',
    ({ limit }) => `The body exceeds the limit of ${limit} bytes, which is derived from --max-data-size.`,
  ),
  body_not_object: defineReason('invalid_value', 'The body must be an object.'),
  invalid_utf8: defineReason('malformed_json', 'The JSON is not valid UTF-8.'),
  json_syntax_error: defineReason<{ expected: string; offset: number }>(
    'malformed_json',
    ({ expected, offset }) => `The JSON is malformed: expected ${expected} at byte ${offset}.`,
  ),
  json_truncated: defineReason<{ expected: string }>(
    'malformed_json',
    ({ expected }) => `The JSON is malformed: expected ${expected} before the end.`,
  ),
  json_too_deep: defineReason<LimitParams & { offset: number }>(
    'limit_exceeded',
    ({ limit, offset }) => `The JSON is nested more than ${limit} levels deep, at byte ${offset}.`,
  ),
}

const ACCESS_REASONS = {
  missing_key: defineReason('unauthorized', 'Send a key, as Authorization: Bearer <key>.'),
  invalid_key: defineReason('unauthorized', 'The key is invalid or has been revoked.'),
  link_expired: defineReason('link_expired', 'This portal link has expired. Request a new one.'),
  role_not_allowed: defineReason<{ role: string }>(
    'forbidden',
    ({ role }) => `A key with the role ${role} may not call this operation.`,
  ),
  tenant_not_allowed: defineReason<{ field: string }>('forbidden', 'This key is bound to another tenant.'),
  tenant_reserved: defineFieldReason("is reserved for the operator's notifications"),
  tenant_erasing: defineFieldReason(
    'is being erased. Its id can be reused when the erasure has finished',
    'tenant_erasing',
  ),
  tenant_required_for_role: defineFieldReason<{ role: string }>(
    ({ role }) => `is required for a ${role} key`,
  ),
  tenant_not_allowed_for_role: defineFieldReason<{ role: string }>(
    ({ role }) => `cannot be set for an ${role} key`,
  ),
}

const VALUE_REASONS = {
  required: defineFieldReason('is required'),
  empty: defineFieldReason('must not be empty'),
  unknown_field: defineFieldReason('is not a known field', 'unknown_field'),
  duplicate_field: defineFieldReason('is given twice'),
  wrong_type: defineFieldReason<{ types: string[] }>(({ types }) => `must be of type ${types.join(' or ')}`),
  not_in_enum: defineFieldReason<{ allowed: string[] }>(
    ({ allowed }) => `must be one of ${allowed.join(', ')}`,
  ),
  too_long: defineFieldReason<LimitParams>(
    ({ limit }) => `must have at most ${limit} characters`,
    'limit_exceeded',
  ),
  too_short: defineFieldReason<LimitParams>(({ limit }) => `must have at least ${limit} characters`),
  too_many_items: defineFieldReason<LimitParams>(
    ({ limit }) => `must have at most ${limit} items`,
    'limit_exceeded',
  ),
  duplicate_items: defineFieldReason('must not have duplicate items'),
  above_maximum: defineFieldReason<LimitParams>(({ limit }) => `must be <= ${limit}`),
  below_minimum: defineFieldReason<LimitParams>(({ limit }) => `must be >= ${limit}`),
  control_characters: defineFieldReason('must not have control characters'),
  invalid_time: defineFieldReason('must be an RFC 3339 time with a zone, such as 2027-01-02T12:00:00Z'),
  time_out_of_range: defineFieldReason('must be in the years 1 to 9999'),
  invalid_time_range: defineFieldReason('must not be before since'),
  invalid_cursor: defineFieldReason('must be a next_cursor of the same list'),
  invalid_email: defineFieldReason('must be one email address'),
}

const EVENT_REASONS = {
  invalid_event_type: defineFieldReason('may only have letters, digits and _ . : / -'),
  data_too_large: defineFieldReason<LimitParams & { size: number }>(
    ({ size, limit }) => `has ${size} bytes, over the limit of ${limit} (--max-data-size)`,
    'payload_too_large',
  ),
  too_many_deliveries: defineReason<LimitParams>(
    'limit_exceeded',
    ({ limit }) =>
      `The request would create more than ${limit} deliveries. Publish fewer events in each batch.`,
  ),
  batch_too_large: defineFieldReason<LimitParams>(
    ({ limit }) => `must have at most ${limit} bytes`,
    'payload_too_large',
  ),
  data_not_serializable: defineFieldReason<{ message: string }>(
    ({ message }) => `cannot be serialized as JSON (${message})`,
  ),
  invalid_raw_data: defineFieldReason('must be JSON text, and cannot be combined with data'),
  idempotency_type_mismatch: defineFieldReason(
    'was already used for an event with another type',
    'idempotency_conflict',
  ),
  idempotency_data_mismatch: defineFieldReason(
    'was already used for an event with other data',
    'idempotency_conflict',
  ),
  idempotency_header_mismatch: defineFieldReason('differs from the Idempotency-Key header'),
  idempotency_header_in_batch: defineFieldReason(
    'is for a single event. In a batch, set idempotency_key on each event',
  ),
}

/** `keyword` is the JSON Schema keyword that failed, and `expected` is its value in the schema. */
type SchemaMismatchParams = { event_type: string; keyword: string; expected: string[]; message: string }

const SCHEMA_REASONS = {
  schema_mismatch: defineFieldReason<SchemaMismatchParams>(
    ({ message, event_type }) => `${message}, by the schema of ${event_type}`,
    'schema_violation',
  ),
  schema_timeout: defineFieldReason<{ event_type: string }>(
    ({ event_type }) =>
      `exceeded the validation timeout of the schema of ${event_type}. Check for a pattern that backtracks, or uniqueItems on a long array`,
    'schema_violation',
  ),
  schema_recursion: defineFieldReason<{ event_type: string }>(
    ({ event_type }) => `reaches an infinitely recursive $ref in the schema of ${event_type}`,
    'schema_violation',
  ),
  schema_unsupported_draft: defineFieldReason<{ draft: string }>(
    ({ draft }) => `has the unsupported $schema ${draft}. Use draft 7, 2019-09 or 2020-12`,
  ),
  schema_unresolved_ref: defineFieldReason<{ ref: string }>(
    ({ ref }) => `has the $ref ${ref}, which does not resolve within the schema`,
  ),
  schema_recursive_ref: defineFieldReason('has an infinitely recursive $ref'),
  schema_invalid_pattern: defineFieldReason<{ message: string }>(
    ({ message }) => `has an invalid pattern: ${message}`,
  ),
  schema_invalid_keyword: defineFieldReason<{ pointer: string; message: string }>(
    ({ pointer, message }) => `is not a valid JSON Schema: ${pointer} ${message}`,
  ),
  schema_not_compilable: defineFieldReason<{ message: string }>(
    ({ message }) => `cannot be compiled: ${message}`,
  ),
}

const ENDPOINT_REASONS = {
  invalid_url: defineFieldReason('must be a URL that starts with https://'),
  url_credentials_not_encoded: defineFieldReason(
    'has a reserved character in its user name or password: percent-encode it, such as %23 for #, %2F for / and %3F for ?',
  ),
  url_port_zero: defineFieldReason('must not have port 0'),
  url_too_long: defineFieldReason<LimitParams>(
    ({ limit }) => `must have at most ${limit} characters once encoded`,
    'limit_exceeded',
  ),
  address_not_public: defineReason<{ host: string; field?: string }>(
    'blocked_address',
    ({ host }) =>
      `${host} is an address that is not on the public internet. The operator can allow it with --allow-network.`,
  ),
  // The resolved address is omitted: it would disclose the operator's network to a tenant.
  host_not_public: defineReason<{ host: string; field?: string }>(
    'blocked_address',
    ({ host }) =>
      `${host} resolves to an address that is not on the public internet. The operator can allow it with --allow-network.`,
  ),
  https_required: defineReason<{ host: string; field?: string }>(
    'insecure_url',
    ({ host }) =>
      `Use https:// for ${host}. Plain http:// is only for hosts in --allow-network, unless --allow-http is set.`,
  ),
  invalid_event_type_pattern: defineFieldReason(
    'must be a type such as deal.won, or a wildcard such as deal.*',
  ),
  invalid_filter_path: defineFieldReason('must be a path under data, such as data.stage'),
  inexact_filter_number: defineFieldReason(
    'has a number that cannot be compared exactly. Publish such a value as a string',
  ),
  not_allowed_for_pull: defineFieldReason('cannot be set on a pull endpoint'),
  too_many_endpoints: defineReason<LimitParams>(
    'limit_exceeded',
    ({ limit }) => `A tenant may have at most ${limit} endpoints (--max-endpoints).`,
  ),
  endpoint_disabled: defineReason('endpoint_disabled', 'The endpoint is disabled. Enable it first.'),
  endpoint_deleted: defineReason('endpoint_deleted', 'The endpoint of this delivery was deleted.'),
  wrong_endpoint_kind: defineReason<{ expected: string; actual: string }>(
    'wrong_endpoint_kind',
    ({ expected, actual }) => `This operation is for ${expected} endpoints, and this one is ${actual}.`,
  ),
  concurrent_change: defineReason(
    'concurrent_change',
    'The update conflicted with concurrent updates of this endpoint. Try again.',
  ),
  already_succeeded: defineReason(
    'already_succeeded',
    'This delivery has succeeded. Use replay to send its event again.',
  ),
  attempt_in_progress: defineReason(
    'attempt_in_progress',
    'An attempt of this delivery is in progress. Try again when it has finished.',
  ),
  too_many_jobs: defineReason<LimitParams>(
    'too_many_jobs',
    ({ limit }) => `This endpoint has ${limit} running jobs. Wait for one to finish, or cancel it.`,
  ),
}

const CREDENTIAL_REASONS = {
  invalid_secret_characters: defineFieldReason('must be printable ASCII, with no space'),
  standard_secret_not_base64: defineFieldReason(
    'needs base64 after whsec_ in the secret, for the standard and svix schemes',
  ),
  standard_secret_length: defineFieldReason<{ min: number; max: number; size: number }>(
    ({ min, max, size }) =>
      `needs a secret of ${min} to ${max} bytes for the standard and svix schemes, not ${size}`,
  ),
  too_many_secrets: defineReason<LimitParams>(
    'too_many_secrets',
    ({ limit }) =>
      `This endpoint already signs with ${limit} secrets. Wait for one to expire, or rotate with overlap_seconds 0.`,
  ),
  invalid_header_name: defineFieldReason('is not a valid header name'),
  invalid_header_value: defineFieldReason('must be printable ASCII, on one line'),
  reserved_header: defineFieldReason<{ name: string }>('is a header that the sender sets itself'),
  duplicate_header: defineFieldReason('is given twice'),
  conflicting_authorization: defineFieldReason<{ other_field: string }>(
    ({ other_field }) =>
      `cannot be used with the credentials in ${other_field}: a request has one Authorization header`,
  ),
  token_url_has_credentials: defineFieldReason(
    'must not contain credentials: set client_id and client_secret instead',
  ),
  url_origin_changed: defineFieldReason(
    'must be given again, or cleared with null, when the URL changes to another origin',
    'credentials_required',
  ),
  token_url_origin_changed: defineFieldReason(
    'must be given again, or cleared with null, when the token URL has a new origin',
    'credentials_required',
  ),
  tls_empty: defineFieldReason('must have ca, or cert and key'),
  tls_requires_https: defineFieldReason('needs an https:// URL'),
  tls_pair_incomplete: defineFieldReason<{ other_field: string }>(
    ({ other_field }) => `is required with ${other_field}`,
  ),
  tls_key_mismatch: defineFieldReason('is not the key of tls.cert'),
  tls_unusable: defineFieldReason<{ error_code: string }>(
    ({ error_code }) => `must be usable for TLS (${error_code})`,
  ),
  invalid_certificate: defineFieldReason<{ error_code: string }>(
    ({ error_code }) => `must be certificates in PEM (${error_code})`,
  ),
  invalid_private_key: defineFieldReason<{ error_code: string }>(
    ({ error_code }) => `must be a private key in PEM, with no passphrase (${error_code})`,
  ),
  certificate_expired: defineFieldReason<{ expired_at: string }>(
    ({ expired_at }) => `expired on ${expired_at}`,
  ),
}

const SERVER_REASONS = {
  commit_queue_full: defineReason(
    'overloaded',
    'The queue of events waiting to be stored is full. Try again shortly.',
  ),
  request_buffer_full: defineReason(
    'overloaded',
    'Too many large requests are in progress. Try again shortly.',
  ),
  too_many_tests: defineReason<LimitParams>(
    'overloaded',
    ({ limit }) => `A tenant may have at most ${limit} test requests in progress. Try again shortly.`,
  ),
  internal_error: defineReason(
    'internal_error',
    "An internal error occurred. The server's log has the cause, under this request_id.",
  ),
  body_already_read: defineReason(
    'internal_error',
    'The body has already been read. Mount Lacre before any body parser.',
  ),
  shutting_down: defineReason('unavailable', 'This node is shutting down. Try again shortly.'),
  database_unavailable: defineReason('unavailable', 'The database is not available. Try again shortly.'),
  database_timeout: defineReason<{ timeout_ms: number }>(
    'unavailable',
    ({ timeout_ms }) => `The database did not respond within ${timeout_ms} ms.`,
  ),
  database_write_failed: defineReason('unavailable', 'The last write to the database failed.'),
  database_check_failed: defineReason(
    'unavailable',
    "The database check failed. The server's log has the cause.",
  ),
  schema_version_changed: defineReason(
    'unavailable',
    'The database was migrated by a newer Lacre. Upgrade this node.',
  ),
  encryption_key_changed: defineReason(
    'unavailable',
    'The encryption key has been changed. Restart this node with the new one.',
  ),
  idempotency_contention: defineReason(
    'unavailable',
    'The commit repeatedly conflicted with other nodes on the same idempotency keys. Try again.',
  ),
  commit_stalled: defineReason('unavailable', 'A commit has stalled.'),
  dispatcher_stalled: defineReason('unavailable', 'The dispatcher has stalled.'),
  attempt_write_failed: defineReason<{ count: number }>(
    'unavailable',
    ({ count }) => `Failed to write attempt results to the database; ${count} results are buffered.`,
  ),
}

export const REASON_DEFINITIONS = {
  ...REQUEST_REASONS,
  ...ACCESS_REASONS,
  ...VALUE_REASONS,
  ...EVENT_REASONS,
  ...SCHEMA_REASONS,
  ...ENDPOINT_REASONS,
  ...CREDENTIAL_REASONS,
  ...SERVER_REASONS,
}

export type ProblemReason = keyof typeof REASON_DEFINITIONS
export const PROBLEM_REASONS = Object.keys(REASON_DEFINITIONS) as ProblemReason[]

export type ReasonParams<Reason extends ProblemReason> = Parameters<
  (typeof REASON_DEFINITIONS)[Reason]['formatDetail']
>[0]
