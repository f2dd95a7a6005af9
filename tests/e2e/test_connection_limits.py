"""Each cap on connections, with as many as it allows and with one more."""

import contextlib
import fcntl
import termios
import time

from flooding import Crowd, allow_many_descriptors
from harness import PATIENCE_S, Gateway, ProgramTest
from plain_websocket import WebSocket, certify, client_hello, dial, mint, upgrade_request

STRANGER_S = 5  # after which a gateway drops a connection anyway
TLS_HANDSHAKE_RECORD = b"\x16"


def first_byte(connection, request=b""):
    """Empty if the gateway has hung up."""
    with contextlib.suppress(ConnectionError):
        connection.sendall(request)
        return connection.recv(1)
    return b""


def has_arrived(connection):
    return not any(fcntl.ioctl(connection, termios.TIOCOUTQ, bytes(4)))


class ConnectionLimits(ProgramTest):
    def outcome(self, trial, reason, settings=None):
        """What the trial returns for a gateway that has had no connection yet, and how many refusals that counts.
        A trial that took so long that its connections may have timed out proves nothing, and is run again."""
        allow_many_descriptors()
        for _ in range(PATIENCE_S // STRANGER_S):
            gateway = self.adopt(Gateway({"gateway.threads": 1, "gateway.drain_timeout": 0, **(settings or {})}))
            gateway.wait_for_log("ready:")
            began_s = time.monotonic()
            result = trial(gateway), gateway.stats()["refusals"][reason]
            if time.monotonic() - began_s < STRANGER_S - 0.1:
                return result
        return self.fail(f"no trial ended within {STRANGER_S} s")

    def assert_oldest_goes_past(self, limit, port, request, reason):
        for extra in (0, 1):

            def trial(gateway):
                with Crowd(getattr(gateway, port), limit + extra) as crowd:
                    answers = [bool(first_byte(crowd[at], request)) for at in (-1, 1, 0)]
                gateway.wait_until(lambda: gateway.descriptors() < 64, "the crowd to be gone")
                return answers

            self.assertEqual(self.outcome(trial, reason), ([True, True, not extra], extra))

    def test_1024_websocket_connections_wait_and_one_more_drops_the_oldest(self):
        self.assert_oldest_goes_past(1024, "clients", upgrade_request(), "websocket_handshake")

    def test_128_http_connections_wait_and_one_more_drops_the_oldest(self):
        self.assert_oldest_goes_past(128, "http", b"GET /healthz HTTP/1.1\r\n\r\n", "http_request")

    def test_32_tls_handshakes_begin_in_one_turn_and_one_more_fails(self):
        certificate, key = self.write("cert.pem", ""), self.write("key.pem", "")
        certify(certificate, key, "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
        settings, hello = {"websocket.cert_file": certificate, "websocket.key_file": key}, client_hello()
        for extra in (0, 1):

            def trial(gateway):
                with Crowd(gateway.clients, 32 + extra) as crowd, dial(gateway.clients) as last:
                    first_byte(last, hello)  # so all before it are accepted
                    time.sleep(0.002)  # a turn is known by its millisecond
                    with gateway.frozen():
                        crowd.send(hello)
                        gateway.wait_until(lambda: all(map(has_arrived, crowd)), "the hellos to arrive")
                    return [first_byte(connection) for connection in crowd].count(TLS_HANDSHAKE_RECORD)

            self.assertEqual(self.outcome(trial, "websocket_handshake", settings), (32, extra))

    def test_players_may_have_three_quarters_of_too_few_open_files(self):
        gateway = self.gateway({"gateway.threads": 1, "gateway.drain_timeout": 0}, open_files=100)
        for player in range(1, 76):
            client = self.enterContext(contextlib.closing(WebSocket(dial(gateway.clients))))
            client.join(mint(gateway, player=player))
        self.assertEqual(gateway.stats()["refusals"]["open_files"], 0)
        with dial(gateway.clients) as connection:
            self.assertEqual(first_byte(connection, upgrade_request()), b"")
        stats = gateway.stats()
        self.assertEqual((stats["clients"], stats["refusals"]["open_files"]), (75, 1))
