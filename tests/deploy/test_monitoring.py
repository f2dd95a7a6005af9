"""Alerts and dashboard, against a real Prometheus that scrapes a real gateway with workers and clients."""

import json
import math
import re
import urllib.parse

from commands import output_of
from harness import DIRECT, ROOT, free_address, wait_for
from machine import MachineTest
from outside_tools import prometheus_tool

ALERTS = ROOT / "deploy/monitoring/alerts.yml"
ALERT_TESTS = ROOT / "tests/deploy/alerts_test.yml"
DASHBOARD = json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())


class AlertRulesTest(MachineTest):
    def test_each_alert_fires_on_its_fault_and_not_on_a_near_miss(self):
        output_of(prometheus_tool("promtool"), "check", "rules", "--lint-fatal", ALERTS)
        output_of(prometheus_tool("promtool"), "test", "rules", ALERT_TESTS)
        tested = re.findall(r"alertname: (\w+)", ALERT_TESTS.read_text())
        self.assertEqual(re.findall(r"alert: (\w+)", ALERTS.read_text()), tested)


class ScrapeTest(MachineTest):
    def start_busy_gateway(self):
        gateway = self.gateway()
        rows = "".join(f"0,{n},{n},0,0\n1000,{n},{n},0,{n * 100}\n" for n in range(1, 51))
        self.start("ambit", "replay", self.write("movers.csv", "time,id,x,y,z\n" + rows), "--dev",
                   "--gateway", gateway.workers)
        for x in range(4):
            self.start("ambit", "watch", "--dev", "--gateway", gateway.clients, "--json",
                       "--at", f"{x * 20},0,0", "--radius", 500)
        gateway.wait_for_stats(clients=4, workers=1)
        return gateway

    def start_prometheus(self, gateway):
        target = {"targets": [gateway.http], "labels": {"app_kubernetes_io_name": "ambit-gateway"}}
        job = {"job_name": "ambit", "scrape_interval": "1s", "static_configs": [target]}
        config = self.write("prometheus.yml", json.dumps({"scrape_configs": [job]}))
        self.address = free_address()
        self.start(prometheus_tool("prometheus"), f"--config.file={config}", f"--storage.tsdb.path={self.root}",
                   f"--web.listen-address={self.address}").wait_for_log("Server is ready")

    def values(self, query):
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with DIRECT.open(url, timeout=60) as response:
            return [float(series["value"][1]) for series in json.load(response)["data"]["result"]]

    def assert_has_data(self, query):
        wait_for(lambda: any(map(math.isfinite, self.values(query))), f"data from {query}")

    def test_promtool_accepts_the_metrics(self):
        promtool = prometheus_tool("promtool")
        status, metrics = self.start_busy_gateway().request("/metrics")
        self.assertEqual(status, 200)
        self.assertIn("\nambit_clients 4\n", metrics)
        output_of(promtool, "check", "metrics", input=metrics)

    def test_every_query_of_the_dashboard_and_every_series_of_the_alerts_has_data(self):
        prometheus_tool("prometheus")
        self.start_prometheus(self.start_busy_gateway())
        for panel in DASHBOARD["panels"]:
            for target in panel["targets"]:
                self.assert_has_data(target["expr"].replace("$instance", ".+").replace("$__rate_interval", "1m"))
        for selector in re.findall(r"\b(?:ambit_\w+(?:\{.*?\})?|up\{.*?\})", ALERTS.read_text()):
            self.assert_has_data(selector)
