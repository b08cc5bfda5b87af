// Adds pauses that receivers request, and early retries after an outage.
export default `
ALTER TABLE pending_deliveries ADD COLUMN scheduled_at INTEGER;
ALTER TABLE pending_deliveries ADD COLUMN retried_at INTEGER;
CREATE INDEX pending_early ON pending_deliveries (endpoint_id) WHERE scheduled_at IS NOT NULL;
CREATE INDEX pending_retried ON pending_deliveries (endpoint_id, due_at) WHERE retried_at IS NOT NULL;

CREATE TABLE endpoint_pauses (
  endpoint_id TEXT PRIMARY KEY,
  url TEXT,
  paused_until INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE endpoint_outages (
  endpoint_id TEXT PRIMARY KEY,
  next_step_at INTEGER,
  last_delivery_id TEXT NOT NULL,
  advanced_count INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX outages_ended ON endpoint_outages (next_step_at) WHERE next_step_at IS NOT NULL;
`
