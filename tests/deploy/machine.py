"""Stands in for the machine or container that a deployment file describes."""

import json
import os
import tempfile
import urllib.request
from pathlib import Path

from commands import output_of
from harness import BIN, DIRECT, ProgramTest, free_address

SECRETS = ("key", "worker-secret", "http-token")


class MachineTest(ProgramTest):
    """`root` is an empty folder. Paths under /etc/ambit and /run/secrets are moved into it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ambit-deploy-")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def moved(self, text):
        return text.replace("/etc/ambit", f"{self.root}/etc/ambit").replace("/run/secrets", f"{self.root}/run/secrets")

    def put(self, path, text):
        file = Path(self.moved(path))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(self.moved(text))
        file.chmod(0o640)

    def put_secret(self, path):
        self.put(path, output_of(BIN / "ambit", "keygen"))

    def launch(self, command, environment):
        env = {name: self.moved(value) for name, value in environment.items()}
        return self.start("/usr/bin/env", *map(self.moved, command), env={**env, "PATH": f"{BIN}:{os.environ['PATH']}"})

    def assert_passes_check(self, command, environment):
        self.assertEqual(self.launch(command, environment).wait().stderr, "")

    def announced_by(self, command, environment):
        """Checks a gateway's command, runs it on loopback, and returns the addresses and URLs in its tokens."""
        self.assert_passes_check([*command, "--check"], environment)
        addresses = {name: free_address() for name in ("clients", "workers", "http")}
        listeners = [f"--set=listen.{name}={address}" for name, address in addresses.items()]
        gateway = self.launch([*command, *listeners], environment)
        gateway.wait_for_log("ready: ")
        bearer = Path(self.moved(environment["AMBIT_AUTH_HTTP_TOKEN_FILE"])).read_text().strip()
        headers = {"Authorization": f"Bearer {bearer}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"http://{addresses['http']}/v1/tokens", b'{"player": 1}', headers)
        with DIRECT.open(request, timeout=60) as response:
            token = json.load(response)
        gateway.stop()
        return token["gateways"] + token["urls"]
