"""The one scenario that every SDK plays against real gateways, with typed code from shop.yaml.

The worker gets its gateways as its last argument, and uses the secret of --dev. It runs until it is killed.
  It has a stall, id 1000, at (384400010.25, 0, 5), with the name "Crêpes" and the phase 0.625.
  A player that joins gets a shopper, whose id is the player's, as its avatar at (384400000, 0, 0).
  `walk` moves the avatar along x. `buy` sets its `purchases` to the number, and is echoed as a reliable `receipt`.
The client reads a token from its standard input, in base64, and prints lines of JSON.
  Once it sees its avatar and the stall: {"kind": 300, "position": [x, y, z], "name": ..., "phase": ...}, of the stall.
  It then sends `walk` of 3 metres, and `buy` of "tea" with the numbers from 1, about every 10 ms.
  At the 20th receipt: {"halfway": true}. It goes on buying until it has resumed, and then 20 times more.
  When it has every receipt: {"sent": N, "receipts": [number, ...], "items": [each different item], "purchases": ...,
  "avatar_x": ...}. Then it closes, and exits with 0.
"""

import signal

from harness import ROOT, ProgramTest

SCHEMA = ROOT / "tests/engines/shop.yaml"


class ShopTest(ProgramTest):
    def token_for(self, gateways):
        """What the client reads. Override it for a client that connects by WebSocket."""
        addresses = [word for gateway in gateways for word in ("--gateway", gateway.clients)]
        return self.ambit("token", "--dev", "--player", 7, "--start", "384400000,0,0", *addresses).stdout

    def assert_shops(self, worker_command, client_command, settings=None, env=None):
        gateways = [self.gateway({"gateway.placement": "off", **(settings or {})}) for _ in range(2)]
        worker = self.start(*worker_command, ",".join(gateway.workers for gateway in gateways), env=env)
        self.addCleanup(worker.stop, signal.SIGKILL, status=None)
        for gateway in gateways:
            worker.wait_until(lambda: gateway.stats()["workers"] == 1, "a link")
        client = self.start(*client_command, stdin=self.token_for(gateways), env=env)
        client.wait_until(lambda: '"halfway"' in client.stdout, "20 receipts")
        (drained,) = [gateway for gateway in gateways if gateway.stats()["clients"] == 1]
        drained.stop()

        stall, _, end = client.wait().json_lines()
        self.assertEqual((stall["kind"], stall["name"], stall["phase"]), (300, "Crêpes", 0.625))
        for seen, published in zip(stall["position"], (384400010.25, 0, 5), strict=True):
            self.assertAlmostEqual(seen, published, delta=0.001)
        self.assertGreater(end["sent"], 40)
        self.assertEqual(end["receipts"], list(range(1, end["sent"] + 1)))
        self.assertEqual((end["items"], end["purchases"]), (["tea"], end["sent"]))
        self.assertAlmostEqual(end["avatar_x"], 384400003, delta=0.001)
