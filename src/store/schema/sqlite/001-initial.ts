// Released, and so frozen: a test holds the checksum of this text.
export default `
  CREATE TABLE revisions (scope TEXT PRIMARY KEY, revision BIGINT NOT NULL) WITHOUT ROWID;
  CREATE INDEX revisions_in_order ON revisions (revision);
  INSERT INTO revisions VALUES ('*', 0);

  CREATE TABLE locks (name TEXT PRIMARY KEY, owner TEXT NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    name TEXT,
    contacts TEXT NOT NULL DEFAULT '[]',
    created_at INTEGER NOT NULL,
    erasing INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;
  CREATE INDEX tenants_by_age ON tenants (created_at, id);

  CREATE TABLE endpoints (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    disabled_reason TEXT,
    version INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    settings TEXT NOT NULL,
    sealed TEXT NOT NULL
  );
  CREATE INDEX endpoints_by_tenant ON endpoints (tenant, id);

  CREATE TABLE failing (
    endpoint_id TEXT PRIMARY KEY,
    since INTEGER NOT NULL,
    notified INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE events (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    type TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    idempotency_key TEXT,
    delivery_count INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data TEXT NOT NULL
  );
  CREATE INDEX events_by_tenant ON events (tenant, id);
  CREATE INDEX events_by_type ON events (type, id);
  CREATE UNIQUE INDEX events_by_key ON events (idempotency_key, tenant) WHERE idempotency_key IS NOT NULL;

  CREATE TABLE flights (
    id TEXT PRIMARY KEY,
    last_id TEXT NOT NULL,
    oldest_event TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    remaining INTEGER NOT NULL,
    deliveries TEXT NOT NULL
  );

  CREATE TABLE pending (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    endpoint_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    event_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    leased INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    position BIGINT NOT NULL,
    pulled_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX pending_by_due ON pending (endpoint_id, due_at, id);
  CREATE INDEX pending_by_endpoint ON pending (endpoint_id, id);
  CREATE INDEX pending_by_tenant ON pending (tenant, id);
  CREATE INDEX pending_by_event ON pending (event_id);
  CREATE INDEX pending_in_line ON pending (endpoint_id, position, id) WHERE position > 0;
  CREATE INDEX pending_pulled ON pending (pulled_at) WHERE pulled_at IS NOT NULL;

  CREATE TABLE settled (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    endpoint_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    event_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    status TEXT NOT NULL,
    started_at INTEGER,
    duration_ms BIGINT,
    status_code INTEGER,
    response_body TEXT
  ) WITHOUT ROWID;
  CREATE INDEX settled_by_endpoint ON settled (endpoint_id, status, id);
  CREATE INDEX settled_by_tenant ON settled (tenant, status, id);
  CREATE INDEX settled_by_event ON settled (event_id);
  CREATE INDEX settled_failed ON settled (id) WHERE status = 'failed';

  CREATE TABLE attempts (
    delivery_id TEXT NOT NULL,
    turn INTEGER NOT NULL,
    number INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    duration_ms BIGINT NOT NULL,
    status_code INTEGER,
    error TEXT,
    error_detail TEXT,
    response_body TEXT,
    PRIMARY KEY (delivery_id, turn)
  ) WITHOUT ROWID;

  CREATE TABLE notifications (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    type TEXT NOT NULL,
    endpoint_id TEXT NOT NULL,
    endpoint_url TEXT,
    disabled_reason TEXT,
    read_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX notifications_by_tenant ON notifications (tenant, id);

  CREATE TABLE notices (
    id TEXT NOT NULL,
    recipient TEXT NOT NULL,
    channel TEXT NOT NULL,
    tenant TEXT NOT NULL,
    type TEXT NOT NULL,
    locale TEXT,
    facts TEXT NOT NULL,
    attempt_count INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    PRIMARY KEY (id, recipient)
  );
  CREATE INDEX notices_by_due ON notices (channel, due_at, id);

  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    role TEXT NOT NULL,
    tenant TEXT,
    description TEXT,
    locale TEXT,
    expires_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX api_keys_by_kind ON api_keys (kind, tenant, id);

  CREATE TABLE event_types (
    name TEXT PRIMARY KEY,
    description TEXT,
    schema TEXT,
    example TEXT,
    updated_at INTEGER NOT NULL
  );

  CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    endpoint_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    only_missing INTEGER NOT NULL,
    cursor TEXT NOT NULL,
    total BIGINT NOT NULL,
    processed BIGINT NOT NULL,
    queued BIGINT NOT NULL,
    finished_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX jobs_by_endpoint ON jobs (endpoint_id, id);
  CREATE INDEX jobs_by_status ON jobs (status, id);

  CREATE TABLE audit (
    id TEXT PRIMARY KEY,
    tenant TEXT,
    actor TEXT NOT NULL,
    actor_role TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    fields TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX audit_by_tenant ON audit (tenant, id);
  CREATE INDEX audit_by_target ON audit (target, id);

  CREATE TABLE traces (id TEXT PRIMARY KEY, parent TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE erasures (tenant TEXT PRIMARY KEY, due_at INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE refusals (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    type TEXT NOT NULL,
    occurred_at INTEGER NOT NULL,
    idempotency_key TEXT,
    data TEXT NOT NULL,
    code TEXT NOT NULL,
    detail TEXT NOT NULL,
    refused_at INTEGER NOT NULL
  );
  CREATE INDEX refusals_by_tenant ON refusals (tenant, id);

  CREATE TABLE counts (
    endpoint_id TEXT NOT NULL,
    tenant TEXT NOT NULL,
    width INTEGER NOT NULL,
    start INTEGER NOT NULL,
    succeeded BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    PRIMARY KEY (width, start, tenant, endpoint_id)
  ) WITHOUT ROWID;
  CREATE INDEX counts_by_tenant ON counts (tenant, width, start);
`
