groups:
  - name: lacre
    rules:
      - alert: LacreDown
        expr: up{job="lacre"} == 0 or absent(up{job="lacre"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Prometheus cannot scrape Lacre. The node is down, or the key is wrong.

      - alert: LacreNotReady
        expr: lacre_ready == 0 or lacre_database_readable == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The database or the dispatcher has stalled. /readyz and the log say which.

      - alert: LacreRefusingRequests
        expr: sum by (job, instance) (rate(lacre_requests_refused_total{code=~"unavailable|overloaded|internal_error"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Callers keep getting 429, 500 or 503.

      - alert: LacreFallingBehind
        expr: max by (job) (lacre_oldest_due_age_seconds{state="healthy"}) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A delivery to a healthy endpoint has been due for over five minutes.

      - alert: LacreOutboxStalled
        expr: max by (job) (lacre_outbox_oldest_age_seconds) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: An event has been in the outbox for over five minutes.

      - alert: LacreOutboxRefusals
        expr: max by (job) (lacre_outbox_refusals) > 0
        labels: { severity: warning }
        annotations:
          summary: Events from the outbox were rejected, and are listed at /v1/outbox/refusals.

      # Counts endpoints, not attempts, so that an outage of one high-volume endpoint does not fire it.
      - alert: LacreMostEndpointsFailing
        expr: |
          max by (job) (lacre_endpoints{state="failing"}) >= 5
          and max by (job) (lacre_endpoints{state="failing"}) > max by (job) (lacre_endpoints{state="healthy"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most endpoints are failing. Suspect the network, DNS or the proxy on this side.

      - alert: LacreBusy
        expr: rate(lacre_event_loop_busy_seconds_total[5m]) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The node is near its limit.
