// Adds pauses that receivers request, and early retries after an outage.
export default `
ALTER TABLE pending_deliveries ADD COLUMN scheduled_at BIGINT;
ALTER TABLE pending_deliveries ADD COLUMN retried_at BIGINT;
CREATE INDEX pending_early ON pending_deliveries (endpoint_id) WHERE scheduled_at IS NOT NULL;
CREATE INDEX pending_retried ON pending_deliveries (endpoint_id, due_at) WHERE retried_at IS NOT NULL;

CREATE TABLE endpoint_pauses (
  endpoint_id TEXT COLLATE "C" PRIMARY KEY,
  url TEXT,
  paused_until BIGINT NOT NULL
);

CREATE TABLE endpoint_outages (
  endpoint_id TEXT COLLATE "C" PRIMARY KEY,
  next_step_at BIGINT,
  last_delivery_id TEXT COLLATE "C" NOT NULL,
  advanced_count INTEGER NOT NULL
);
CREATE INDEX outages_ended ON endpoint_outages (next_step_at) WHERE next_step_at IS NOT NULL;

-- A success now also ends the outage of its endpoint.
CREATE OR REPLACE FUNCTION complete_attempts(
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
    UPDATE endpoint_outages SET next_step_at = 0 WHERE endpoint_id = ANY (succeeded_endpoints) AND next_step_at IS NULL;
  END IF;
END $$;
`
