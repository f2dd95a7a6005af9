"""A gateway under a cap on memory, with two players who must go on being served whatever else a test does to it."""

import contextlib
import os
import resource
import socket
import struct
import threading
import time
import unittest

from harness import PATIENCE_S, ProgramTest
from plain_websocket import BINARY, WebSocket, certify, dial, mint

WORKER_SECRET = "5e" * 32
MOVERS = "time,id,x,y,z\n" + "".join(f"0,{n},{n},0,-20\n600,{n},{n},0,20\n" for n in range(1, 21))
SPARE_ADDRESS_SPACE_BYTES = 160 << 20
ALLOWED_GROWTH_BYTES = 4 << 20  # and a quarter of the first wave's peak, since waves overlap by chance
WAVES, SNAPSHOTS, DESCRIPTORS = 3, 5, 4096


def allow_many_descriptors():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most < DESCRIPTORS:
        print(f"SKIPPED: the floods need {DESCRIPTORS} open files", flush=True)
        raise unittest.SkipTest("too few open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class Crowd(list):
    """Connections that end by reset, so that they leave no ports waiting."""

    def __init__(self, address, count):
        super().__init__(dial(address) for _ in range(count))
        for connection in self:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def send(self, data):
        """As much as each takes at once. The gateway may have hung up."""
        for connection in self:
            with contextlib.suppress(OSError):
                os.write(connection.fileno(), data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for connection in self:
            connection.close()


class WebPlayer(threading.Thread):
    """Acknowledges and counts snapshots until its connection ends."""

    def __init__(self, client):
        super().__init__(daemon=True)
        self.client, self.snapshots, self.longest_gap_s = client, 0, 0
        self.start()

    def run(self):
        last_s = None
        with contextlib.suppress(OSError, ValueError):
            for opcode, message in iter(self.client.receive, (None, b"")):
                if opcode == BINARY and message:
                    self.client.acknowledge(message)
                    self.longest_gap_s = max(self.longest_gap_s, time.monotonic() - (last_s or time.monotonic()))
                    self.snapshots, last_s = self.snapshots + 1, time.monotonic()


class FloodTest(ProgramTest):
    def stage(self, settings=None, *, tls=False, **options):
        allow_many_descriptors()
        settings = {"gateway.threads": 1, "gateway.overload_after": 0, "gateway.drain_timeout": 0,
                    "auth.worker_secret": WORKER_SECRET, **(settings or {})}
        self.tls = None
        if tls:
            certificate, key = self.write("cert.pem", ""), self.write("key.pem", "")
            self.tls = certify(certificate, key, "rsa:2048")
            settings |= {"websocket.cert_file": certificate, "websocket.key_file": key}
        self.target = self.gateway(settings, **options)
        if not self.target.is_sanitized:
            cap = self.target.memory_bytes("VmSize") + SPARE_ADDRESS_SPACE_BYTES
            resource.prlimit(self.target.popen.pid, resource.RLIMIT_AS, (cap, cap))
        self.start_worker()
        self.native_player = self.watch()
        self.native_player.wait_until(self.native_player.last_json, "a view")
        self.web_player = WebPlayer(self.websocket(player=1))
        self.addCleanup(self.web_player.client.connection.shutdown, socket.SHUT_RD)
        self.target.wait_until(lambda: self.web_player.snapshots, "a snapshot over WebSocket")
        self.idle_descriptors = self.target.descriptors()
        return self.target

    def start_worker(self, table=MOVERS):
        return self.start("ambit", "replay", self.write("table.csv", table), "--gateway", self.target.workers,
                          "--wait", PATIENCE_S, "--hold", env={"AMBIT_AUTH_WORKER_SECRET": WORKER_SECRET})

    def watch(self, *arguments):
        return self.start("ambit", "watch", "--dev", "--json", "--at", "0,0,0", "--radius", 100,
                          "--gateway", self.target.clients, "--wait", PATIENCE_S, *arguments)

    def websocket(self, player, receive_bytes=None):
        connection = dial(self.target.clients, receive_bytes)
        connection = self.tls.wrap_socket(connection, server_hostname="localhost") if self.tls else connection
        self.addCleanup(connection.close)
        client = WebSocket(connection)
        self.addCleanup(client.close)
        return client.join(mint(self.target, player=player, free_focus=True))

    def snapshots(self):
        return self.native_player.stdout.count("\n"), self.web_player.snapshots

    def assert_newcomers_are_served(self):
        self.assertEqual(len(self.watch("--once").wait().last_json()["entities"]), 20)
        self.websocket(player=2).close()

    def withstand(self, wave):
        """Repeats the wave until both players have had snapshots meanwhile. The first may cost memory, but no other."""
        wave()
        first_peak, goals = self.target.memory_bytes("VmHWM"), [count + SNAPSHOTS for count in self.snapshots()]
        for _ in range(WAVES):
            wave()
        self.target.wait_until(lambda: all(map(int.__ge__, self.snapshots(), goals)) or wave(), "snapshots meanwhile")
        self.assert_newcomers_are_served()
        self.target.wait_until(lambda: self.target.descriptors() <= self.idle_descriptors, "descriptors to be closed")
        growth = self.target.memory_bytes() - first_peak
        print(f"\n{first_peak / 1e6:.0f} MB in the first wave, {growth / 1e6:+.1f} MB at the end; "
              f"longest gap {self.web_player.longest_gap_s * 1000:.0f} ms", flush=True)
        if not self.target.is_sanitized:
            self.assertLess(growth, ALLOWED_GROWTH_BYTES + first_peak // 4)
        stats = self.target.stats()
        self.assertEqual(stats["refusals"]["memory"], 0)
        self.assertTrue(self.web_player.is_alive())
        return stats
