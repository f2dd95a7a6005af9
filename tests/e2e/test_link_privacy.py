"""What the network between a real worker and a real gateway gets to see."""

import contextlib
import select
import socket
import struct
import threading

from harness import BIN, PATIENCE_S, ProgramTest
from plain_websocket import WebSocket, dial, mint

NAME, PRIVATE = b"keeper-of-the-vault", b"the vault opens with 31-41-59"
PLAYER = 0x0123456789ABCDEF


class Network(threading.Thread):
    """Passes one link on to a gateway, and keeps the bytes of each direction."""

    def __init__(self, gateway):
        super().__init__(daemon=True)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(PATIENCE_S)
        self._gateway = gateway
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.up, self.down = bytearray(), bytearray()
        self.start()

    def run(self):
        with self._listener, self._listener.accept()[0] as worker, dial(self._gateway.workers) as gateway:
            ways = {worker: (gateway, self.up), gateway: (worker, self.down)}
            with contextlib.suppress(ConnectionError):
                while data := (source := select.select(list(ways), [], [])[0][0]).recv(65536):
                    destination, kept = ways[source]
                    kept += data
                    destination.sendall(data)


class LinkPrivacy(ProgramTest):
    def test_a_private_field_reaches_its_owner_and_nothing_of_the_world_shows_on_the_link(self):
        gateway = self.gateway()
        network = Network(gateway)
        worker = self.start(BIN.parent / "tests/e2e_private_worker", network.address, NAME.decode(), PRIVATE.decode())
        self.addCleanup(worker.kill)
        gateway.wait_for_log(f"worker {NAME.decode()} linked")
        owner = WebSocket(dial(gateway.clients))
        self.addCleanup(owner.close)
        owner.join(mint(gateway, player=PLAYER))
        gateway.wait_until(lambda: PRIVATE in owner.receive()[1], "the field to reach its owner")

        self.assertGreater(min(len(network.up), len(network.down)), 200)
        varint = bytes(PLAYER >> shift & 127 | 128 for shift in range(0, 56, 7))
        for plain in PRIVATE[:8], PRIVATE[-8:], NAME, b"default", struct.pack("<Q", PLAYER), varint:
            self.assertNotIn(plain, network.up + network.down)
