"""Stands in for the machine or container that a deployment file describes."""

import os
import subprocess
import tempfile
from pathlib import Path

from commands import output_of
from harness import BIN, ProgramTest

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

    def assert_passes_check(self, command, environment):
        """Runs a command that ends in `ambit-gateway --check`, and returns what it printed."""
        env = {name: self.moved(value) for name, value in environment.items()}
        env["PATH"] = f"{BIN}:{os.environ['PATH']}"
        result = subprocess.run(list(map(self.moved, command)), env=env, text=True, capture_output=True, timeout=60)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("warning", result.stderr.lower())
        return result.stdout
