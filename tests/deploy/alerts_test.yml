# For each alert, gateway "a" must fire it and gateway "b", a near miss, must not.
rule_files: [../../deploy/monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="ambit", instance="a"}', values: 0x30}
      - {series: 'up{job="ambit", instance="b"}', values: 1x18 0 1x10}
      - {series: 'up{job="pods", app_kubernetes_io_name="ambit-gateway", instance="pod"}', values: 0x30}
      - {series: 'up{job="pods", app_kubernetes_io_name="other", instance="stranger"}', values: 0x30}
    alert_rule_test:
      - alertname: AmbitGatewayDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical, job: ambit}
            exp_annotations: {summary: "Prometheus cannot reach the gateway"}
          - exp_labels: {instance: pod, severity: critical, job: pods, app_kubernetes_io_name: ambit-gateway}
            exp_annotations: {summary: "Prometheus cannot reach the gateway"}

  - interval: 1m
    input_series:
      - {series: 'ambit_workers{instance="a"}', values: 0x30}
      - {series: 'ambit_clients{instance="a"}', values: 5x30}
      - {series: 'ambit_workers{instance="b"}', values: 0x30}
      - {series: 'ambit_clients{instance="b"}', values: 0x30}
      - {series: 'ambit_workers_lost_total{instance="b"}', values: 0x30}
      - {series: 'ambit_workers{instance="deserted"}', values: 4x9 0x20}
      - {series: 'ambit_clients{instance="deserted"}', values: 500x9 0x20}
      - {series: 'ambit_workers_lost_total{instance="deserted"}', values: 0x9 4x20}
      - {series: 'ambit_workers{job="fleet", instance="unfound"}', values: 0x30}
      - {series: 'ambit_workers{job="fleet", instance="found"}', values: 4x30}
    alert_rule_test:
      - alertname: AmbitNoWorkers
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "No worker is linked to the gateway"}
          - exp_labels: {instance: deserted, severity: critical}
            exp_annotations: {summary: "No worker is linked to the gateway"}
          - exp_labels: {instance: unfound, job: fleet, severity: critical}
            exp_annotations: {summary: "No worker is linked to the gateway"}

  - interval: 1m
    input_series:
      - {series: 'ambit_overloaded{instance="a"}', values: 1x30}
      - {series: 'ambit_overloaded{instance="b"}', values: 0x18 1 0x10}
    alert_rule_test:
      - alertname: AmbitOverloaded
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "Ticks overrun and newcomers are turned away; add gateways"}

  - interval: 1m
    input_series:
      - {series: 'ambit_clients{instance="a"}', values: 91x30}
      - {series: 'ambit_limit_clients{instance="a"}', values: 100x30}
      - {series: 'ambit_clients{instance="b"}', values: 89x30}
      - {series: 'ambit_limit_clients{instance="b"}', values: 100x30}
    alert_rule_test:
      - alertname: AmbitNearlyFull
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Over 90% of limits.clients is in use; add gateways"}

  - interval: 1m
    input_series:
      - {series: 'ambit_client_packets_lost_total{instance="a"}', values: 0+3600x30}
      - {series: 'ambit_client_packets_sent_total{instance="a"}', values: 0+60000x30}
      - {series: 'ambit_client_packets_lost_total{instance="b"}', values: 0+600x30}
      - {series: 'ambit_client_packets_sent_total{instance="b"}', values: 0+1200x30}
    alert_rule_test:
      - alertname: AmbitPacketLoss
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Over 5% of the packets to clients are lost"}

  - interval: 1m
    input_series:
      - {series: 'ambit_udp_receive_overflows_total{instance="a"}', values: 0+660x30}
      - {series: 'ambit_udp_receive_overflows_total{instance="b"}', values: 0+540x30}
    alert_rule_test:
      - alertname: AmbitReceiveBufferFull
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "The kernel drops packets from clients; raise net.core.rmem_max or add gateways"}

  - interval: 1m
    input_series:
      - {series: 'ambit_refusals_total{reason="worker_grid", instance="a"}', values: 0+1x30}
      - {series: 'ambit_refusals_total{reason="client_focus", instance="b"}', values: 0+100x30}
    alert_rule_test:
      - alertname: AmbitWorkerRefused
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, reason: worker_grid}
            exp_annotations: {summary: "A worker is refused (worker_grid); both logs give the details"}

  - interval: 1m
    input_series:
      - {series: 'ambit_workers_lost_total{instance="a"}', values: 0+1x30}
      - {series: 'ambit_workers{instance="a"}', values: 2x30}
      - {series: 'ambit_workers_lost_total{instance="b"}', values: 0x12 2x17}
      - {series: 'ambit_workers{instance="b"}', values: 2x30}
    alert_rule_test:
      - alertname: AmbitWorkerLinksFlapping
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Worker links keep ending"}

  # Among 24 workers, one crashes every 5 minutes: "a" under one name, and "renamed" under a new one each time.
  # "b" has a worker replaced every 8 minutes, by one of the same name or of another. "twice" had a deployment and a rollback.
  - interval: 1m
    input_series:
      - {series: 'ambit_workers{instance="a"}', values: 24x40}
      - {series: 'ambit_workers_lost_total{instance="a"}', values: 0x4 1x4 2x4 3x4 4x4 5x4 6x4 7x4}
      - series: 'ambit_worker_link_commits_total{worker="7", instance="a"}'
        values: 9000x4 stale _x3 9 stale _x3 8 stale _x3 9 stale _x3 8 stale _x3 9 stale _x3 8 stale _x3 9
      - {series: 'ambit_worker_link_commits_total{worker="8", instance="a"}', values: 9000+1200x40}
      - {series: 'ambit_workers_lost_total{instance="renamed"}', values: 0x4 1x4 2x4 3x4 4x4 5x4 6x4 7x4}
      - {series: 'ambit_worker_link_commits_total{worker="first", instance="renamed"}', values: 9000x4 stale}
      - {series: 'ambit_workers_lost_total{instance="b"}', values: 0x7 1x7 2x7 3x7 4x7}
      - {series: 'ambit_worker_link_commits_total{worker="1", instance="b"}', values: 90000x7 0+1200x32}
      - {series: 'ambit_worker_link_commits_total{worker="2", instance="b"}', values: 90000x15 stale}
      - {series: 'ambit_worker_link_commits_total{worker="3", instance="b"}', values: 90000x23 0+1200x16}
      - {series: 'ambit_worker_link_commits_total{worker="4", instance="b"}', values: 90000x31 stale}
      - {series: 'ambit_workers_lost_total{instance="twice"}', values: 0x21 1x2 2x16}
      - {series: 'ambit_worker_link_commits_total{worker="1", instance="twice"}', values: 90000x21 600+1200x2 0+1200x16}
    alert_rule_test:
      - alertname: AmbitWorkerCrashLoop
        eval_time: 33m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "A worker keeps linking and going; the gateway's log names it"}
          - exp_labels: {instance: renamed, severity: warning}
            exp_annotations: {summary: "A worker keeps linking and going; the gateway's log names it"}

  - interval: 1m
    input_series:
      - {series: 'ambit_drops_total{reason="token_address", instance="a"}', values: 0+120x30}
      - {series: 'ambit_drops_total{reason="malformed", instance="b"}', values: 0+6000x30}
    alert_rule_test:
      - alertname: AmbitTokensRefused
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, reason: token_address}
            exp_annotations: {summary: "Tokens are refused (token_address); check the key, listen.public and the clocks"}

  - interval: 1m
    input_series:
      - {series: 'ambit_refusals_total{reason="entity_limit", instance="a"}', values: 0+1x30}
      - {series: 'ambit_refusals_total{reason="entity_limit", instance="b"}', values: 7x30}
    alert_rule_test:
      - alertname: AmbitLimitReached
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, reason: entity_limit}
            exp_annotations: {summary: "The gateway refuses work (entity_limit)"}

  - interval: 1m
    input_series:
      - {series: 'ambit_worker_link_clock_skew_seconds{worker="behind", instance="a"}', values: -0.3x30}
      - {series: 'ambit_worker_link_clock_skew_seconds{worker="right", instance="a"}', values: 0x30}
      - {series: 'ambit_worker_link_clock_skew_seconds{worker="brief", instance="a"}', values: 0x17 3600 3600 0x10}
    alert_rule_test:
      - alertname: AmbitClockSkew
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, worker: behind}
            exp_annotations: {summary: "The clock of worker behind disagrees with the others'; give the workers one clock"}

  - interval: 1m
    input_series:
      - {series: 'ambit_worker_link_clock_steps_total{worker="often", instance="a"}', values: 0+1x30}
      - {series: 'ambit_worker_link_clock_steps_total{worker="once", instance="a"}', values: 0x14 1x15}
    alert_rule_test:
      - alertname: AmbitClockUnsteady
        eval_time: 19m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning, worker: often}
            exp_annotations: {summary: "The clock of worker often keeps stepping or stalling"}
