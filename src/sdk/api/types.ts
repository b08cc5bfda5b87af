// Generated from the server's routes by `npm run api-types`. Do not edit.

/**
 * A signature scheme.
 */
export type Scheme = 'timestamped' | 'standard' | 'ed25519' | 'svix'
/**
 * The category of a failed attempt. See [attempt errors](#attempt-errors).
 */
export type AttemptError =
  'http_status' | 'redirect' | 'timeout' | 'dns' | 'tls' | 'connection' | 'blocked_address' | 'auth'
/**
 * The exact cause of a failed attempt: one of the [attempt errors](#attempt-errors).
 */
export type AttemptErrorReason =
  | 'http_status'
  | 'redirect'
  | 'response_timeout'
  | 'ack_timeout'
  | 'dns_not_found'
  | 'dns_lookup_failed'
  | 'certificate_expired'
  | 'certificate_not_yet_valid'
  | 'certificate_host_mismatch'
  | 'certificate_self_signed'
  | 'certificate_untrusted'
  | 'client_certificate_required'
  | 'client_certificate_rejected'
  | 'tls_not_supported'
  | 'tls_handshake_rejected'
  | 'tls_handshake_interrupted'
  | 'tls_handshake_failed'
  | 'connection_refused'
  | 'connection_closed'
  | 'connection_failed'
  | 'host_unreachable'
  | 'invalid_http_response'
  | 'unexpected_interim_response'
  | 'proxy_unreachable'
  | 'proxy_auth_failed'
  | 'proxy_connect_failed'
  | 'file_descriptor_limit'
  | 'internal_error'
  | 'address_not_public'
  | 'https_required'
  | 'token_request_failed'
  | 'token_request_rejected'
  | 'token_response_invalid'
/**
 * The category of an error: one of the [error codes](#error-codes).
 */
export type ProblemCode =
  | 'malformed_json'
  | 'malformed_request'
  | 'unauthorized'
  | 'link_expired'
  | 'forbidden'
  | 'not_found'
  | 'method_not_allowed'
  | 'request_timeout'
  | 'idempotency_conflict'
  | 'attempt_in_progress'
  | 'already_succeeded'
  | 'endpoint_disabled'
  | 'endpoint_deleted'
  | 'wrong_endpoint_kind'
  | 'too_many_secrets'
  | 'too_many_jobs'
  | 'concurrent_change'
  | 'tenant_erasing'
  | 'payload_too_large'
  | 'unsupported_media_type'
  | 'invalid_value'
  | 'unknown_field'
  | 'limit_exceeded'
  | 'blocked_address'
  | 'insecure_url'
  | 'credentials_required'
  | 'schema_violation'
  | 'overloaded'
  | 'headers_too_large'
  | 'internal_error'
  | 'unavailable'
/**
 * The exact cause of an error: one of the [error reasons](#error-reasons).
 */
export type ProblemReason =
  | 'invalid_http'
  | 'invalid_request'
  | 'invalid_path_encoding'
  | 'path_segment_too_long'
  | 'path_not_found'
  | 'resource_not_found'
  | 'method_not_allowed'
  | 'request_timeout'
  | 'headers_too_large'
  | 'unsupported_media_type'
  | 'body_too_large'
  | 'event_body_too_large'
  | 'body_not_object'
  | 'invalid_utf8'
  | 'json_syntax_error'
  | 'json_truncated'
  | 'json_too_deep'
  | 'missing_key'
  | 'invalid_key'
  | 'link_expired'
  | 'role_not_allowed'
  | 'tenant_not_allowed'
  | 'tenant_reserved'
  | 'tenant_erasing'
  | 'tenant_required_for_role'
  | 'tenant_not_allowed_for_role'
  | 'required'
  | 'empty'
  | 'unknown_field'
  | 'duplicate_field'
  | 'wrong_type'
  | 'not_in_enum'
  | 'too_long'
  | 'too_short'
  | 'too_many_items'
  | 'duplicate_items'
  | 'above_maximum'
  | 'below_minimum'
  | 'control_characters'
  | 'invalid_time'
  | 'time_out_of_range'
  | 'invalid_time_range'
  | 'invalid_cursor'
  | 'invalid_email'
  | 'invalid_event_type'
  | 'data_too_large'
  | 'too_many_deliveries'
  | 'batch_too_large'
  | 'data_not_serializable'
  | 'invalid_raw_data'
  | 'idempotency_type_mismatch'
  | 'idempotency_data_mismatch'
  | 'idempotency_header_mismatch'
  | 'idempotency_header_in_batch'
  | 'schema_mismatch'
  | 'schema_timeout'
  | 'schema_recursion'
  | 'schema_unsupported_draft'
  | 'schema_unresolved_ref'
  | 'schema_recursive_ref'
  | 'schema_invalid_pattern'
  | 'schema_invalid_keyword'
  | 'schema_not_compilable'
  | 'invalid_url'
  | 'url_credentials_not_encoded'
  | 'url_port_zero'
  | 'url_too_long'
  | 'address_not_public'
  | 'host_not_public'
  | 'https_required'
  | 'invalid_event_type_pattern'
  | 'invalid_filter_path'
  | 'inexact_filter_number'
  | 'not_allowed_for_pull'
  | 'too_many_endpoints'
  | 'endpoint_disabled'
  | 'endpoint_deleted'
  | 'wrong_endpoint_kind'
  | 'concurrent_change'
  | 'already_succeeded'
  | 'attempt_in_progress'
  | 'too_many_jobs'
  | 'invalid_secret_characters'
  | 'standard_secret_not_base64'
  | 'standard_secret_length'
  | 'too_many_secrets'
  | 'invalid_header_name'
  | 'invalid_header_value'
  | 'reserved_header'
  | 'duplicate_header'
  | 'conflicting_authorization'
  | 'token_url_has_credentials'
  | 'url_origin_changed'
  | 'token_url_origin_changed'
  | 'tls_empty'
  | 'tls_requires_https'
  | 'tls_pair_incomplete'
  | 'tls_key_mismatch'
  | 'tls_unusable'
  | 'invalid_certificate'
  | 'invalid_private_key'
  | 'certificate_expired'
  | 'commit_queue_full'
  | 'request_buffer_full'
  | 'too_many_tests'
  | 'internal_error'
  | 'body_already_read'
  | 'shutting_down'
  | 'database_unavailable'
  | 'database_timeout'
  | 'database_write_failed'
  | 'database_check_failed'
  | 'schema_version_changed'
  | 'encryption_key_changed'
  | 'idempotency_contention'
  | 'commit_stalled'
  | 'dispatcher_stalled'
  | 'attempt_write_failed'
