# Prometheus alert rules. The first knows a gateway by the scrape job "ambit", or by the Helm chart's pod label.
groups:
  - name: ambit
    rules:
      - alert: AmbitGatewayDown
        expr: up{job="ambit"} == 0 or up{app_kubernetes_io_name="ambit-gateway"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot reach the gateway"

      # A gateway without workers soon has no clients either. Only a fleet that has never had a worker is let off.
      - alert: AmbitNoWorkers
        expr: >
          ambit_workers == 0 and (ambit_clients > 0 or ambit_workers_lost_total > 0)
          or ambit_workers == 0 and on (job, namespace) ambit_workers > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No worker is linked to the gateway"

      - alert: AmbitOverloaded
        expr: avg_over_time(ambit_overloaded[5m]) > 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Ticks overrun and newcomers are turned away; add gateways"

      - alert: AmbitNearlyFull
        expr: ambit_clients / ambit_limit_clients > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 90% of limits.clients is in use; add gateways"

      - alert: AmbitPacketLoss
        expr: >
          rate(ambit_client_packets_lost_total[5m]) / rate(ambit_client_packets_sent_total[5m]) > 0.05
          and rate(ambit_client_packets_sent_total[5m]) > 200
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the packets to clients are lost"

      - alert: AmbitReceiveBufferFull
        expr: rate(ambit_udp_receive_overflows_total[5m]) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The kernel drops packets from clients; raise net.core.rmem_max or add gateways"

      - alert: AmbitWorkerRefused
        expr: rate(ambit_refusals_total{reason=~"worker_(secret|grid|profile|world|protocol|limit)"}[5m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A worker is refused ({{ $labels.reason }}); both logs give the details"

      - alert: AmbitWorkerLinksFlapping
        expr: increase(ambit_workers_lost_total[10m]) > 3 * max_over_time(ambit_workers[10m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Worker links keep ending"

      # The links that ended in 12 minutes, less those that were there at the start: those that lasted no longer. A deployment
      # ends only old links, and one mishap has left the window before `for` is over. Kubernetes backs off to 5 minutes.
      - alert: AmbitWorkerCrashLoop
        expr: >
          ambit_workers_lost_total - ambit_workers_lost_total offset 12m > (
            count without (worker) (
              ambit_worker_link_commits_total offset 12m unless ambit_worker_link_commits_total
              or ambit_worker_link_commits_total offset 12m and resets(ambit_worker_link_commits_total[12m]) > 0
            ) or 0 * ambit_workers_lost_total
          )
        for: 13m
        labels: {severity: warning}
        annotations:
          summary: "A worker keeps linking and going; the gateway's log names it"

      - alert: AmbitTokensRefused
        expr: rate(ambit_drops_total{reason=~"token_(key|address|expired)"}[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Tokens are refused ({{ $labels.reason }}); check the key, listen.public and the clocks"

      - alert: AmbitLimitReached
        expr: rate(ambit_refusals_total{reason=~"entity_limit|client_limit|memory"}[5m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The gateway refuses work ({{ $labels.reason }})"

      - alert: AmbitClockSkew
        expr: abs(ambit_worker_link_clock_skew_seconds) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The clock of worker {{ $labels.worker }} disagrees with the others'; give the workers one clock"

      - alert: AmbitClockUnsteady
        expr: increase(ambit_worker_link_clock_steps_total[10m]) > 5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The clock of worker {{ $labels.worker }} keeps stepping or stalling"
