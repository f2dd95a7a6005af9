"""Strangers at every port of the test's own gateway: junk, handshakes, and connections that never get anywhere."""

import contextlib
import random
import socket
import struct
import subprocess

from flooding import Crowd, FloodTest
from plain_websocket import client_hello, mint, read_to_end, upgrade_request

NOISE = random.Random(1).randbytes(1 << 16)
UPGRADE = upgrade_request()
ANOTHER_MOVER = "time,id,x,y,z\n0,99,5000,0,0\n"


def burst(address, count, *messages):
    """A wave in which so many connect, send each message in turn, and go."""

    def wave():
        with Crowd(address, count) as crowd:
            for message in messages:
                crowd.send(message)
            with contextlib.suppress(OSError):
                crowd[-1].shutdown(socket.SHUT_WR)
                read_to_end(crowd[-1])

    return wave


def in_turn(*waves):
    def wave():
        for part in waves:
            part()

    return wave


class Datagrams(FloodTest):
    def test_junk_and_requests_from_many_ports(self):
        gateway = self.stage()
        token, chance = mint(gateway, player=3), random.Random(2)
        request = b"\0" + token[:21] + token[29:1085]
        junk = [NOISE[at:at + chance.choice((0, 1, 18, 326, 1078, 1225, 9000))] for at in range(100)]

        def wave():
            for _ in range(50):
                with socket.socket(type=socket.SOCK_DGRAM) as stranger:
                    for datagram in (*junk, *[request, request[:-16] + bytes(16)] * 50):
                        stranger.sendto(datagram, ("127.0.0.1", int(gateway.clients.split(":")[1])))

        stats = self.withstand(wave)
        for reason in ("malformed", "unknown_sender", "token_key", "token_elsewhere"):
            self.assertGreater(stats["drops"][reason], 0, reason)
        self.assertLessEqual(stats["udp_handshakes"], 1)
        self.assertLess(gateway.stderr.count("ignored the client"), 20)


