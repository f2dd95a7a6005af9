"""The Helm chart: a real API server judges its objects, and the real gateway its settings."""

import json

from api_server import api_server
from commands import output_of
from harness import ROOT
from machine import SECRETS, MachineTest
from outside_tools import conda_tool

CHART = ROOT / "deploy/helm/ambit"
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


class ChartTest(MachineTest):
    @classmethod
    def setUpClass(cls):
        server = api_server()
        cls.kubectl = server.__enter__()
        cls.addClassCleanup(server.__exit__, None, None, None)

    def render(self, values, release="game"):
        values_file = self.write("values.json", json.dumps(values))
        return output_of(conda_tool("helm"), "template", release, CHART, "--values", values_file)

    def submit(self, manifest):
        """The objects as the server would store them, by kind and name."""
        apply = ["apply", "--dry-run=server", "--warnings-as-errors", "--output=json", "--filename=-"]
        items = json.loads(output_of(*self.kubectl, *apply, input=manifest))["items"]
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

    def announced_by_pod(self, objects, number):
        """Does the kubelet's part, then runs the container's own command."""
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
        return self.announced_by(container["command"], environment)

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
        self.assertEqual(self.announced_by_pod(objects, 1), ["203.0.113.2:7400", "wss://g1.example.com:7400"])
        self.assertEqual(self.announced_by_pod(objects, 2), ["[2001:db8::3]:7400", "wss://g2.example.com:7400"])

    def test_a_draining_pod_stays_reachable_until_it_is_done(self):
        objects = self.submit(self.render(BALANCED))
        services = [item["spec"] for (kind, _), item in objects.items() if kind == "Service"]
        self.assertEqual([service["publishNotReadyAddresses"] for service in services], [True] * 4)
        self.assertEqual(objects["Service", "game-gateway"]["spec"]["clusterIP"], "None")
        pod = objects["StatefulSet", "game-gateway"]["spec"]["template"]["spec"]
        self.assertGreater(pod["terminationGracePeriodSeconds"], 90.5)

    def test_the_probes_pass_on_a_real_gateway(self):
        pod = self.submit(self.render({}))["StatefulSet", "game-gateway"]["spec"]["template"]["spec"]
        gateway = self.gateway()
        for probe in ("livenessProbe", "readinessProbe"):
            path = pod["containers"][0][probe]["httpGet"]["path"]
            self.assertEqual(gateway.request(path, headers={"Host": "203.0.113.20:7402"})[0], 200)

    def test_the_longest_release_name_makes_valid_objects(self):
        self.assertEqual(len(self.submit(self.render({}, release="a" * 53))), 7)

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
        ]:
            with self.subTest(values), self.assertRaisesRegex(AssertionError, cause):
                self.render(values)
