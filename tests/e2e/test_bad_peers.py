"""Clients and workers that the test's own gateway has admitted, and that then send too much or stop reading."""

import contextlib
import itertools
import struct
import time

import plain_worker
from flooding import WORKER_SECRET, FloodTest
from harness import PATIENCE_S
from plain_websocket import BINARY, PING, dial

INPUT = bytes([4, 7 + 100]) + struct.pack("<IBBB", 1, 4, 0, 100) + bytes(100)


def message_to_nobody(number):
    """Its number takes a varint of three bytes."""
    number += 1 << 14
    return bytes([3, 6, number & 127 | 128, number >> 7 & 127 | 128, number >> 14, 127, 0, 0])


def message(*payloads):
    return b"".join(struct.pack("<H", len(payload)) + payload for payload in payloads)


def read_until(client, text):
    deadline = time.monotonic() + PATIENCE_S
    while text not in (frame := client.receive())[1]:
        assert frame[0] is not None and time.monotonic() < deadline, f"the client was not told {text}"


class Clients(FloodTest):
    def test_one_that_sends_too_much_is_told_and_stays(self):
        self.stage()
        client = self.websocket(player=3)
        self.idle_descriptors += 1

        def wave():
            for _ in range(20):
                client.send(message(*[INPUT] * 500))
                client.send(message(*[b""] * 5000))

        self.assertGreater(self.withstand(wave)["refusals"]["client_rate"], 0)
        read_until(client, b"limits.client_upload")

    def test_one_that_acknowledges_what_was_never_sent_is_closed(self):
        self.stage()
        acknowledgements = (struct.pack("<BBHIB", 1, 7, 30000, 2**32 - 1, 0), struct.pack("<BBHQ", 2, 10, 30000, 0))
        players = itertools.count(10)

        def wave():
            for acknowledgement in acknowledgements * 5:
                client = self.websocket(next(players))
                client.send(message(acknowledgement))
                read_until(client, b"acknowledges what was never sent")
                client.close()

        self.assertEqual(self.withstand(wave)["refusals"]["client_protocol"], next(players) - 10)

    def test_those_that_ping_and_ask_but_never_read_cost_no_more_as_it_goes_on(self):
        gateway = self.stage({"world.tick_rate": 128, "limits.client_upload": 10**9}, tls=True)
        clients = [self.websocket(player, receive_bytes=2048) for player in range(10, 13)]
        gateway.wait_for_stats(clients=2 + len(clients), clients_waiting=0)
        self.idle_descriptors += len(clients)
        numbers = itertools.count(1)

        def wave():
            for number in itertools.islice(numbers, 300):
                said = b"".join(message_to_nobody(number * 80 + n) for n in range(80))  # each brings a notice
                segment = struct.pack("<H", number) + said
                for client in clients:
                    client.send(message(b"\x03\x82\x05" + segment), BINARY)
                    client.send(bytes(125), PING)
            sent = number * 80 * len(clients)
            gateway.wait_until(lambda: gateway.stats()["refusals"]["client_input"] == sent, f"{sent} refusals")

        self.withstand(wave)


class Workers(FloodTest):
    def test_one_that_stops_reading_is_dropped_at_its_queues_limit(self):
        gateway = self.stage({"limits.worker_queue": 1 << 20, "gateway.worker_timeout": 1000})

        def wave():
            before = gateway.stats()["refusals"]["worker_slow"]
            with dial(gateway.workers) as connection:
                seal = plain_worker.link(connection, WORKER_SECRET, b"deaf", b"default")

                def is_dropped():
                    with contextlib.suppress(OSError):
                        connection.sendall(seal(plain_worker.frame(plain_worker.RESYNC, b"\x0a\x07default") * 2000))
                    return gateway.stats()["refusals"]["worker_slow"] > before

                gateway.wait_until(is_dropped, "the link to be dropped")

        self.withstand(wave)
        self.assertIn("more than limits.worker_queue (1048576 bytes) waits for it", gateway.stderr)

    def test_one_that_is_frozen_holds_up_no_snapshot_and_is_timed_out(self):
        gateway = self.stage()
        worker = self.start_worker("time,id,x,y,z\n0,99,0,0,0\n600,99,50,0,0\n")
        gateway.wait_for_stats(entities=21)
        with worker.frozen():
            before = min(self.snapshots())
            gateway.wait_until(lambda: gateway.stats()["refusals"]["worker_timeout"], "the link to time out")
            self.assertGreater(min(self.snapshots()), before + 5)
        gateway.wait_for_stats(workers=2)