class WebSocketPort(FloodTest):
    def test_junk_before_and_after_the_upgrade(self):
        port = self.stage().clients
        giant_frame = b"\x82\xff" + struct.pack(">Q", 1 << 62) + bytes(4)
        self.withstand(in_turn(
            burst(port, 100, NOISE), burst(port, 100, b"GET /" + b"a" * 60000), burst(port, 100, UPGRADE, NOISE),
            burst(port, 100, UPGRADE + giant_frame, NOISE), burst(port, 100, UPGRADE * 100),
            burst(port, 100, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", NOISE)))

    def test_more_half_open_connections_than_may_wait(self):
        gateway = self.stage()

        def wave():
            with Crowd(gateway.clients, 700), Crowd(gateway.clients, 700) as upgraded:
                upgraded.send(UPGRADE)
                self.assert_newcomers_are_served()

        self.assertGreater(self.withstand(wave)["refusals"]["websocket_handshake"], 0)

    def test_as_many_strangers_as_may_wait_all_talk_at_once(self):
        gateway = self.stage()

        def wave():
            with Crowd(gateway.clients, 1024) as crowd:
                crowd.send(UPGRADE)
                crowd[-1].recv(1)
                with gateway.frozen():
                    crowd.send(b"\x89\x80\0\0\0\0" * 10000)  # empty pings
                self.assert_newcomers_are_served()

        self.withstand(wave)

    def test_tls_handshakes_that_all_begin_at_once(self):
        gateway = self.stage(tls=True)
        hello = client_hello()

        def refusals():
            return gateway.stats()["refusals"]["websocket_handshake"]

        def wave():
            before = refusals()
            with Crowd(gateway.clients, 400) as crowd:
                gateway.wait_until(lambda: gateway.descriptors() >= len(crowd) or refusals() > before,
                                   "all to be accepted, or the first to be late")
                with gateway.frozen():
                    crowd.send(hello)
                for connection in crowd:
                    with contextlib.suppress(OSError):
                        connection.recv(1)
            self.assertGreater(refusals(), before)
            burst(gateway.clients, 100, hello[:9], NOISE)()

        self.withstand(wave)

    def test_tls_offers_no_group_that_is_dear_to_compute(self):
        command = ["openssl", "s_client", "-tls1_3", "-connect", self.stage(tls=True).clients, "-groups"]
        statuses = [subprocess.run([*command, group], input=b"", capture_output=True).returncode
                    for group in ("X25519", "P-256", "ffdhe8192", "P-521")]
        self.assertEqual(statuses, [0, 0, 1, 1])

    def test_strangers_and_players_leave_descriptors_for_workers_and_probes(self):
        gateway = self.stage(open_files=200)
        self.assertIn("raise the hard limit of nofile", gateway.stderr)

        def wave():
            with Crowd(gateway.clients, 600):
                self.assert_newcomers_are_served()

        self.withstand(wave)
        with contextlib.suppress(OSError, IndexError):
            for player in range(10, 210):
                self.websocket(player)
        self.start_worker(ANOTHER_MOVER)
        gateway.wait_for_stats(workers=2)
        self.assertGreater(gateway.stats()["refusals"]["open_files"], 0)
        self.assertNotIn("cannot accept", gateway.stderr)


class HttpPort(FloodTest):
    def test_junk_requests_and_answers_that_nobody_reads(self):
        port = self.stage().http
        metrics = b"GET /metrics HTTP/1.1\r\n\r\n"
        post = b"POST /v1/tokens HTTP/1.1\r\nContent-Length: 16384\r\n\r\n"
        stats = self.withstand(in_turn(
            burst(port, 100, NOISE), burst(port, 100, metrics * 2000), burst(port, 100, post, NOISE, NOISE),
            burst(port, 300, post, b"{")))
        self.assertGreater(stats["refusals"]["http_request"], 0)


class WorkerPort(FloodTest):
    def test_junk_costs_few_log_lines(self):
        gateway = self.stage()
        refusal = b"\x52\x08\x12\x06forged"
        stats = self.withstand(in_turn(*(burst(gateway.workers, 100, junk) for junk in (
            NOISE, struct.pack("<I", 4096) + NOISE, struct.pack("<I", len(refusal)) + refusal))))
        self.assertGreater(stats["refusals"]["worker_protocol"], 100)
        self.assertLessEqual(gateway.stderr.count("(unnamed)"), 2 * stats["uptime_seconds"] + 10)

    def test_half_open_links_make_way_for_a_worker(self):
        gateway = self.stage({"gateway.worker_timeout": 1000})

        def wave():
            with Crowd(gateway.workers, 1400) as crowd:
                crowd.send(b"\xff\x0f")
                worker = self.start_worker(ANOTHER_MOVER)
                gateway.wait_for_stats(workers=2)
                worker.stop()
                gateway.wait_for_stats(workers=1)

        self.assertGreater(self.withstand(wave)["refusals"]["worker_limit"], 0)

    def test_a_gateway_out_of_descriptors_serves_on_and_accepts_again(self):
        gateway = self.stage(open_files=100)
        with Crowd(gateway.workers, 150):
            gateway.wait_for_log("cannot accept a connection on listen.workers: Too many open files")
            self.assertEqual(len(self.watch("--once").wait().last_json()["entities"]), 20)
        self.assertGreater(self.withstand(lambda: None)["refusals"]["open_files"], 0)


class Drips(FloodTest):
    def test_a_byte_now_and_then_keeps_no_handshake_open(self):
        gateway = self.stage({"gateway.worker_timeout": 5})
        starts = ((gateway.clients, b"GET / HTTP/1.1\r\nA: "), (gateway.clients, UPGRADE + b"\x82\xfe\x04\x56\0\0\0\0"),
                  (gateway.workers, struct.pack("<I", 4096)), (gateway.http, b"GET / HTTP/1.1\r\nA: "),
                  (gateway.http, b"POST /v1/tokens HTTP/1.1\r\nContent-Length: 16384\r\n\r\n"))
        crowds = [self.enterContext(Crowd(address, 20)) for address, _ in starts]
        for crowd, (_, start) in zip(crowds, starts):
            crowd.send(start)
        gateway.wait_until(lambda: gateway.descriptors() > self.idle_descriptors, "some to be accepted")

        def all_are_cut_off():
            for crowd in crowds:
                crowd.send(b"a")
            return gateway.descriptors() <= self.idle_descriptors

        gateway.wait_until(all_are_cut_off, "every dripping connection to be cut off")
        refusals = self.withstand(lambda: None)["refusals"]
        self.assertEqual([refusals[name] for name in ("websocket_handshake", "worker_timeout", "http_request")],
                         [40, 20, 40])
