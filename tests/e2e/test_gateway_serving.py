"""A gateway with workers and clients on it, through junk, signals and new keys."""

import random
import signal
import socket
import struct

from harness import ProgramTest
from plain_websocket import BINARY, WebSocket, dial, mint, read_to_end

RESTING = "time,id,x,y,z\n0,1,10,0,0\n1,1,10,0,0\n"


class ServingTest(ProgramTest):
    def replay(self, gateway, table=RESTING, *arguments, secret=None):
        credentials = {"env": {"AMBIT_AUTH_WORKER_SECRET": secret}} if secret else {}
        return self.start("ambit", "replay", self.write("table.csv", table), "--gateway", gateway.workers,
                          "--wait", 60, *(arguments or ["--hold"]), *([] if secret else ["--dev"]), **credentials)

    def watch(self, gateway, *arguments, key=None):
        credentials = {"env": {"AMBIT_AUTH_KEY": key}} if key else {}
        return self.start("ambit", "watch", "--json", "--at", "0,0,0", "--radius", 50, "--gateway", gateway.clients,
                          "--wait", 60, *arguments, *([] if key else ["--dev"]), **credentials)

    def expect_resting_view(self, gateway, **options):
        view = self.watch(gateway, "--once", **options).wait().last_json()
        self.assertEqual([(entity["id"], entity["position"]) for entity in view["entities"]], [(1, [10, 0, 0])])

    def websocket(self, gateway, player=1, connection=None):
        client = WebSocket(connection or dial(gateway.clients))
        self.addCleanup(client.close)
        return client.join(mint(gateway, player=player, free_focus=True))


class Junk(ServingTest):
    def test_stray_datagrams_are_counted_by_reason_while_others_are_served(self):
        gateway = self.gateway()
        self.replay(gateway)
        token, elsewhere = mint(gateway), mint(gateway, gateways=["127.0.0.1:1"])
        request = b"\0" + token[:21] + token[29:1085]
        strays = {
            "malformed": request[:-1],
            "protocol": request.replace(b"1.02", b"1.01", 1),
            "token_expired": request[:22] + bytes(8) + request[30:],
            "token_key": request[:-16] + bytes(16),
            "token_address": b"\0" + elsewhere[:21] + elsewhere[29:1085],
            "unknown_sender": b"\x15" + bytes(40),
        }
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            for datagram in strays.values():
                stranger.sendto(datagram, ("127.0.0.1", int(gateway.clients.split(":")[1])))
        gateway.wait_for_stats(udp_datagrams_received_total=len(strays))
        drops = {reason: count for reason, count in gateway.stats()["drops"].items() if count}
        self.assertEqual(drops, dict.fromkeys(strays, 1))
        self.expect_resting_view(gateway)

    def test_junk_on_the_workers_port_ends_only_that_link(self):
        gateway = self.gateway()
        self.replay(gateway)
        frames = (b"GET / HTTP/1.1\r\n\r\n", struct.pack("<I", 2**32 - 1), struct.pack("<I", 8) + b"\xff" * 8)
        for frame in frames:
            with dial(gateway.workers) as stranger:
                stranger.sendall(frame)
                read_to_end(stranger)
        self.assertEqual(gateway.stats()["refusals"]["worker_protocol"], len(frames))
        self.expect_resting_view(gateway)

    def test_a_silent_link_is_timed_out(self):
        gateway = self.gateway({"gateway.worker_timeout": 0.2})
        with dial(gateway.workers) as silent:
            read_to_end(silent)
        self.assertEqual(gateway.stats()["refusals"]["worker_timeout"], 1)


