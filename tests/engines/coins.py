"""The tutorial's game, as one game that every platform must be able to play."""

import re
import signal

from harness import ROOT, ProgramTest

WORKER = ROOT / "worker_api/examples/tutorial/worker.c"
CLIENT = ROOT / "client_api/examples/tutorial/client.c"
SCHEMA = WORKER.with_name("coins.yaml")


class CoinsTest(ProgramTest):
    def assert_plays(self, gateway, worker_command, client_command, host="127.0.0.1", ambit="ambit"):
        """The client prints what docs/tutorial.md shows."""
        session = re.search(r"^```console\n\$ ambit (.*?) \| \./client\n(.*?)^```$",
                            (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
        worker = self.start(*worker_command, gateway.workers.replace("127.0.0.1", host))
        self.addCleanup(worker.stop, signal.SIGKILL, status=None)
        gateway.wait_for_stats(workers=1)
        token = self.start(ambit, *session[1].split(), "--gateway", gateway.clients).wait().stdout
        self.assertEqual(self.start(*client_command, stdin=token).wait().stdout.splitlines(), session[2].splitlines())
