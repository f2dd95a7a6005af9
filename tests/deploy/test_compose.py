"""The Compose file, as Compose itself reads it. Nothing here needs a container engine."""

import json
import subprocess
from pathlib import Path

from commands import output_of
from harness import ROOT
from machine import MachineTest
from outside_tools import conda_tool


def service_at(public_ip):
    command = [conda_tool("docker-compose"), "--file", ROOT / "deploy/container/compose.yaml"]
    model = output_of(*command, "config", "--format", "json", env={"PUBLIC_IP": public_ip})
    return json.loads(model)["services"]["gateway"]


def unescaped(command):
    return [word.replace("$$", "$") for word in command]


class ComposeTest(MachineTest):
    def setUp(self):
        super().setUp()
        self.service = service_at("203.0.113.5")

    def test_its_environment_and_secrets_start_a_gateway_with_the_public_address(self):
        for secret in self.service["secrets"]:
            self.put_secret(str(Path("/run/secrets", secret["target"])))
        for ip, address in [("203.0.113.5", "203.0.113.5:7400"), ("2001:db8::5", "[2001:db8::5]:7400"),
                            ("[2001:db8::5]", "[2001:db8::5]:7400")]:
            service = service_at(ip)
            self.assertEqual(self.announced_by(unescaped(service["entrypoint"]), service["environment"]), [address])

    def test_it_builds_from_the_containerfile(self):
        self.assertTrue(Path(self.service["build"]["context"], self.service["build"]["dockerfile"]).is_file())

    def test_the_health_check_follows_the_gateway(self):
        command = unescaped(self.service["healthcheck"]["test"][1:])

        def is_healthy(address):
            env = {"AMBIT_LISTEN_HTTP": address, "PATH": "/usr/bin:/bin"}
            return subprocess.run(command, env=env, capture_output=True, timeout=60).returncode == 0

        gateway = self.gateway()
        self.assertTrue(is_healthy(gateway.http))
        gateway.stop()
        self.assertFalse(is_healthy(gateway.http))
