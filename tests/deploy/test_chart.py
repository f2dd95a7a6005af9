"""The Helm chart: a real API server judges its objects, and the real gateway its settings."""

import json

import yaml

from cluster import Cluster
from commands import output_of
from harness import Gateway
from machine import SECRETS, MachineTest
from outside_tools import conda_tool
from release import CHART

NODE_IP = "203.0.113.9"
BALANCED = {
    "clients": {"serviceType": "LoadBalancer", "addresses": ["203.0.113.1", "203.0.113.2", "2001:db8::3"]},
    "autoscaling": {"enabled": True, "minReplicas": 2, "maxReplicas": 3},
    "websocket": {"tlsSecret": "tls", "origins": ["https://play.example.com"], "url": "wss://g{n}.example.com:{port}"},
    "settings": {
        "gateway": {"drain_timeout": 90.5},
        "limits": {"entities": 3000000},
        "world.arena": {"planar": False, "tiers": "60:2, 90:4"},
    },
}
# Some are right and some wrong; the gateway says which.
SETTINGS = [
    ("wrold.radius", 90), ("limits.radius", 90), ("log.arena.level", "info"), ("world.a/b.radius", 90),
    ("World.Arena.Tick-Rate", "2.5e1"), ("world.tick_rate", 129), ("world.radius", "90m"), ("world.big.radius", 1e6),
    ("limits.clients", 1.5), ("limits.entities", 10**9), ("world.resolution", 1e-9), ("world.planar", "ON"),
    ("world.planar", "maybe"), ("world.codec", "Exact"), ("world.codec", "cel"), ("world.edge", "8, 16, 8"),
    ("world.edge", "8, 16"), ("world.edge", "8 0 8"), ("world.offset", "1,000,000"), ("world.tiers", False),
    ("world.tiers", "60:2 90.5:4"), ("world.tiers", "90:2, 60:4"), ("world.tiers", "60:65"),
    ("websocket.origins", "*, http://[::1]:80"), ("websocket.origins", "play.example.com"),
    ("websocket.urls", "https://example.com"), ("gateway.pool", "eu/west-1"), ("gateway.pool", "eu west"),
]


