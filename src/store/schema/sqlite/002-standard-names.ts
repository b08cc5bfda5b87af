// Renames tables and columns, and adds the reason of each error.
export default `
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
`
