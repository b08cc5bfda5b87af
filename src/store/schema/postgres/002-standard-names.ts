// Renames tables, columns and stored functions, and adds the reason of each error.
export default String.raw`
-- Nodes of version 1 read the schema version only at startup. These renames make every query of theirs on
-- deliveries, endpoints, locks and cache revisions fail, so one that is still running can change none of them.
-- The locks are taken in the order that those nodes mostly use, which makes a deadlock rare.
LOCK TABLE revisions, locks, endpoints, flights, pending, settled, attempts, failing, notices, counts, refusals;

ALTER TABLE flights RENAME TO lease_batches;
ALTER TABLE lease_batches RENAME COLUMN oldest_event TO oldest_event_id;
ALTER TABLE lease_batches RENAME COLUMN remaining TO remaining_count;
ALTER TABLE pending RENAME TO pending_deliveries;
ALTER TABLE pending_deliveries RENAME COLUMN turn TO lease_version;
ALTER TABLE settled RENAME TO completed_deliveries;
ALTER TABLE completed_deliveries RENAME COLUMN turn TO lease_version;
ALTER TABLE attempts RENAME COLUMN turn TO lease_version;
ALTER TABLE endpoints RENAME COLUMN sealed TO encrypted_credentials;
ALTER TABLE failing RENAME TO failing_endpoints;
ALTER TABLE notices RENAME TO notification_messages;
ALTER TABLE notification_messages RENAME COLUMN facts TO payload;
ALTER TABLE counts RENAME TO attempt_counts;
ALTER TABLE revisions RENAME TO cache_revisions;
ALTER TABLE locks RENAME TO node_locks;

ALTER TABLE refusals ADD COLUMN reason TEXT;
ALTER TABLE refusals ADD COLUMN params TEXT;

ALTER TABLE attempts ADD COLUMN error_reason TEXT;
-- Version 1 stored only the category and a fixed sentence.
UPDATE attempts SET error_reason = CASE
  WHEN error IN ('http_status', 'redirect') THEN error
  WHEN error_detail LIKE 'It was pulled, but%' THEN 'ack_timeout'
  WHEN error = 'timeout' THEN 'response_timeout'
  WHEN error_detail LIKE 'The name % was not found in DNS.' THEN 'dns_not_found'
  WHEN error = 'dns' THEN 'dns_lookup_failed'
  WHEN error_detail LIKE 'Use https://%' THEN 'https_required'
  WHEN error = 'blocked_address' THEN 'address_not_public'
  WHEN error_detail LIKE 'No OAuth2 token. The token server answered with status%' THEN 'token_request_rejected'
  WHEN error_detail LIKE 'No OAuth2 token. The token server''s answer has no%' THEN 'token_response_invalid'
  WHEN error = 'auth' THEN 'token_request_failed'
  WHEN error_detail LIKE 'The server''s certificate has expired%' THEN 'certificate_expired'
  WHEN error_detail LIKE 'The server''s certificate is not valid yet%' THEN 'certificate_not_yet_valid'
  WHEN error_detail LIKE 'The server''s certificate is for another host%' THEN 'certificate_host_mismatch'
  WHEN error_detail LIKE 'The server''s certificate is self-signed%' THEN 'certificate_self_signed'
  WHEN error_detail LIKE 'The server''s certificate comes from%' THEN 'certificate_untrusted'
  WHEN error_detail LIKE 'The server asks for a client certificate%' THEN 'client_certificate_required'
  WHEN error_detail LIKE 'The server did not accept the client certificate%' THEN 'client_certificate_rejected'
  WHEN error_detail LIKE 'The server refused the TLS handshake%' THEN 'tls_handshake_rejected'
  WHEN error_detail LIKE 'The server does not speak TLS%' THEN 'tls_not_supported'
  WHEN error_detail LIKE 'The server closed the connection during the TLS%' THEN 'tls_handshake_interrupted'
  WHEN error = 'tls' THEN 'tls_handshake_failed'
  WHEN error_detail LIKE 'The connection was refused%' THEN 'connection_refused'
  WHEN error_detail LIKE 'The server closed the connection before%' THEN 'connection_closed'
  WHEN error_detail LIKE 'There is no route%' THEN 'host_unreachable'
  WHEN error_detail LIKE 'The answer was not valid HTTP%' THEN 'invalid_http_response'
  WHEN error_detail LIKE 'The server sent an interim status%' THEN 'unexpected_interim_response'
  WHEN error_detail LIKE 'The sender''s proxy could not be reached%' THEN 'proxy_unreachable'
  WHEN error_detail LIKE 'The sender''s proxy wants%' THEN 'proxy_auth_failed'
  WHEN error_detail LIKE 'The sender''s proxy could not connect%' THEN 'proxy_connect_failed'
  ELSE 'connection_failed'
END WHERE error IS NOT NULL;

DROP FUNCTION commit_group;
DROP FUNCTION record_group;

-- Every write of a node starts with this call. An upgrade takes the lock exclusively, so it waits for the writes
-- in progress, and later writes by nodes of the old version fail.
CREATE FUNCTION assert_schema_version(expected_version int) RETURNS void
LANGUAGE plpgsql SET search_path = lacre, pg_temp AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('lacre schema'));
  IF (SELECT value FROM meta WHERE name = 'schema_version') <> expected_version::text THEN
    RAISE 'The schema version is no longer %.', expected_version USING ERRCODE = 'LC001';
  END IF;
END $$;

-- The hot path is two stored functions: one round trip each, with plans that stay cached behind PgBouncer.
-- Rows are passed as one array for each column, which is cheaper to read than JSON.
-- The settings force index scans. The row count of pending_deliveries changes faster than ANALYZE runs, so
-- planner statistics are unreliable.

-- Takes the events (e_), the deliveries that are not leased (d_), and the lease batch of the others (batch_).
CREATE FUNCTION commit_events(
  schema_version int, now_ms bigint, lease_until bigint, expected_revision bigint, new_tenants text[], has_keys boolean,
  e_id text[], e_tenant text[], e_type text[], e_time text[], e_key text[], e_count int[], e_size int[], e_data text[],
  d_id text[], d_endpoint text[], d_event int[], d_ordered boolean[],
  batch_id text, batch_last_id text, batch_oldest_event_id text, batch_count int, batch_deliveries text,
  OUT revision bigint, OUT accepted boolean
) LANGUAGE plpgsql
SET search_path = lacre, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off
SET lock_timeout = '3s' AS $$
BEGIN
  PERFORM assert_schema_version(schema_version);
  IF current_setting('synchronous_commit') = 'off' THEN
    PERFORM set_config('synchronous_commit', 'on', true);
  END IF;

  SELECT r.revision INTO revision FROM cache_revisions r WHERE scope = '*';
  accepted := coalesce(expected_revision, revision) = revision;
  IF accepted AND has_keys THEN
    accepted := NOT EXISTS (
      SELECT FROM generate_series(1, cardinality(e_id)) AS e,
      LATERAL (SELECT FROM events WHERE idempotency_key = e_key[e] AND tenant || '' = e_tenant[e] LIMIT 1) AS existing);
  END IF;

  IF accepted AND cardinality(e_id) > 0 THEN
    IF cardinality(new_tenants) > 0 THEN
      INSERT INTO tenants (id, created_at) SELECT unnest(new_tenants), now_ms ORDER BY 1 ON CONFLICT DO NOTHING;
    END IF;
    INSERT INTO events
    SELECT e_id[e], e_tenant[e], e_type[e], e_time[e], e_key[e], e_count[e], e_size[e], e_data[e]
    FROM generate_series(1, cardinality(e_id)) AS e;
    IF batch_id IS NOT NULL THEN
      INSERT INTO lease_batches
      VALUES (batch_id, batch_last_id, batch_oldest_event_id, lease_until, batch_count, batch_deliveries);
    END IF;
    IF cardinality(d_id) > 0 THEN
      INSERT INTO pending_deliveries
      SELECT d_id[d], e_tenant[d_event[d]], d_endpoint[d], e_id[d_event[d]], e_type[d_event[d]], e_size[d_event[d]],
        0, 0, 0, now_ms,
        CASE WHEN d_ordered[d]
          THEN (SELECT coalesce(max(position), 1) + 1 FROM pending_deliveries WHERE endpoint_id = d_endpoint[d] AND position > 0)
          ELSE 0 END
      FROM generate_series(1, cardinality(d_id)) AS d;
    END IF;
  END IF;
END $$;

-- Takes the lease batches that deliveries leave (b_), the failed attempts in them, and the successful attempts (s_).
CREATE FUNCTION complete_attempts(
  schema_version int, lease_until bigint, b_id text[], b_count int[], failed json,
  s_id text[], s_tenant text[], s_endpoint text[], s_event text[], s_type text[], s_size int[], s_batch int[],
  s_lease_version int[], s_number int[], s_started bigint[], s_duration bigint[], s_status int[], s_body text[],
  succeeded_endpoints text[],
  OUT unmatched text[]
) LANGUAGE plpgsql
SET search_path = lacre, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off
SET lock_timeout = '3s' AS $$
DECLARE
  batch_existed boolean[] := '{}';
  matched int[];
BEGIN
  PERFORM assert_schema_version(schema_version);
  IF current_setting('synchronous_commit') = 'off' THEN
    PERFORM set_config('synchronous_commit', 'on', true);
  END IF;

  FOR b IN 1..cardinality(b_id) LOOP
    DELETE FROM lease_batches WHERE id = b_id[b] AND remaining_count = b_count[b];
    IF NOT FOUND THEN
      UPDATE lease_batches SET remaining_count = remaining_count - b_count[b] WHERE id = b_id[b];
    END IF;
    batch_existed[b] := FOUND;
  END LOOP;

  IF failed IS NOT NULL THEN
    INSERT INTO pending_deliveries
    SELECT id, tenant, endpoint_id, event_id, event_type, size, 0, 1, 1, lease_until, 0
    FROM json_to_recordset(failed)
      AS input (id text, tenant text, endpoint_id text, event_id text, event_type text, size int, batch_index int)
    WHERE batch_existed[batch_index];
  END IF;

  IF cardinality(s_id) > 0 THEN
    WITH deleted AS (
      -- BETWEEN, not =: with statistics from an empty table, an equality is planned as a full scan.
      DELETE FROM pending_deliveries p USING generate_series(1, cardinality(s_id)) AS s
      WHERE batch_existed[s_batch[s]] IS NOT TRUE AND p.id BETWEEN s_id[s] AND s_id[s]
        AND p.lease_version = s_lease_version[s]
      RETURNING s
    )
    SELECT ARRAY(
      SELECT s FROM generate_series(1, cardinality(s_id)) AS s WHERE batch_existed[s_batch[s]]
      UNION ALL SELECT s FROM deleted) INTO matched;
    INSERT INTO completed_deliveries
    SELECT s_id[s], s_tenant[s], s_endpoint[s], s_event[s], s_type[s], s_size[s], s_number[s], s_lease_version[s],
      'succeeded', s_started[s], s_duration[s], s_status[s], s_body[s]
    -- Sorted, so that each index entry is appended, which needs no search and keeps index pages full.
    FROM unnest(matched) AS s ORDER BY s_id[s] COLLATE "C";
    IF cardinality(matched) < cardinality(s_id) THEN
      SELECT array_agg(s_id[s]) INTO unmatched
      FROM (SELECT generate_series(1, cardinality(s_id)) EXCEPT SELECT unnest(matched)) AS remaining (s);
    END IF;
    -- Last, to hold these row locks briefly: other nodes may wait for them.
    DELETE FROM failing_endpoints WHERE endpoint_id = ANY (succeeded_endpoints);
  END IF;
END $$;

-- The error's fields hold those of a problem document: CONSTRAINT is code, COLUMN is field, HINT is reason,
-- and DETAIL is params as JSON.
CREATE FUNCTION raise_problem(code text, reason text, field text, predicate text, params jsonb DEFAULT '{}')
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE '% %.', field, predicate USING ERRCODE = 'invalid_parameter_value', SCHEMA = 'lacre', CONSTRAINT = code,
    COLUMN = field, HINT = reason, DETAIL = jsonb_build_object('field', field) || params;
END $$;

-- Applications insert into the outbox only through this function. It has no NOTIFY and no unique key, since either
-- would make one publishing transaction wait for another. Its checks repeat those that draining applies, so that an
-- invalid event is rejected before the commit. OR REPLACE keeps the grants.
CREATE OR REPLACE FUNCTION publish(type text, data text, tenant text DEFAULT NULL, idempotency_key text DEFAULT NULL,
  occurred_at timestamptz DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_variable
DECLARE
  -- Milliseconds and ten bits of their fraction, so that the ids of one connection increase. now() would be the
  -- start of the transaction.
  id_time bigint := date_part('epoch', clock_timestamp()) * 1024000;
  id text := upper(right(encode(uuid_send(gen_random_uuid()), 'hex'), 14) COLLATE "C");
  max_bytes int;
  existing_id text;
  mismatch text;
BEGIN
  tenant := coalesce(tenant, 'default');
  -- One condition for all checks, since each transaction prepares every expression that it evaluates.
  IF type IS NULL OR type = '' OR length(type) > 200 OR type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]'
    OR tenant = '' OR length(tenant) > 255 OR tenant ~ E'[\x01-\x1f\x7f]' OR tenant = 'lacre:operator'
    OR occurred_at NOT BETWEEN '0001-01-01 00:00Z' AND '9999-12-31 23:59:59.999Z' OR data IS NULL
  THEN
    IF type IS NULL THEN
      PERFORM lacre.raise_problem('invalid_value', 'required', 'type', 'is required');
    END IF;
    IF type = '' THEN
      PERFORM lacre.raise_problem('invalid_value', 'empty', 'type', 'must not be empty');
    END IF;
    IF length(type) > 200 THEN
      PERFORM lacre.raise_problem('limit_exceeded', 'too_long', 'type', 'must have at most 200 characters', '{"limit": 200}');
    END IF;
    IF type ~ E'[\x01-\x1f\x7f]' THEN
      PERFORM lacre.raise_problem('invalid_value', 'control_characters', 'type', 'must not have control characters');
    END IF;
    IF type COLLATE "C" ~ '[^A-Za-z0-9_.:/-]' THEN
      PERFORM lacre.raise_problem('invalid_value', 'invalid_event_type', 'type', 'may only have letters, digits and _ . : / -');
    END IF;
    IF tenant = '' THEN
      PERFORM lacre.raise_problem('invalid_value', 'empty', 'tenant', 'must not be empty');
    END IF;
    IF length(tenant) > 255 THEN
      PERFORM lacre.raise_problem('limit_exceeded', 'too_long', 'tenant', 'must have at most 255 characters', '{"limit": 255}');
    END IF;
    IF tenant ~ E'[\x01-\x1f\x7f]' THEN
      PERFORM lacre.raise_problem('invalid_value', 'control_characters', 'tenant', 'must not have control characters');
    END IF;
    IF tenant = 'lacre:operator' THEN
      PERFORM lacre.raise_problem('invalid_value', 'tenant_reserved', 'tenant', 'is reserved for the operator''s notifications');
    END IF;
    IF occurred_at NOT BETWEEN '0001-01-01 00:00Z' AND '9999-12-31 23:59:59.999Z' THEN
      PERFORM lacre.raise_problem('invalid_value', 'time_out_of_range', 'occurred_at', 'must be in the years 1 to 9999');
    END IF;
    PERFORM lacre.raise_problem('invalid_value', 'required', 'data', 'is required');
  END IF;
  IF ascii(data) = 65279 THEN data := substr(data, 2); END IF;
  -- The row is missing until a node has started. The default is the limit of a batch.
  SELECT m.value::int INTO max_bytes FROM lacre.meta m WHERE m.name = 'max_data_size';
  IF octet_length(data) > coalesce(max_bytes, 16777216) THEN
    max_bytes := coalesce(max_bytes, 16777216);
    PERFORM lacre.raise_problem('payload_too_large', 'data_too_large', 'data',
      format('has %s bytes, over the limit of %s (--max-data-size)', octet_length(data), max_bytes),
      jsonb_build_object('size', octet_length(data), 'limit', max_bytes));
  END IF;
  -- The json type validates the text without changing it.
  data := data::json::text;

  IF idempotency_key IS NOT NULL THEN
    IF idempotency_key = '' OR length(idempotency_key) > 255 OR idempotency_key ~ E'[\x01-\x1f\x7f]' THEN
      IF idempotency_key = '' THEN
        PERFORM lacre.raise_problem('invalid_value', 'empty', 'idempotency_key', 'must not be empty');
      END IF;
      IF length(idempotency_key) > 255 THEN
        PERFORM lacre.raise_problem('limit_exceeded', 'too_long', 'idempotency_key', 'must have at most 255 characters', '{"limit": 255}');
      END IF;
      IF idempotency_key ~ E'[\x01-\x1f\x7f]' THEN
        PERFORM lacre.raise_problem('invalid_value', 'control_characters', 'idempotency_key', 'must not have control characters');
      END IF;
    END IF;
    data := btrim(data, E' \t\r\n');
    -- The outbox is read first, since a row leaves it only after its event is stored. A serializable transaction
    -- skips it: the read would conflict with every other publishing transaction.
    IF current_setting('transaction_isolation') <> 'serializable' THEN
      SELECT o.id INTO existing_id FROM lacre.outbox o
      WHERE o.idempotency_key = idempotency_key AND o.tenant = tenant AND o.type = type AND o.data = data;
    END IF;
    SELECT coalesce(min(e.id), existing_id), min(CASE WHEN e.type <> type THEN 'type' WHEN e.data <> data THEN 'data' END)
    INTO existing_id, mismatch
    FROM lacre.events e WHERE e.idempotency_key = idempotency_key AND e.tenant || '' = tenant;
    IF mismatch IS NOT NULL THEN
      PERFORM lacre.raise_problem('idempotency_conflict', 'idempotency_' || mismatch || '_mismatch', 'idempotency_key',
        'was already used for an event with ' || CASE mismatch WHEN 'type' THEN 'another type' ELSE 'other data' END);
    END IF;
    IF existing_id IS NOT NULL THEN RETURN existing_id; END IF;
  END IF;

  -- A loop and not twelve terms, since each transaction prepares every expression.
  FOR shift IN 0..55 BY 5 LOOP
    id := substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', ((id_time >> shift) & 31)::int + 1, 1) || id;
  END LOOP;
  id := 'evt_' || id;
  INSERT INTO lacre.outbox (id, tenant, type, occurred_at, idempotency_key, data)
  VALUES (id, tenant, type, coalesce(floor(extract(epoch FROM occurred_at) * 1000)::bigint, id_time >> 10),
    idempotency_key, data);
  RETURN id;
END $$;
`
