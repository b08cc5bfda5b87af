// Released, and so frozen: a test holds the checksum of this text.
export default String.raw`
  CREATE TABLE revisions (scope TEXT COLLATE "C" PRIMARY KEY, revision BIGINT NOT NULL) ;
  CREATE INDEX revisions_in_order ON revisions (revision);
  INSERT INTO revisions VALUES ('*', 0);

  CREATE TABLE locks (name TEXT COLLATE "C" PRIMARY KEY, owner TEXT NOT NULL, expires_at BIGINT NOT NULL) ;

  CREATE TABLE tenants (
    id TEXT COLLATE "C" PRIMARY KEY,
    name TEXT,
    contacts TEXT NOT NULL DEFAULT '[]',
    created_at BIGINT NOT NULL,
    erasing INTEGER NOT NULL DEFAULT 0
  ) ;
  CREATE INDEX tenants_by_age ON tenants (created_at, id);

  CREATE TABLE endpoints (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    disabled_reason TEXT,
    version INTEGER NOT NULL,
    updated_at BIGINT NOT NULL,
    settings TEXT NOT NULL,
    sealed TEXT NOT NULL
  );
  CREATE INDEX endpoints_by_tenant ON endpoints (tenant, id);

  CREATE TABLE failing (
    endpoint_id TEXT COLLATE "C" PRIMARY KEY,
    since BIGINT NOT NULL,
    notified INTEGER NOT NULL
  ) ;

  CREATE TABLE events (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    type TEXT COLLATE "C" NOT NULL,
    timestamp TEXT NOT NULL,
    idempotency_key TEXT COLLATE "C",
    delivery_count INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data TEXT NOT NULL
  );
  CREATE INDEX events_by_tenant ON events (tenant, id);
  CREATE INDEX events_by_type ON events (type, id);
  CREATE UNIQUE INDEX events_by_key ON events (idempotency_key, tenant) WHERE idempotency_key IS NOT NULL;

  CREATE TABLE flights (
    id TEXT COLLATE "C" PRIMARY KEY,
    last_id TEXT COLLATE "C" NOT NULL,
    oldest_event TEXT COLLATE "C" NOT NULL,
    due_at BIGINT NOT NULL,
    remaining INTEGER NOT NULL,
    deliveries TEXT NOT NULL
  );

  CREATE TABLE pending (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    endpoint_id TEXT COLLATE "C" NOT NULL,
    event_id TEXT COLLATE "C" NOT NULL,
    event_type TEXT COLLATE "C" NOT NULL,
    size INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    leased INTEGER NOT NULL,
    due_at BIGINT NOT NULL,
    position BIGINT NOT NULL,
    pulled_at BIGINT
  ) ;
  CREATE INDEX pending_by_due ON pending (endpoint_id, due_at, id);
  CREATE INDEX pending_by_endpoint ON pending (endpoint_id, id);
  CREATE INDEX pending_by_tenant ON pending (tenant, id);
  CREATE INDEX pending_by_event ON pending (event_id);
  CREATE INDEX pending_in_line ON pending (endpoint_id, position, id) WHERE position > 0;
  CREATE INDEX pending_pulled ON pending (pulled_at) WHERE pulled_at IS NOT NULL;

  CREATE TABLE settled (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    endpoint_id TEXT COLLATE "C" NOT NULL,
    event_id TEXT COLLATE "C" NOT NULL,
    event_type TEXT COLLATE "C" NOT NULL,
    size INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    started_at BIGINT,
    duration_ms BIGINT,
    status_code INTEGER,
    response_body TEXT
  ) ;
  CREATE INDEX settled_by_endpoint ON settled (endpoint_id, status, id);
  CREATE INDEX settled_by_tenant ON settled (tenant, status, id);
  CREATE INDEX settled_by_event ON settled (event_id);
  CREATE INDEX settled_failed ON settled (id) WHERE status = 'failed';

  CREATE TABLE attempts (
    delivery_id TEXT COLLATE "C" NOT NULL,
    turn INTEGER NOT NULL,
    number INTEGER NOT NULL,
    started_at BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    status_code INTEGER,
    error TEXT,
    error_detail TEXT,
    response_body TEXT,
    PRIMARY KEY (delivery_id, turn)
  ) ;

  CREATE TABLE notifications (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    endpoint_id TEXT COLLATE "C" NOT NULL,
    endpoint_url TEXT,
    disabled_reason TEXT,
    read_at BIGINT
  ) ;
  CREATE INDEX notifications_by_tenant ON notifications (tenant, id);

  CREATE TABLE notices (
    id TEXT COLLATE "C" NOT NULL,
    recipient TEXT COLLATE "C" NOT NULL,
    channel TEXT COLLATE "C" NOT NULL,
    tenant TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    locale TEXT,
    facts TEXT NOT NULL,
    attempt_count INTEGER NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (id, recipient)
  );
  CREATE INDEX notices_by_due ON notices (channel, due_at, id);

  CREATE TABLE api_keys (
    id TEXT COLLATE "C" PRIMARY KEY,
    hash TEXT COLLATE "C" NOT NULL UNIQUE,
    kind TEXT COLLATE "C" NOT NULL,
    role TEXT NOT NULL,
    tenant TEXT COLLATE "C",
    description TEXT,
    locale TEXT,
    expires_at BIGINT
  ) ;
  CREATE INDEX api_keys_by_kind ON api_keys (kind, tenant, id);

  CREATE TABLE event_types (
    name TEXT COLLATE "C" PRIMARY KEY,
    description TEXT,
    schema TEXT,
    example TEXT,
    updated_at BIGINT NOT NULL
  );

  CREATE TABLE jobs (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    endpoint_id TEXT COLLATE "C" NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    since BIGINT NOT NULL,
    until BIGINT NOT NULL,
    only_missing INTEGER NOT NULL,
    cursor TEXT NOT NULL,
    total BIGINT NOT NULL,
    processed BIGINT NOT NULL,
    queued BIGINT NOT NULL,
    finished_at BIGINT
  ) ;
  CREATE INDEX jobs_by_endpoint ON jobs (endpoint_id, id);
  CREATE INDEX jobs_by_status ON jobs (status, id);

  CREATE TABLE audit (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C",
    actor TEXT NOT NULL,
    actor_role TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT COLLATE "C" NOT NULL,
    fields TEXT NOT NULL
  ) ;
  CREATE INDEX audit_by_tenant ON audit (tenant, id);
  CREATE INDEX audit_by_target ON audit (target, id);

  CREATE TABLE traces (id TEXT COLLATE "C" PRIMARY KEY, parent TEXT NOT NULL) ;

  CREATE TABLE erasures (tenant TEXT COLLATE "C" PRIMARY KEY, due_at BIGINT NOT NULL) ;

  CREATE TABLE refusals (
    id TEXT COLLATE "C" PRIMARY KEY,
    tenant TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    occurred_at BIGINT NOT NULL,
    idempotency_key TEXT,
    data TEXT NOT NULL,
    code TEXT NOT NULL,
    detail TEXT NOT NULL,
    refused_at BIGINT NOT NULL
  );
  CREATE INDEX refusals_by_tenant ON refusals (tenant, id);

  CREATE TABLE counts (
    endpoint_id TEXT COLLATE "C" NOT NULL,
    tenant TEXT COLLATE "C" NOT NULL,
    width INTEGER NOT NULL,
    start BIGINT NOT NULL,
    succeeded BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    PRIMARY KEY (width, start, tenant, endpoint_id)
  ) ;
  CREATE INDEX counts_by_tenant ON counts (tenant, width, start);

  -- Compressing a payload costs more than storing it.
  ALTER TABLE events ALTER COLUMN data SET STORAGE EXTERNAL;
  ALTER TABLE flights ALTER COLUMN deliveries SET STORAGE EXTERNAL;
  ALTER TABLE flights SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);
  ALTER TABLE pending SET (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

  CREATE FUNCTION commit_group(
    now_ms bigint, lease_until bigint, expected bigint, new_tenants text[], has_keys boolean,
    e_id text[], e_tenant text[], e_type text[], e_time text[], e_key text[], e_count int[], e_size int[], e_data text[],
    d_id text[], d_endpoint text[], d_event int[], d_ordered boolean[],
    new_id text, new_last text, new_oldest text, new_count int, new_deliveries text,
    OUT revision bigint, OUT accepted boolean
  ) LANGUAGE plpgsql
  SET search_path = lacre, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
  SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off
  SET lock_timeout = '3s' AS $$
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    SELECT r.revision INTO revision FROM revisions r WHERE scope = '*';
    accepted := coalesce(expected, revision) = revision;
    IF accepted AND has_keys THEN
      accepted := NOT EXISTS (
        SELECT FROM generate_series(1, cardinality(e_id)) AS e,
        LATERAL (SELECT FROM events WHERE idempotency_key = e_key[e] AND tenant || '' = e_tenant[e] LIMIT 1) AS taken);
    END IF;

    IF accepted AND cardinality(e_id) > 0 THEN
      IF cardinality(new_tenants) > 0 THEN
        INSERT INTO tenants (id, created_at) SELECT unnest(new_tenants), now_ms ORDER BY 1 ON CONFLICT DO NOTHING;
      END IF;
      INSERT INTO events
      SELECT e_id[e], e_tenant[e], e_type[e], e_time[e], e_key[e], e_count[e], e_size[e], e_data[e]
      FROM generate_series(1, cardinality(e_id)) AS e;
      IF new_id IS NOT NULL THEN
        INSERT INTO flights VALUES (new_id, new_last, new_oldest, lease_until, new_count, new_deliveries);
      END IF;
      IF cardinality(d_id) > 0 THEN
        INSERT INTO pending
        SELECT d_id[d], e_tenant[d_event[d]], d_endpoint[d], e_id[d_event[d]], e_type[d_event[d]], e_size[d_event[d]],
          0, 0, 0, now_ms,
          CASE WHEN d_ordered[d]
            THEN (SELECT coalesce(max(position), 1) + 1 FROM pending WHERE endpoint_id = d_endpoint[d] AND position > 0)
            ELSE 0 END
        FROM generate_series(1, cardinality(d_id)) AS d;
      END IF;
    END IF;
  END $$;

  CREATE FUNCTION record_group(
    lease_until bigint, f_id text[], f_count int[], failed json,
    c_id text[], c_tenant text[], c_endpoint text[], c_event text[], c_type text[], c_size int[], c_flight int[],
    c_turn int[], c_number int[], c_started bigint[], c_duration bigint[], c_status int[], c_body text[],
    confirmed_endpoints text[],
    OUT unmatched text[]
  ) LANGUAGE plpgsql
  SET search_path = lacre, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
  SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off
  SET lock_timeout = '3s' AS $$
  DECLARE
    was_flying boolean[] := '{}';
    matched int[];
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    FOR f IN 1..cardinality(f_id) LOOP
      DELETE FROM flights WHERE id = f_id[f] AND remaining = f_count[f];
      IF NOT FOUND THEN
        UPDATE flights SET remaining = remaining - f_count[f] WHERE id = f_id[f];
      END IF;
      was_flying[f] := FOUND;
    END LOOP;

    IF failed IS NOT NULL THEN
      INSERT INTO pending
      SELECT id, tenant, endpoint_id, event_id, event_type, size, 0, 1, 1, lease_until, 0
      FROM json_to_recordset(failed)
        AS given (id text, tenant text, endpoint_id text, event_id text, event_type text, size int, flight int)
      WHERE was_flying[flight];
    END IF;

    IF cardinality(c_id) > 0 THEN
      WITH moved AS (
        -- A range: for an equality, statistics that were taken while it was empty make it scan the whole table.
        DELETE FROM pending p USING generate_series(1, cardinality(c_id)) AS c
        WHERE was_flying[c_flight[c]] IS NOT TRUE AND p.id BETWEEN c_id[c] AND c_id[c] AND p.turn = c_turn[c]
        RETURNING c
      )
      SELECT ARRAY(
        SELECT c FROM generate_series(1, cardinality(c_id)) AS c WHERE was_flying[c_flight[c]]
        UNION ALL SELECT c FROM moved) INTO matched;
      INSERT INTO settled
      SELECT c_id[c], c_tenant[c], c_endpoint[c], c_event[c], c_type[c], c_size[c], c_number[c], c_turn[c],
        'succeeded', c_started[c], c_duration[c], c_status[c], c_body[c]
      -- In order, each entry goes at the end of an index, which needs no search and leaves its pages full.
      FROM unnest(matched) AS c ORDER BY c_id[c] COLLATE "C";
      IF cardinality(matched) < cardinality(c_id) THEN
        SELECT array_agg(c_id[c]) INTO unmatched
        FROM (SELECT generate_series(1, cardinality(c_id)) EXCEPT SELECT unnest(matched)) AS rest (c);
      END IF;
      -- Last, since other nodes may wait for these rows.
      DELETE FROM failing WHERE endpoint_id = ANY (confirmed_endpoints);
    END IF;
  END $$;

  CREATE TABLE outbox (
    position BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL,
    tenant TEXT COLLATE "C" NOT NULL,
    type TEXT NOT NULL,
    occurred_at BIGINT NOT NULL,
    idempotency_key TEXT COLLATE "C",
    data TEXT NOT NULL
  ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);
  ALTER TABLE outbox ALTER COLUMN data SET STORAGE EXTERNAL;
  CREATE INDEX outbox_by_key ON outbox (idempotency_key) WHERE idempotency_key IS NOT NULL;

  CREATE FUNCTION publish(type text, data text, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
    occurred_at timestamptz DEFAULT NULL) RETURNS text
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  #variable_conflict use_variable
  DECLARE
    -- Milliseconds, and ten bits of their fraction, so that one connection's ids grow. Not from now(), which is
    -- when the transaction began.
    stamp bigint := date_part('epoch', clock_timestamp()) * 1024000;
    id text := upper(right(encode(uuid_send(gen_random_uuid()), 'hex'), 14) COLLATE "C");
    most_bytes int;
    first_id text;
    difference text;
  BEGIN
    tenant := coalesce(tenant, 'default');
    IF type IS NULL OR type = '' OR length(type) > 200 OR type ~ E'[\x01-\x1f\x7f]' OR type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]' OR tenant = '' OR length(tenant) > 255 OR tenant ~ E'[\x01-\x1f\x7f]' OR tenant = 'lacre:operator' OR occurred_at NOT BETWEEN '0001-01-01 00:00Z' AND '9999-12-31 23:59:59.999Z' OR data IS NULL THEN
    IF type IS NULL THEN
    RAISE 'type is required.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'type', CONSTRAINT = 'invalid_value';
  END IF;
IF type = '' THEN
    RAISE 'type must not be empty.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'type', CONSTRAINT = 'invalid_value';
  END IF;
IF length(type) > 200 THEN
    RAISE 'type must have at most 200 characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'type', CONSTRAINT = 'limit_exceeded';
  END IF;
IF type ~ E'[\x01-\x1f\x7f]' THEN
    RAISE 'type must not have control characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'type', CONSTRAINT = 'invalid_value';
  END IF;
IF type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]' THEN
    RAISE 'type may only have letters, digits and _ . : / -.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'type', CONSTRAINT = 'invalid_value';
  END IF;
IF tenant = '' THEN
    RAISE 'tenant must not be empty.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'tenant', CONSTRAINT = 'invalid_value';
  END IF;
IF length(tenant) > 255 THEN
    RAISE 'tenant must have at most 255 characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'tenant', CONSTRAINT = 'limit_exceeded';
  END IF;
IF tenant ~ E'[\x01-\x1f\x7f]' THEN
    RAISE 'tenant must not have control characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'tenant', CONSTRAINT = 'invalid_value';
  END IF;
IF tenant = 'lacre:operator' THEN
    RAISE 'tenant is reserved for the operator''s notifications.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'tenant', CONSTRAINT = 'invalid_value';
  END IF;
IF occurred_at NOT BETWEEN '0001-01-01 00:00Z' AND '9999-12-31 23:59:59.999Z' THEN
    RAISE 'occurred_at must be in the years 1 to 9999.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'occurred_at', CONSTRAINT = 'invalid_value';
  END IF;
IF data IS NULL THEN
    RAISE 'data is required.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'data', CONSTRAINT = 'invalid_value';
  END IF;
  END IF;
    IF ascii(data) = 65279 THEN data := substr(data, 2); END IF;
    SELECT m.value::int INTO most_bytes FROM lacre.meta m WHERE m.name = 'max_data_size';
    IF octet_length(data) > coalesce(most_bytes, 16777216) THEN
    RAISE 'data has % bytes, over the limit of % (--max-data-size).', octet_length(data), coalesce(most_bytes, 16777216) USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'data', CONSTRAINT = 'payload_too_large';
  END IF;
    -- The json type checks the text and leaves it as it is.
    data := data::json::text;

    IF idempotency_key IS NOT NULL THEN
      IF idempotency_key = '' OR length(idempotency_key) > 255 OR idempotency_key ~ E'[\x01-\x1f\x7f]' THEN
    IF idempotency_key = '' THEN
    RAISE 'idempotency_key must not be empty.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'idempotency_key', CONSTRAINT = 'invalid_value';
  END IF;
IF length(idempotency_key) > 255 THEN
    RAISE 'idempotency_key must have at most 255 characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'idempotency_key', CONSTRAINT = 'limit_exceeded';
  END IF;
IF idempotency_key ~ E'[\x01-\x1f\x7f]' THEN
    RAISE 'idempotency_key must not have control characters.' USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'idempotency_key', CONSTRAINT = 'invalid_value';
  END IF;
  END IF;
      data := btrim(data, E' \t\r\n');
      -- The outbox first, since a row leaves it only after its event is stored. A serializable
      -- transaction that read it would conflict with every other that publishes.
      IF current_setting('transaction_isolation') <> 'serializable' THEN
        SELECT o.id INTO first_id FROM lacre.outbox o
        WHERE o.idempotency_key = idempotency_key AND o.tenant = tenant AND o.type = type AND o.data = data;
      END IF;
      SELECT coalesce(min(e.id), first_id),
        min(CASE WHEN e.type <> type THEN 'another type' WHEN e.data <> data THEN 'other data' END)
      INTO first_id, difference
      FROM lacre.events e WHERE e.idempotency_key = idempotency_key AND e.tenant || '' = tenant;
      IF difference IS NOT NULL THEN
    RAISE 'idempotency_key was already used for an event with %.', difference USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', COLUMN = 'idempotency_key', CONSTRAINT = 'idempotency_conflict';
  END IF;
      IF first_id IS NOT NULL THEN RETURN first_id; END IF;
    END IF;

    -- A loop, since every transaction prepares each expression anew.
    FOR place IN 0..55 BY 5 LOOP
      id := substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', ((stamp >> place) & 31)::int + 1, 1) || id;
    END LOOP;
    id := 'evt_' || id;
    INSERT INTO lacre.outbox (id, tenant, type, occurred_at, idempotency_key, data)
    VALUES (id, tenant, type, coalesce(floor(extract(epoch FROM occurred_at) * 1000)::bigint, stamp >> 10),
      idempotency_key, data);
    RETURN id;
  END $$;
  REVOKE EXECUTE ON FUNCTION publish FROM PUBLIC;

  -- These run as their caller, so the one grant above governs them too.
  CREATE FUNCTION publish(type text, data json, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
    occurred_at timestamptz DEFAULT NULL) RETURNS text RETURN lacre.publish(type, data::text, tenant, idempotency_key, occurred_at);
  CREATE FUNCTION publish(type text, data jsonb, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
    occurred_at timestamptz DEFAULT NULL) RETURNS text RETURN lacre.publish(type, data::text, tenant, idempotency_key, occurred_at);
ALTER TABLE events ALTER COLUMN data SET STATISTICS 0;ALTER TABLE outbox ALTER COLUMN data SET STATISTICS 0;ALTER TABLE refusals ALTER COLUMN data SET STATISTICS 0;ALTER TABLE flights ALTER COLUMN deliveries SET STATISTICS 0;ALTER TABLE settled ALTER COLUMN response_body SET STATISTICS 0;ALTER TABLE attempts ALTER COLUMN response_body SET STATISTICS 0;`
