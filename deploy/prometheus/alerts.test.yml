rule_files: [alerts.yml]

tests:
  - name: a node that stays down, but not a restart
    interval: 1m
    input_series:
      - series: up{job="lacre",instance="a"}
        values: 1 0 1 0x10
    alert_rule_test:
      - { alertname: LacreDown, eval_time: 2m }
      - alertname: LacreDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: lacre, instance: a, severity: critical }
            exp_annotations:
              summary: Prometheus cannot scrape Lacre. The node is down, or the key is wrong.

  - name: no target at all
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x10
    alert_rule_test:
      - alertname: LacreDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job: lacre, severity: critical }
            exp_annotations:
              summary: Prometheus cannot scrape Lacre. The node is down, or the key is wrong.

  - name: a node that is not ready
    interval: 1m
    input_series:
      - series: lacre_ready{job="lacre",instance="a"}
        values: 1x4 0x10
      - series: lacre_database_readable{job="lacre",instance="a"}
        values: 1x4 0x10
    alert_rule_test:
      - { alertname: LacreNotReady, eval_time: 4m }
      - alertname: LacreNotReady
        eval_time: 8m
        exp_alerts:
          - exp_labels: { job: lacre, instance: a, severity: critical }
            exp_annotations:
              summary: The database or the dispatcher has stalled. /readyz and the log say which.

  - name: sustained 503s, but not a burst or client errors
    interval: 1m
    input_series:
      - series: lacre_requests_refused_total{job="lacre",instance="a",code="unavailable"}
        values: 0 50x28 50+5x30
      - series: lacre_requests_refused_total{job="lacre",instance="a",code="invalid_value"}
        values: 0+100x60
    alert_rule_test:
      - { alertname: LacreRefusingRequests, eval_time: 12m }
      - alertname: LacreRefusingRequests
        eval_time: 45m
        exp_alerts:
          - exp_labels: { job: lacre, instance: a, severity: critical }
            exp_annotations:
              summary: Callers keep getting 429, 500 or 503.

  - name: overdue deliveries to healthy endpoints, but not to pull endpoints
    interval: 1m
    input_series:
      - series: lacre_oldest_due_age_seconds{job="lacre",instance="a",state="pull"}
        values: 9000x40
      - series: lacre_oldest_due_age_seconds{job="lacre",instance="a",state="healthy"}
        values: 0x19 60+60x20
    alert_rule_test:
      - { alertname: LacreFallingBehind, eval_time: 19m }
      - alertname: LacreFallingBehind
        eval_time: 32m
        exp_alerts:
          - exp_labels: { job: lacre, severity: critical }
            exp_annotations:
              summary: A delivery to a healthy endpoint has been due for over five minutes.

  - name: a stalled outbox, and rejected outbox events
    interval: 1m
    input_series:
      - series: lacre_outbox_oldest_age_seconds{job="lacre",instance="a"}
        values: 0+60x20
      - series: lacre_outbox_refusals{job="lacre",instance="a"}
        values: 0x5 1x10
    alert_rule_test:
      - { alertname: LacreOutboxStalled, eval_time: 5m }
      - alertname: LacreOutboxStalled
        eval_time: 12m
        exp_alerts:
          - exp_labels: { job: lacre, severity: critical }
            exp_annotations:
              summary: An event has been in the outbox for over five minutes.
      - { alertname: LacreOutboxRefusals, eval_time: 5m }
      - alertname: LacreOutboxRefusals
        eval_time: 7m
        exp_alerts:
          - exp_labels: { job: lacre, severity: warning }
            exp_annotations:
              summary: Events from the outbox were rejected, and are listed at /v1/outbox/refusals.

  - name: most endpoints failing, but not a few
    interval: 1m
    input_series:
      - series: lacre_endpoints{job="lacre",instance="a",state="failing"}
        values: 10x19 60x20
      - series: lacre_endpoints{job="lacre",instance="a",state="healthy"}
        values: 90x19 40x20
    alert_rule_test:
      - { alertname: LacreMostEndpointsFailing, eval_time: 19m }
      - alertname: LacreMostEndpointsFailing
        eval_time: 36m
        exp_alerts:
          - exp_labels: { job: lacre, severity: warning }
            exp_annotations:
              summary: Most endpoints are failing. Suspect the network, DNS or the proxy on this side.

  - name: a saturated event loop
    interval: 1m
    input_series:
      - series: lacre_event_loop_busy_seconds_total{job="lacre",instance="a"}
        values: 0+30x29 900+58x30
    alert_rule_test:
      - { alertname: LacreBusy, eval_time: 29m }
      - alertname: LacreBusy
        eval_time: 55m
        exp_alerts:
          - exp_labels: { job: lacre, instance: a, severity: warning }
            exp_annotations:
              summary: The node is near its limit.