class Signals(ServingTest):
    def draining_gateway(self, settings):
        """Its clients ignore the request to move on, and at this rate the last would be asked in minutes."""
        gateway = self.gateway({"gateway.drain_rate": 0.1, **settings})
        self.replay(gateway)
        for player in range(1, 21):
            self.websocket(gateway, player)
        gateway.wait_for_stats(workers=1, clients=20, clients_waiting=0)
        gateway.popen.send_signal(signal.SIGTERM)
        gateway.wait_for_log("draining 20 clients")
        return gateway

    def test_a_drain_fails_readiness_keeps_workers_and_ends_at_a_second_signal(self):
        gateway = self.draining_gateway({"gateway.drain_timeout": 1000})
        self.assertEqual(gateway.request("/readyz"), (503, "draining\n"))
        self.assertEqual(gateway.request("/healthz")[0], 200)
        self.assertEqual(gateway.stats()["workers"], 1)
        self.assertRegex(gateway.stop().stderr, r"shutting down, with [1-9]\d* clients left")

    def test_a_drain_ends_at_its_deadline(self):
        self.assertRegex(self.draining_gateway({"gateway.drain_timeout": 0.3}).wait().stderr, r"with [1-9]\d* clients")

    def test_a_drain_ends_when_the_last_client_has_gone(self):
        gateway = self.gateway({"gateway.drain_timeout": 1000})
        client = self.websocket(gateway)
        gateway.popen.send_signal(signal.SIGTERM)
        gateway.wait_for_log("draining 1 clients")
        client.close()
        self.assertIn("with 0 clients left", gateway.wait().stderr)

    def test_keys_and_secrets_rotate_without_dropping_anyone(self):
        old_key, new_key, old_secret, new_secret = (digit * 64 for digit in "abcd")
        keys, secrets = self.write("keys", old_key), self.write("secrets", old_secret)
        gateway = self.gateway({"auth.key_file": keys, "auth.worker_secret_file": secrets}, dev=False)

        def reload(key_text, secret_text, message):
            keys.write_text(key_text)
            secrets.write_text(secret_text)
            gateway.popen.send_signal(signal.SIGHUP)
            gateway.wait_for_log(message)

        self.replay(gateway, secret=old_secret)
        watcher = self.watch(gateway, key=old_key)
        watcher.wait_until(watcher.last_json, "a view")
        reload("torn", new_secret, "nothing was reloaded: .*auth.key_file")
        self.expect_resting_view(gateway, key=old_key)
        reload(f"{new_key}\n{old_key}\n", f"{new_secret},{old_secret}", "reloaded 2 keys, 2 worker secrets")
        self.expect_resting_view(gateway, key=old_key)
        reload(new_key, new_secret, "reloaded 1 keys")
        self.expect_resting_view(gateway, key=new_key)
        self.replay(gateway, RESTING.replace(",1,", ",2,"), secret=new_secret)
        gateway.wait_for_stats(workers=2, workers_lost_total=0, clients=1, clients_resumed_total=0)

        self.replay(gateway, secret=old_secret).wait(1)
        self.watch(gateway, "--wait", 0.3, key=old_key).wait(1)
        gateway.wait_until(lambda: gateway.stats()["drops"]["token_key"], "the old key to be refused")
        self.assertGreater(gateway.stats()["refusals"]["worker_secret"], 0)


class SlowReader(ServingTest):
    def test_a_client_that_stops_reading_is_sent_no_backlog(self):
        gateway = self.gateway({"world.tick_rate": 128, "world.codec": "exact", "world.client_budget": 10**8})
        places = random.Random(1)
        rows = (f"{time},{mover},{places.uniform(-50, 50):.2f},0,{places.uniform(-50, 50):.2f}\n"
                for mover in range(1, 501) for time in (0, 1000))
        self.replay(gateway, "time,id,x,y,z\n" + "".join(rows))
        client = self.websocket(gateway, connection=dial(gateway.clients, receive_bytes=4096))

        def wait_for_ticks(count):
            goal = gateway.stats()["ticks_total"] + count
            return gateway.wait_until(lambda: (stats := gateway.stats())["ticks_total"] >= goal and stats, "ticks")

        gateway.wait_for_stats(enters_sent_total=500)
        stalled = wait_for_ticks(40)
        self.assertLess(stalled["client_bytes_sent_total"], 300_000)  # a tick of 500 movers has 17 kB
        self.assertEqual(wait_for_ticks(20)["updates_sent_total"], stalled["updates_sent_total"])

        while gateway.stats()["updates_sent_total"] == stalled["updates_sent_total"]:
            opcode, message = client.receive()
            self.assertIsNotNone(opcode)
            if opcode == BINARY and message:
                client.acknowledge(message)