/**
 * The state of a delivery. It is `pending` while it waits for an attempt or is being sent.
 */
export type DeliveryStatus = 'pending' | 'succeeded' | 'failed'
/**
 * The language of the portal or of an email.
 */
export type Locale = 'pt-BR' | 'en'
/**
 * The role of a key or portal link, which determines the operations that it may call.
 */
export type Role = 'admin' | 'publish' | 'manager' | 'viewer'
/**
 * How far back the statistics go. `1h` is counted by minute, and the others by hour.
 */
export type StatsRange = '1h' | '24h' | '7d' | '30d'

export interface Operations {
  createEndpoint: {
    query: undefined
    body: EndpointCreate
    response: CreatedEndpoint
  }
  listEndpoints: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Returns only failing, or only disabled, endpoints.
       */
      health?: 'failing' | 'disabled'
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Endpoint[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  getEndpoint: {
    query: undefined
    body: undefined
    response: Endpoint
  }
  updateEndpoint: {
    query: undefined
    body: EndpointUpdate
    response: Endpoint
  }
  deleteEndpoint: {
    query: undefined
    body: undefined
    response: undefined
  }
  rotateSecret: {
    query: undefined
    body: RotateRequest
    response: Rotation
  }
  testEndpoint: {
    query: undefined
    body: undefined
    response: TestResult
  }
  pullDeliveries: {
    query: undefined
    body: PullRequest
    response: {
      /**
       * The deliveries, earliest due first.
       */
      data: PulledDelivery[]
    }
  }
  acknowledgeDeliveries: {
    query: undefined
    body: {
      /**
       * The `delivery_id` of each processed delivery.
       *
       * @minItems 1
       * @maxItems 1000
       */
      delivery_ids: string[]
    }
    response: {
      /**
       * How many of `delivery_ids` this endpoint has pulled.
       */
      acknowledged: number
    }
  }
  publishEvent: {
    query: undefined
    body: EventCreate
    response: Receipt
  }
  listEvents: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Filters by exact event type.
       */
      type?: string
      /**
       * The inclusive lower bound of `created_at`.
       */
      since?: string
      /**
       * The exclusive upper bound of `created_at`.
       */
      until?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: StoredEvent[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  publishBatch: {
    query: undefined
    body: {
      /**
       * The events, in order.
       *
       * @minItems 1
       * @maxItems 1000
       */
      events: EventCreate[]
    }
    response: {
      /**
       * One receipt for each event, in order.
       */
      data: Receipt[]
    }
  }
  getEvent: {
    query: undefined
    body: undefined
    response: EventDetail
  }
  listRefusals: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Refusal[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  getRefusal: {
    query: undefined
    body: undefined
    response: RefusalDetail
  }
  discardRefusal: {
    query: undefined
    body: undefined
    response: undefined
  }
  retryRefusal: {
    query: undefined
    body: undefined
    response: Receipt
  }
  listDeliveries: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Filters by endpoint.
       */
      endpoint_id?: string
      /**
       * Filters by event.
       */
      event_id?: string
      /**
       * Filters by exact event type.
       */
      type?: string
      status?: DeliveryStatus
      /**
       * The inclusive lower bound of `created_at`.
       */
      since?: string
      /**
       * The exclusive upper bound of `created_at`.
       */
      until?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Delivery[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  getDelivery: {
    query: undefined
    body: undefined
    response: DeliveryDetail
  }
  retryDelivery: {
    query: undefined
    body: undefined
    response: Delivery
  }
  recoverEndpoint: {
    query: undefined
    body: RecoverRequest
    response: Job
  }
  replayEndpoint: {
    query: undefined
    body: ReplayRequest
    response: Job
  }
  listJobs: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Filters by endpoint.
       */
      endpoint_id?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Job[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  getJob: {
    query: undefined
    body: undefined
    response: Job
  }
  cancelJob: {
    query: undefined
    body: undefined
    response: Job
  }
  listNotifications: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Returns only unread (`true`) or only read (`false`) notifications.
       */
      unread?: boolean
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Notification[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  readNotification: {
    query: undefined
    body: undefined
    response: Notification
  }
  putEventType: {
    query: undefined
    body: EventTypeInput
    response: EventType
  }
  getEventType: {
    query: undefined
    body: undefined
    response: EventType
  }
  deleteEventType: {
    query: undefined
    body: undefined
    response: undefined
  }
  listEventTypes: {
    query: {
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: EventType[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  listTenants: {
    query: {
      /**
       * Filters by a substring of the id or the name.
       */
      search?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: Tenant[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  getTenant: {
    query: undefined
    body: undefined
    response: Tenant
  }
  updateTenant: {
    query: undefined
    body: TenantUpdate
    response: Tenant
  }
  eraseTenant: {
    query: undefined
    body: undefined
    response: undefined
  }
  getCaller: {
    query: undefined
    body: undefined
    response: Caller
  }
  createApiKey: {
    query: undefined
    body: ApiKeyCreate
    response: CreatedApiKey
  }
  listApiKeys: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: ApiKey[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  deleteApiKey: {
    query: undefined
    body: undefined
    response: undefined
  }
  createPortalLink: {
    query: undefined
    body: PortalLinkCreate
    response: CreatedPortalLink
  }
  listPortalLinks: {
    query: {
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: PortalLink[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  deletePortalLink: {
    query: undefined
    body: undefined
    response: undefined
  }
  getStats: {
    query: {
      range?: StatsRange
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Filters by endpoint.
       */
      endpoint_id?: string
    }
    body: undefined
    response: Stats
  }
  getOverview: {
    query: undefined
    body: undefined
    response: Overview
  }
  listAudit: {
    query: {
      /**
       * Filters by tenant. Defaults to the key's tenant, or to all if the key has none.
       */
      tenant?: string
      /**
       * Filters by the id of the changed object.
       */
      target?: string
      /**
       * The inclusive lower bound of `created_at`.
       */
      since?: string
      /**
       * The exclusive upper bound of `created_at`.
       */
      until?: string
      /**
       * The page size.
       */
      limit?: number
      /**
       * The `next_cursor` of the previous page.
       */
      cursor?: string
    }
    body: undefined
    response: {
      /**
       * One page of the list.
       */
      data: AuditEntry[]
      /**
       * The `cursor` of the next page. Null on the last page.
       */
      next_cursor: string | null
    }
  }
  refusal: ProblemDocument
}
/**
 * The settings of a new endpoint.
 */
export interface EndpointCreate {
  /**
   * Where requests are sent. A push endpoint must have one. Credentials in it are removed and sent as Basic authentication.
   */
  url?: string
  /**
   * Free text that describes the endpoint.
   */
  description?: string | null
  /**
   * The event types to deliver: exact types, or wildcards such as `deal.*`. Null, the default, means all types. `[]` is invalid.
   *
   * @minItems 1
   * @maxItems 500
   */
  event_types?: string[] | null
  /**
   * Conditions on `data`, such as `{"data.stage": "won"}`. Every path must equal its value, or one value in its array.
   */
  filter?: {
    /**
     * @minItems 1
     * @maxItems 1000
     */
    [k: string]: string | number | boolean | null | (string | number | boolean | null)[]
  } | null
  /**
   * How requests are signed.
   *
   * @minItems 1
   * @maxItems 4
   */
  schemes?: Scheme[]
  /**
   * If false, the request body is the event's `data` alone.
   */
  envelope?: boolean
  /**
   * If true, events are delivered one at a time, in the order of acceptance.
   */
  ordered?: boolean
  /**
   * The maximum attempts per second, across all nodes. Null means no limit.
   */
  rate_limit?: number | null
  /**
   * The maximum concurrent attempts, across all nodes. Null means that it adapts to the receiver.
   */
  max_concurrency?: number | null
  /**
   * The timeout of an attempt. Null means the server's `--timeout`.
   */
  timeout_seconds?: number | null
  /**
   * The delays between attempts, in seconds. `[]` means one attempt. Null means the server's `--retry-schedule`.
   *
   * @maxItems 50
   */
  retry_schedule?: number[] | null
  /**
   * Custom request headers, which replace all stored ones. A header that Lacre or HTTP itself sets is invalid.
   */
  headers?: {
    [k: string]: string
  } | null
  /**
   * Authenticates requests with the OAuth2 client credentials grant.
   */
  oauth2?: {
    /**
     * The URL of the token endpoint.
     */
    token_url: string
    /**
     * The client id.
     */
    client_id: string
    /**
     * The `scope` of the token request.
     */
    scope?: string
    /**
     * The `audience` of the token request.
     */
    audience?: string
    /**
     * Sends the client credentials as Basic authentication (the default) or in the form body.
     */
    auth_method?: 'basic' | 'post'
    /**
     * The client secret. It is never returned.
     */
    client_secret: string
  } | null
  /**
   * A private CA, a client certificate with its key, or both, in PEM.
   */
  tls?: {
    /**
     * CA certificates, which replace the public authorities for this receiver.
     */
    ca?: string
    /**
     * The client certificate.
     */
    cert?: string
    /**
     * The private key of `cert`, without a passphrase.
     */
    key?: string
  } | null
  /**
   * The tenant. Defaults to the key's tenant, or to `default` if the key has none.
   */
  tenant?: string
  /**
   * Lacre sends requests to a `push` endpoint. A `pull` endpoint fetches its deliveries. It cannot change.
   */
  kind?: 'push' | 'pull'
  /**
   * Your own signing secret, in printable ASCII without spaces. By default one is generated.
   */
  secret?: string
}
/**
 * A new endpoint with its signing secret.
 */
export interface CreatedEndpoint {
  /**
   * The id of the endpoint.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * Nothing is queued for a disabled endpoint.
   */
  status: 'enabled' | 'disabled'
  /**
   * Why the endpoint is disabled: by an update (`manual`), after failing for `--disable-after` (`failing`), or by a 410 response (`gone`).
   */
  disabled_reason: 'manual' | 'failing' | 'gone' | null
  /**
   * The first failed attempt since the last successful delivery.
   */
  failing_since: string | null
  /**
   * Lacre sends requests to a `push` endpoint. A `pull` endpoint fetches its deliveries. It cannot change.
   */
  kind: 'push' | 'pull'
  /**
   * The URL, without credentials. Null for a pull endpoint.
   */
  url: string | null
  /**
   * Free text that describes the endpoint.
   */
  description: string | null
  /**
   * The event types to deliver: exact types, or wildcards such as `deal.*`. Null, the default, means all types. `[]` is invalid.
   *
   * @minItems 1
   * @maxItems 500
   */
  event_types: string[] | null
  /**
   * Conditions on `data`, such as `{"data.stage": "won"}`. Every path must equal its value, or one value in its array.
   */
  filter: {
    /**
     * @minItems 1
     * @maxItems 1000
     */
    [k: string]: string | number | boolean | null | (string | number | boolean | null)[]
  } | null
  /**
   * How requests are signed.
   *
   * @minItems 1
   * @maxItems 4
   */
  schemes: Scheme[]
  /**
   * If false, the request body is the event's `data` alone.
   */
  envelope: boolean
  /**
   * If true, events are delivered one at a time, in the order of acceptance.
   */
  ordered: boolean
  /**
   * The maximum attempts per second, across all nodes. Null means no limit.
   */
  rate_limit: number | null
  /**
   * The maximum concurrent attempts, across all nodes. Null means that it adapts to the receiver.
   */
  max_concurrency: number | null
  /**
   * The timeout of an attempt. Null means the server's `--timeout`.
   */
  timeout_seconds: number | null
  /**
   * The delays between attempts, in seconds. `[]` means one attempt. Null means the server's `--retry-schedule`.
   *
   * @maxItems 50
   */
  retry_schedule: number[] | null
  /**
   * The names of the custom headers, never their values.
   */
  header_names: string[]
  /**
   * Whether credentials from the URL are stored.
   */
  basic_auth: boolean
  /**
   * The OAuth2 settings, without the secret.
   */
  oauth2: {
    /**
     * The URL of the token endpoint.
     */
    token_url: string
    /**
     * The client id.
     */
    client_id: string
    /**
     * The `scope` of the token request.
     */
    scope?: string
    /**
     * The `audience` of the token request.
     */
    audience?: string
    /**
     * Sends the client credentials as Basic authentication (the default) or in the form body.
     */
    auth_method?: 'basic' | 'post'
  } | null
  /**
   * Which TLS settings are stored.
   */
  tls: {
    /**
     * Whether a private CA is stored.
     */
    ca: boolean
    /**
     * Whether a client certificate is stored.
     */
    client_certificate: boolean
  } | null
  /**
   * The verification key of the `ed25519` scheme. Null without that scheme.
   */
  public_key: string | null
  /**
   * When the previous secret stops signing. Null if no previous secret is valid.
   */
  previous_secret_expires_at: string | null
  /**
   * When it was created.
   */
  created_at: string
  /**
   * When it was last changed.
   */
  updated_at: string
  /**
   * The signing secret. Only this response contains it.
   */
  secret: string
  /**
   * The secret in `whsec_` form. Present with the `standard` and `svix` schemes.
   */
  standard_secret?: string
}
/**
 * A destination of one tenant's events.
 */
export interface Endpoint {
  /**
   * The id of the endpoint.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * Nothing is queued for a disabled endpoint.
   */
  status: 'enabled' | 'disabled'
  /**
   * Why the endpoint is disabled: by an update (`manual`), after failing for `--disable-after` (`failing`), or by a 410 response (`gone`).
   */
  disabled_reason: 'manual' | 'failing' | 'gone' | null
  /**
   * The first failed attempt since the last successful delivery.
   */
  failing_since: string | null
  /**
   * Lacre sends requests to a `push` endpoint. A `pull` endpoint fetches its deliveries. It cannot change.
   */
  kind: 'push' | 'pull'
  /**
   * The URL, without credentials. Null for a pull endpoint.
   */
  url: string | null
  /**
   * Free text that describes the endpoint.
   */
  description: string | null
  /**
   * The event types to deliver: exact types, or wildcards such as `deal.*`. Null, the default, means all types. `[]` is invalid.
   *
   * @minItems 1
   * @maxItems 500
   */
  event_types: string[] | null
  /**
   * Conditions on `data`, such as `{"data.stage": "won"}`. Every path must equal its value, or one value in its array.
   */
  filter: {
    /**
     * @minItems 1
     * @maxItems 1000
     */
    [k: string]: string | number | boolean | null | (string | number | boolean | null)[]
  } | null
  /**
   * How requests are signed.
   *
   * @minItems 1
   * @maxItems 4
   */
  schemes: Scheme[]
  /**
   * If false, the request body is the event's `data` alone.
   */
  envelope: boolean
  /**
   * If true, events are delivered one at a time, in the order of acceptance.
   */
  ordered: boolean
  /**
   * The maximum attempts per second, across all nodes. Null means no limit.
   */
  rate_limit: number | null
  /**
   * The maximum concurrent attempts, across all nodes. Null means that it adapts to the receiver.
   */
  max_concurrency: number | null
  /**
   * The timeout of an attempt. Null means the server's `--timeout`.
   */
  timeout_seconds: number | null
  /**
   * The delays between attempts, in seconds. `[]` means one attempt. Null means the server's `--retry-schedule`.
   *
   * @maxItems 50
   */
  retry_schedule: number[] | null
  /**
   * The names of the custom headers, never their values.
   */
  header_names: string[]
  /**
   * Whether credentials from the URL are stored.
   */
  basic_auth: boolean
  /**
   * The OAuth2 settings, without the secret.
   */
  oauth2: {
    /**
     * The URL of the token endpoint.
     */
    token_url: string
    /**
     * The client id.
     */
    client_id: string
    /**
     * The `scope` of the token request.
     */
    scope?: string
    /**
     * The `audience` of the token request.
     */
    audience?: string
    /**
     * Sends the client credentials as Basic authentication (the default) or in the form body.
     */
    auth_method?: 'basic' | 'post'
  } | null
  /**
   * Which TLS settings are stored.
   */
  tls: {
    /**
     * Whether a private CA is stored.
     */
    ca: boolean
    /**
     * Whether a client certificate is stored.
     */
    client_certificate: boolean
  } | null
  /**
   * The verification key of the `ed25519` scheme. Null without that scheme.
   */
  public_key: string | null
  /**
   * When the previous secret stops signing. Null if no previous secret is valid.
   */
  previous_secret_expires_at: string | null
  /**
   * When it was created.
   */
  created_at: string
  /**
   * When it was last changed.
   */
  updated_at: string
}
/**
 * The settings to change. An omitted field keeps its value.
 */
export interface EndpointUpdate {
  /**
   * Where requests are sent. A push endpoint must have one. Credentials in it are removed and sent as Basic authentication.
   */
  url?: string
  /**
   * Free text that describes the endpoint.
   */
  description?: string | null
  /**
   * The event types to deliver: exact types, or wildcards such as `deal.*`. Null, the default, means all types. `[]` is invalid.
   *
   * @minItems 1
   * @maxItems 500
   */
  event_types?: string[] | null
  /**
   * Conditions on `data`, such as `{"data.stage": "won"}`. Every path must equal its value, or one value in its array.
   */
  filter?: {
    /**
     * @minItems 1
     * @maxItems 1000
     */
    [k: string]: string | number | boolean | null | (string | number | boolean | null)[]
  } | null
  /**
   * How requests are signed.
   *
   * @minItems 1
   * @maxItems 4
   */
  schemes?: Scheme[]
  /**
   * If false, the request body is the event's `data` alone.
   */
  envelope?: boolean
  /**
   * If true, events are delivered one at a time, in the order of acceptance.
   */
  ordered?: boolean
  /**
   * The maximum attempts per second, across all nodes. Null means no limit.
   */
  rate_limit?: number | null
  /**
   * The maximum concurrent attempts, across all nodes. Null means that it adapts to the receiver.
   */
  max_concurrency?: number | null
  /**
   * The timeout of an attempt. Null means the server's `--timeout`.
   */
  timeout_seconds?: number | null
  /**
   * The delays between attempts, in seconds. `[]` means one attempt. Null means the server's `--retry-schedule`.
   *
   * @maxItems 50
   */
  retry_schedule?: number[] | null
  /**
   * Custom request headers, which replace all stored ones. A header that Lacre or HTTP itself sets is invalid.
   */
  headers?: {
    [k: string]: string
  } | null
  /**
   * Authenticates requests with the OAuth2 client credentials grant.
   */
  oauth2?: {
    /**
     * The URL of the token endpoint.
     */
    token_url: string
    /**
     * The client id.
     */
    client_id: string
    /**
     * The `scope` of the token request.
     */
    scope?: string
    /**
     * The `audience` of the token request.
     */
    audience?: string
    /**
     * Sends the client credentials as Basic authentication (the default) or in the form body.
     */
    auth_method?: 'basic' | 'post'
    /**
     * The client secret. It is never returned.
     */
    client_secret: string
  } | null
  /**
   * A private CA, a client certificate with its key, or both, in PEM.
   */
  tls?: {
    /**
     * CA certificates, which replace the public authorities for this receiver.
     */
    ca?: string
    /**
     * The client certificate.
     */
    cert?: string
    /**
     * The private key of `cert`, without a passphrase.
     */
    key?: string
  } | null
  /**
   * Nothing is queued for a disabled endpoint.
   */
  status?: 'enabled' | 'disabled'
  /**
   * Clears the stored credentials of the URL.
   */
  basic_auth?: false
}
/**
 * The options of a secret rotation.
 */
export interface RotateRequest {
  /**
   * How long the previous secret keeps signing. Defaults to the server's `--rotation-overlap`. 0 expires every previous secret immediately.
   */
  overlap_seconds?: number
}
/**
 * The new secret of an endpoint.
 */
export interface Rotation {
  /**
   * The signing secret. Only this response contains it.
   */
  secret: string
  /**
   * The secret in `whsec_` form. Present with the `standard` and `svix` schemes.
   */
  standard_secret?: string
  /**
   * The new verification key. Present with the `ed25519` scheme.
   */
  public_key?: string
  /**
   * When the previous secret stops signing. Null if no previous secret is valid.
   */
  previous_secret_expires_at: string | null
}
/**
 * The result of a test request.
 */
export interface TestResult {
  /**
   * Whether the receiver responded with a 2xx status.
   */
  ok: boolean
  /**
   * How long the attempt took.
   */
  duration_ms: number
  /**
   * The HTTP status of the response. Null if there was none.
   */
  status_code: number | null
  /**
   * The category of the failure. Null on success.
   */
  error: AttemptError | null
  /**
   * A stable code for the exact cause. Null on success.
   */
  error_reason: AttemptErrorReason | null
  /**
   * The cause as an English sentence, which may change. Null on success.
   */
  error_detail: string | null
  /**
   * The first 4 KiB of the response body, as text.
   */
  response_body: string | null
}
/**
 * The options of a pull.
 */
export interface PullRequest {
  /**
   * The maximum number of deliveries. A response also ends at 4 MiB of `data`.
   */
  limit?: number
  /**
   * How long to wait if no delivery is due.
   */
  wait_seconds?: number
}
/**
 * A delivery that a pull endpoint fetched.
 */
export interface PulledDelivery {
  /**
   * The id to acknowledge.
   */
  delivery_id: string
  /**
   * The headers that a push would have, signed at the pull.
   */
  headers: {
    [k: string]: string
  }
  /**
   * The body that a push would have.
   */
  body: string
}
/**
 * An event to publish.
 */
export interface EventCreate {
  /**
   * The event type, such as `deal.won`: letters, digits and `_ . : / -`.
   */
  type: string
  /**
   * Any JSON value, delivered byte for byte. At most `--max-data-size` (1 MiB by default), and 128 levels deep.
   */
  data: unknown
  /**
   * The tenant. Defaults to the key's tenant, or to `default` if the key has none.
   */
  tenant?: string
  /**
   * When the event occurred. Defaults to the time of acceptance.
   */
  timestamp?: string
  /**
   * Makes the publish safe to repeat: the same key in the same tenant returns the first event's receipt, and sends nothing new.
   */
  idempotency_key?: string
}
/**
 * The result of publishing one event.
 */
export interface Receipt {
  /**
   * The id of the event.
   */
  id: string
  /**
   * The number of endpoints that the event was queued for.
   */
  deliveries: number
}
/**
 * A published event.
 */
export interface StoredEvent {
  /**
   * The id of the event.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The event type.
   */
  type: string
  /**
   * When the event occurred.
   */
  timestamp: string
  /**
   * The key that it was published with.
   */
  idempotency_key: string | null
  /**
   * The number of endpoints that the event was queued for.
   */
  deliveries: number
  /**
   * When it was accepted.
   */
  created_at: string
  /**
   * The published JSON value, byte for byte.
   */
  data: unknown
}
/**
 * A published event, with its data also as text.
 */
export interface EventDetail {
  /**
   * The id of the event.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The event type.
   */
  type: string
  /**
   * When the event occurred.
   */
  timestamp: string
  /**
   * The key that it was published with.
   */
  idempotency_key: string | null
  /**
   * The number of endpoints that the event was queued for.
   */
  deliveries: number
  /**
   * When it was accepted.
   */
  created_at: string
  /**
   * The published JSON value, byte for byte.
   */
  data: unknown
  /**
   * `data` as JSON text, for parsers that round numbers.
   */
  data_text: string
}
/**
 * An outbox event that was rejected after its transaction committed.
 */
export interface Refusal {
  /**
   * The id of the event.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The event type.
   */
  type: string
  /**
   * When the event occurred.
   */
  timestamp: string
  /**
   * The key that it was published with.
   */
  idempotency_key: string | null
  code: ProblemCode
  /**
   * The exact cause. Null if it was stored before reasons existed.
   */
  reason: ProblemReason | null
  /**
   * The values in `detail`. Null if `reason` is null.
   */
  params: ProblemParams | null
  /**
   * The cause as an English sentence.
   */
  detail: string
  /**
   * When the event was written to the outbox.
   */
  created_at: string
  /**
   * When it was rejected.
   */
  refused_at: string
}
/**
 * The values in `detail`, by name. The `reason` determines the names.
 */
export interface ProblemParams {
  [k: string]: string | number | string[]
}
/**
 * A refusal with the data of its event.
 */
export interface RefusalDetail {
  /**
   * The id of the event.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The event type.
   */
  type: string
  /**
   * When the event occurred.
   */
  timestamp: string
  /**
   * The key that it was published with.
   */
  idempotency_key: string | null
  code: ProblemCode
  /**
   * The exact cause. Null if it was stored before reasons existed.
   */
  reason: ProblemReason | null
  /**
   * The values in `detail`. Null if `reason` is null.
   */
  params: ProblemParams | null
  /**
   * The cause as an English sentence.
   */
  detail: string
  /**
   * When the event was written to the outbox.
   */
  created_at: string
  /**
   * When it was rejected.
   */
  refused_at: string
  /**
   * The event's `data`, as JSON text.
   */
  data_text: string
}
/**
 * One event, queued for one endpoint.
 */
export interface Delivery {
  /**
   * The id of the delivery.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The id of the event.
   */
  event_id: string
  /**
   * The type of the event.
   */
  event_type: string
  /**
   * The id of the endpoint.
   */
  endpoint_id: string
  status: DeliveryStatus
  /**
   * The attempts since it was queued or last retried manually.
   */
  attempt_count: number
  /**
   * When the next attempt is due. Null unless it is `pending`.
   */
  next_attempt_at: string | null
  /**
   * The latest attempt, if there is one.
   */
  last_attempt: {
    /**
     * The attempt number, from 1. A manual retry restarts it.
     */
    number: number
    /**
     * When the attempt started.
     */
    started_at: string
    /**
     * How long the attempt took.
     */
    duration_ms: number
    /**
     * The HTTP status of the response. Null if there was none.
     */
    status_code: number | null
    /**
     * The category of the failure. Null on success.
     */
    error: AttemptError | null
    /**
     * A stable code for the exact cause. Null on success.
     */
    error_reason: AttemptErrorReason | null
    /**
     * The cause as an English sentence, which may change. Null on success.
     */
    error_detail: string | null
  } | null
  /**
   * When it was created.
   */
  created_at: string
}
/**
 * A delivery with its request body and its attempts.
 */
export interface DeliveryDetail {
  /**
   * The id of the delivery.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The id of the event.
   */
  event_id: string
  /**
   * The type of the event.
   */
  event_type: string
  /**
   * The id of the endpoint.
   */
  endpoint_id: string
  status: DeliveryStatus
  /**
   * The attempts since it was queued or last retried manually.
   */
  attempt_count: number
  /**
   * When the next attempt is due. Null unless it is `pending`.
   */
  next_attempt_at: string | null
  /**
   * The latest attempt, if there is one.
   */
  last_attempt: {
    /**
     * The attempt number, from 1. A manual retry restarts it.
     */
    number: number
    /**
     * When the attempt started.
     */
    started_at: string
    /**
     * How long the attempt took.
     */
    duration_ms: number
    /**
     * The HTTP status of the response. Null if there was none.
     */
    status_code: number | null
    /**
     * The category of the failure. Null on success.
     */
    error: AttemptError | null
    /**
     * A stable code for the exact cause. Null on success.
     */
    error_reason: AttemptErrorReason | null
    /**
     * The cause as an English sentence, which may change. Null on success.
     */
    error_detail: string | null
  } | null
  /**
   * When it was created.
   */
  created_at: string
  /**
   * The exact body of the request.
   */
  body: string
  /**
   * The attempts, oldest first.
   */
  attempts: Attempt[]
}
/**
 * One request to a receiver, or one pull.
 */
export interface Attempt {
  /**
   * The attempt number, from 1. A manual retry restarts it.
   */
  number: number
  /**
   * When the attempt started.
   */
  started_at: string
  /**
   * How long the attempt took.
   */
  duration_ms: number
  /**
   * The HTTP status of the response. Null if there was none.
   */
  status_code: number | null
  /**
   * The category of the failure. Null on success.
   */
  error: AttemptError | null
  /**
   * A stable code for the exact cause. Null on success.
   */
  error_reason: AttemptErrorReason | null
  /**
   * The cause as an English sentence, which may change. Null on success.
   */
  error_detail: string | null
  /**
   * The first 4 KiB of the response body, as text.
   */
  response_body: string | null
}
/**
 * The range of a recover job.
 */
export interface RecoverRequest {
  /**
   * The inclusive start of the range, by time of acceptance.
   */
  since: string
  /**
   * The exclusive end of the range. Defaults to now.
   */
  until?: string
}
/**
 * A recover or a replay, which runs in the background.
 */
export interface Job {
  /**
   * The id of the job.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The id of the endpoint.
   */
  endpoint_id: string
  /**
   * The operation that started it.
   */
  kind: 'recover' | 'replay'
  /**
   * `done` means that everything is queued. The deliveries have their own status.
   */
  status: 'running' | 'done' | 'cancelled'
  /**
   * The inclusive start of the range, by time of acceptance.
   */
  since: string
  /**
   * The exclusive end of the range.
   */
  until: string
  /**
   * If true, a replay skips events that have a succeeded or pending delivery to the endpoint.
   */
  only_missing: boolean
  /**
   * The number of failed deliveries, or of events, in the range.
   */
  total: number
  /**
   * How many of `total` the job has examined.
   */
  processed: number
  /**
   * How many of `processed` became pending deliveries.
   */
  queued: number
  /**
   * When it was created.
   */
  created_at: string
  /**
   * When it finished or was cancelled.
   */
  finished_at: string | null
}
/**
 * The range and options of a replay job.
 */
export interface ReplayRequest {
  /**
   * The inclusive start of the range, by time of acceptance.
   */
  since: string
  /**
   * The exclusive end of the range. Defaults to now.
   */
  until?: string
  /**
   * If true, a replay skips events that have a succeeded or pending delivery to the endpoint.
   */
  only_missing?: boolean
}
/**
 * A notice to a tenant that an endpoint is failing or was disabled.
 */
export interface Notification {
  /**
   * The id of the notification.
   */
  id: string
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * A delivery to the endpoint exhausted its attempts, or Lacre disabled the endpoint.
   */
  type: 'endpoint.failing' | 'endpoint.disabled'
  /**
   * The id of the endpoint.
   */
  endpoint_id: string
  /**
   * The URL of the endpoint. Null for a pull endpoint.
   */
  endpoint_url: string | null
  /**
   * Why the endpoint is disabled: by an update (`manual`), after failing for `--disable-after` (`failing`), or by a 410 response (`gone`).
   */
  disabled_reason: 'manual' | 'failing' | 'gone' | null
  /**
   * When it was marked as read. Null if it is unread.
   */
  read_at: string | null
  /**
   * When it was created.
   */
  created_at: string
}
/**
 * The definition of an event type.
 */
export interface EventTypeInput {
  /**
   * What the event means, as shown in the portal.
   */
  description?: string | null
  /**
   * A JSON Schema that each event's `data` must match, or null.
   */
  schema?: unknown
  /**
   * An example of `data`, stored byte for byte. It must match `schema`.
   */
  example?: unknown
}
/**
 * An entry in the catalogue of event types.
 */
export interface EventType {
  /**
   * The event type.
   */
  name: string
  /**
   * What the event means, as shown in the portal.
   */
  description: string | null
  /**
   * A JSON Schema that each event's `data` must match, or null.
   */
  schema: unknown
  /**
   * An example of `data`, stored byte for byte. It must match `schema`.
   */
  example: unknown
  /**
   * `schema` as JSON text, for parsers that round numbers.
   */
  schema_text: string | null
  /**
   * `example` as JSON text, for parsers that round numbers.
   */
  example_text: string | null
  /**
   * When it was last saved.
   */
  updated_at: string
}
/**
 * One of your customers.
 */
export interface Tenant {
  /**
   * Your own id for the customer.
   */
  id: string
  /**
   * The display name.
   */
  name: string | null
  /**
   * Who is emailed when an endpoint fails or is disabled.
   *
   * @maxItems 20
   */
  contacts: Contact[]
  /**
   * True if it was deleted and its history is still being removed.
   */
  erasing: boolean
  /**
   * When it was first used.
   */
  created_at: string
}
/**
 * A recipient of notification emails. Without a `locale`, they are in English.
 */
export interface Contact {
  /**
   * One email address.
   */
  email: string
  locale?: Locale
}
/**
 * The attributes to change. An omitted field keeps its value.
 */
export interface TenantUpdate {
  /**
   * The display name.
   */
  name?: string | null
  /**
   * Who is emailed when an endpoint fails or is disabled.
   *
   * @maxItems 20
   */
  contacts?: Contact[]
}
/**
 * The key or portal link that authenticated a request.
 */
export interface Caller {
  /**
   * The id of the key or portal link.
   */
  id: string
  role: Role
  /**
   * The tenant that the key is bound to, if any.
   */
  tenant: string | null
  /**
   * The language of a portal link, if it has one.
   */
  locale: Locale | null
  /**
   * When a portal link expires. Null for an API key.
   */
  expires_at: string | null
}
/**
 * The attributes of a new API key.
 */
export interface ApiKeyCreate {
  role: Role
  /**
   * Binds the key to a tenant. Required for `manager` and `viewer`, optional for `publish`, and invalid for `admin`.
   */
  tenant?: string | null
  /**
   * Free text that describes the key.
   */
  description?: string | null
}
/**
 * A new API key with its secret value.
 */
export interface CreatedApiKey {
  /**
   * The id of the key.
   */
  id: string
  role: Role
  /**
   * The tenant that the key is bound to, if any.
   */
  tenant: string | null
  /**
   * Free text that describes the key.
   */
  description: string | null
  /**
   * When it was created.
   */
  created_at: string
  /**
   * The bearer token. Only this response contains it.
   */
  key: string
}
/**
 * An API key, without its secret value.
 */
export interface ApiKey {
  /**
   * The id of the key.
   */
  id: string
  role: Role
  /**
   * The tenant that the key is bound to, if any.
   */
  tenant: string | null
  /**
   * Free text that describes the key.
   */
  description: string | null
  /**
   * When it was created.
   */
  created_at: string
}
/**
 * The attributes of a new portal link.
 */
export interface PortalLinkCreate {
  /**
   * The role that the link grants.
   */
  role?: 'manager' | 'viewer'
  locale?: Locale
  /**
   * The lifetime of the link: one hour by default, and 30 days at most.
   */
  expires_in_seconds?: number
}
/**
 * A new portal link with its URL.
 */
export interface CreatedPortalLink {
  /**
   * The id of the link.
   */
  id: string
  /**
   * The role that the link grants.
   */
  role: 'manager' | 'viewer'
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The language of the portal. If null, the browser selects it.
   */
  locale: Locale | null
  /**
   * When the link stops working.
   */
  expires_at: string
  /**
   * When it was created.
   */
  created_at: string
  /**
   * The link, which includes its token. Only this response contains it.
   */
  url: string
}
/**
 * A portal link, without its URL.
 */
export interface PortalLink {
  /**
   * The id of the link.
   */
  id: string
  /**
   * The role that the link grants.
   */
  role: 'manager' | 'viewer'
  /**
   * The tenant that it belongs to.
   */
  tenant: string
  /**
   * The language of the portal. If null, the browser selects it.
   */
  locale: Locale | null
  /**
   * When the link stops working.
   */
  expires_at: string
  /**
   * When it was created.
   */
  created_at: string
}
/**
 * Attempt counts over time.
 */
export interface Stats {
  /**
   * The length of each interval.
   */
  interval_seconds: number
  /**
   * The intervals, oldest first.
   */
  data: StatsInterval[]
}
/**
 * The attempts of one minute or hour.
 */
export interface StatsInterval {
  /**
   * The start of the interval.
   */
  start: string
  /**
   * The number of successful attempts.
   */
  succeeded: number
  /**
   * The number of failed attempts.
   */
  failed: number
  /**
   * The mean duration of an attempt. Null if there was none.
   */
  average_duration_ms: number | null
}
/**
 * Totals across all tenants.
 */
export interface Overview {
  /**
   * The number of tenants.
   */
  tenants: number
  /**
   * The number of endpoints.
   */
  endpoints: number
  /**
   * The number of enabled endpoints that are failing.
   */
  failing_endpoints: number
  /**
   * The number of disabled endpoints.
   */
  disabled_endpoints: number
  /**
   * The number of pending deliveries, due or not.
   */
  pending: number
  /**
   * When the oldest pending delivery was queued.
   */
  oldest_pending_at: string | null
  /**
   * When the most overdue delivery became due.
   */
  oldest_due_at: string | null
}
/**
 * One change in the audit trail.
 */
export interface AuditEntry {
  /**
   * The id of the entry.
   */
  id: string
  /**
   * The tenant of the changed object, if it has one.
   */
  tenant: string | null
  /**
   * The id of the key or portal link, or `LACRE_API_KEY`, `command line` or `library`.
   */
  actor: string
  actor_role: Role
  /**
   * What was done.
   */
  action:
    | 'endpoint.created'
    | 'endpoint.updated'
    | 'endpoint.rotated'
    | 'endpoint.deleted'
    | 'endpoint.recovered'
    | 'endpoint.replayed'
    | 'delivery.retried'
    | 'api_key.created'
    | 'api_key.deleted'
    | 'portal_link.created'
    | 'portal_link.deleted'
    | 'event_type.saved'
    | 'event_type.deleted'
    | 'refusal.retried'
    | 'refusal.discarded'
    | 'tenant.updated'
    | 'tenant.erased'
    | 'encryption_key.changed'
  /**
   * The id of the changed object.
   */
  target: string
  /**
   * The names of the fields in the request, never their values.
   */
  fields: string[]
  /**
   * When the change was made.
   */
  created_at: string
}
/**
 * The body of every error response, as defined by RFC 9457.
 */
export interface ProblemDocument {
  /**
   * Always `about:blank`.
   */
  type: string
  /**
   * The name of the HTTP status.
   */
  title: string
  /**
   * The HTTP status.
   */
  status: number
  code: ProblemCode
  reason: ProblemReason
  params: ProblemParams
  /**
   * The cause as an English sentence, which may change.
   */
  detail: string
  /**
   * The invalid input, such as `events[3].type`.
   */
  field?: string
  /**
   * Identifies the request in the server's log.
   */
  request_id?: string
}