class ChartTest(MachineTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start()

    def render(self, values, release="game"):
        values_file = self.write("values.json", json.dumps(values))
        return output_of(conda_tool("helm"), "template", release, CHART, "--values", values_file)

    def submit(self, manifest):
        """The objects as the server would store them, by kind and name."""
        apply = ["apply", "--dry-run=server", "--warnings-as-errors", "--output=json", "--filename=-"]
        items = json.loads(self.cluster.kubectl(*apply, input=manifest))["items"]
        return {(item["kind"], item["metadata"]["name"]): item for item in items}

    def mount(self, objects, volume, folder):
        if "configMap" in volume:
            for name, text in objects["ConfigMap", volume["configMap"]["name"]]["data"].items():
                self.put(f"{folder}/{name}", text)
        elif volume["secret"]["secretName"] == "ambit":
            for name in SECRETS:
                self.put_secret(f"{folder}/{name}")
        else:
            self.put(f"{folder}/tls.key", output_of("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout"))
            certify = ["openssl", "req", "-x509", "-subj", "/CN=localhost", "-key", self.moved(f"{folder}/tls.key")]
            self.put(f"{folder}/tls.crt", output_of(*certify))

    def container_of(self, objects, number):
        """Does the kubelet's part, and returns the container's own command and environment."""
        pod = objects["StatefulSet", "game-gateway"]["spec"]["template"]["spec"]
        container = pod["containers"][0]
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        for mount in container["volumeMounts"]:
            self.mount(objects, volumes[mount["name"]], mount["mountPath"])
        fields = {"metadata.name": f"game-gateway-{number}", "status.hostIP": NODE_IP}
        environment = {
            variable["name"]: variable.get("value") or fields[variable["valueFrom"]["fieldRef"]["fieldPath"]]
            for variable in container["env"]
        }
        return container["command"], environment

    def announced_by_pod(self, objects, number):
        return self.announced_by(*self.container_of(objects, number))

    def test_helm_finds_nothing_to_warn_of(self):
        output_of(conda_tool("helm"), "lint", "--strict", CHART)

    def test_each_pod_announces_the_node_port_that_reaches_it(self):
        objects = self.submit(self.render({}))
        for number in range(3):
            service = objects["Service", f"game-gateway-{number}"]["spec"]
            self.assertEqual(list(service["selector"].values()), [f"game-gateway-{number}"])
            self.assertEqual(self.announced_by_pod(objects, number), [f"{NODE_IP}:{service['ports'][0]['nodePort']}"])

    def test_each_pod_announces_its_load_balancer_and_url(self):
        objects = self.submit(self.render(BALANCED))
        self.assertEqual(objects["Service", "game-gateway-1"]["spec"]["loadBalancerIP"], "203.0.113.2")
        self.assertEqual(self.announced_by_pod(objects, 1), ["203.0.113.2:7400", "wss://g1.example.com:443"])
        self.assertEqual(self.announced_by_pod(objects, 2), ["[2001:db8::3]:7400", "wss://g2.example.com:443"])

    def test_behind_a_proxy_a_pod_announces_its_tcp_port(self):
        objects = self.submit(self.render({"settings": {"websocket": {"Behind-Proxy": "yes"}}}))
        ports = {port["protocol"]: port["nodePort"] for port in objects["Service", "game-gateway-1"]["spec"]["ports"]}
        self.assertEqual(self.announced_by_pod(objects, 1),
                         [f"{NODE_IP}:{ports['UDP']}", f"wss://{NODE_IP}:{ports['TCP']}"])

    def test_a_pod_that_no_service_leads_to_does_not_start(self):
        objects = self.submit(self.render(BALANCED))
        self.assertIn("game-gateway-3 has no Service", self.launch(*self.container_of(objects, 3)).wait(1).stderr)

    def test_a_draining_pod_stays_reachable_until_it_is_done(self):
        objects = self.submit(self.render(BALANCED))
        services = [objects["Service", f"game-gateway{suffix}"]["spec"] for suffix in ("", "-0", "-1", "-2")]
        self.assertEqual([service["publishNotReadyAddresses"] for service in services], [True] * 4)
        self.assertEqual(objects["Service", "game-gateway"]["spec"]["clusterIP"], "None")
        pod = objects["StatefulSet", "game-gateway"]["spec"]["template"]["spec"]
        self.assertGreater(pod["terminationGracePeriodSeconds"], 90.5)

    def test_a_pod_is_alive_at_once_but_ready_only_when_a_worker_has_found_it(self):
        objects = self.submit(self.render({}))
        (container,) = objects["StatefulSet", "game-gateway"]["spec"]["template"]["spec"]["containers"]
        settings = self.write("gateway.ini", objects["ConfigMap", "game-gateway"]["data"]["gateway.ini"])
        gateway = self.adopt(Gateway({}, "--config", settings))

        def status(probe):
            return gateway.request(container[probe]["httpGet"]["path"], headers={"Host": "203.0.113.20:7402"})[0]

        gateway.wait_until(lambda: status("livenessProbe") == 200, "the liveness probe")
        self.assertEqual(status("readinessProbe"), 503)
        movers = self.write("movers.csv", "time,id,x,y,z\n0,1,0,0,0\n1000,1,0,0,1\n")
        self.start("ambit", "replay", movers, "--dev", "--gateway", gateway.workers)
        gateway.wait_until(lambda: status("readinessProbe") == 200, "the readiness probe")

    def test_the_longest_release_name_makes_valid_objects(self):
        self.assertEqual(len(self.submit(self.render({}, release="a" * 53))), 21)

    def test_the_server_would_catch_a_misspelt_field_or_a_privilege(self):
        manifest = self.render({})
        with self.assertRaisesRegex(AssertionError, "unknown field"):
            self.submit(manifest.replace("enableServiceLinks", "enableServiceLink"))
        with self.assertRaisesRegex(AssertionError, "PodSecurity"):
            self.submit(manifest.replace("runAsNonRoot: true", "runAsNonRoot: false"))

    def test_wrong_values_are_refused_with_the_cause(self):
        for values, cause in [
            ({"replica": 2}, "replica"),
            ({"clients": {"serviceType": "LoadBalancer"}}, "clients.addresses has 0 entries but there can be 3"),
            ({"websocket": {"tlsSecret": "tls"}}, "set websocket"),
            ({"websocket": {"port": 7400}}, "port"),
            ({"websocket": {**BALANCED["websocket"], "firstNodePort": 30390}}, "10 apart, but each needs 16"),
            ({"websocket": {"origins": ["https://play.example.com/"]}}, "websocket.origins .* final slash"),
            ({"autoscaling": {"enabled": True, "minReplicas": 9}}, "minReplicas is above"),
            ({"settings": {"listen": {"public": "203.0.113.1:7400"}}}, "the chart sets settings.listen.public"),
            ({"settings": {"world": {"edge": "8\n[log]"}}}, "settings.world.edge is"),
        ]:
            with self.subTest(values), self.assertRaisesRegex(AssertionError, cause):
                self.render(values)

    def test_the_chart_judges_a_setting_as_the_gateway_does(self):
        for name, value in SETTINGS:
            section, _, key = name.rpartition(".")
            text = "off" if value is False else value  # which YAML reads as false
            with self.subTest(name=name, value=value):
                gateway = self.start("ambit-gateway", "--dev", "--check", "--set", f"{name}={text}").wait(None)
                values = {"settings": {section: {key: value}}, "clients": {"services": 1}}
                if gateway.popen.returncode:
                    self.assertRaisesRegex(AssertionError, f"execution error.*{section}", self.render, values)
                else:
                    files = next(item["data"] for item in yaml.safe_load_all(self.render(values)) if "data" in item)
                    file = self.write("gateway.ini", files["gateway.ini"])
                    self.start("ambit-gateway", "--dev", "--check", "--config", file).wait()
