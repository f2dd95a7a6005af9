"""The WebSocket port, one frame at a time: the handshake, its refusals, keep-alives, origins and TLS."""

import contextlib
import signal
import socket
import ssl
import struct

from harness import ProgramTest
from plain_websocket import (BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT, WebSocket, certify, dial, first_message,
                             frame, hello_and_focus, mint, read_to_end, upgrade_request)

EAUTH, ETOKEN, EPROTOCOL, EFULL = 4015, 4016, 4018, 4022


class WebSocketTest(ProgramTest):
    def open(self, gateway, tls=None, receive_bytes=None, **options):
        connection = dial(gateway.clients, receive_bytes)
        websocket = WebSocket(tls.wrap_socket(connection, server_hostname="localhost") if tls else connection,
                              **options)
        self.addCleanup(websocket.close)
        return websocket


class Handshake(WebSocketTest):
    def test_a_token_admits_once(self):
        gateway = self.gateway()
        token = mint(gateway)
        self.open(gateway).join(token)
        gateway.wait_for_stats(clients=1, websocket_clients=1)
        self.assertEqual(self.open(gateway).present(token).ending(), (ETOKEN, "the token has been used"))
        self.assertEqual(gateway.stats()["drops"]["token_spent"], 1)

    def test_a_copied_first_message_neither_admits_nor_spends(self):
        gateway = self.gateway()
        token = mint(gateway)
        owner, copier = self.open(gateway), self.open(gateway)
        copier.send(first_message(token, owner.nonce))
        self.assertEqual(copier.ending()[0], EAUTH)
        owner.join(token)

    def test_a_token_for_another_gateway_is_refused(self):
        gateway = self.gateway()
        status, reason = self.open(gateway).present(mint(gateway, gateways=["127.0.0.1:1"])).ending()
        self.assertEqual(status, ETOKEN)
        self.assertIn("listen.public", reason)

    def test_a_full_gateway_leaves_the_token_unspent(self):
        gateway = self.gateway({"limits.clients": 1})
        first, token = self.open(gateway).join(mint(gateway)), mint(gateway, player=2)
        self.assertEqual(gateway.request("/readyz"), (503, "full\n"))
        self.assertEqual(self.open(gateway).present(token).ending()[0], EFULL)
        first.send(struct.pack(">H", 1000), CLOSE)
        gateway.wait_for_stats(clients=0)
        self.open(gateway).join(token)

    def test_messages_may_be_cut_anywhere(self):
        gateway = self.gateway()
        client = self.open(gateway)
        for message in (first_message(mint(gateway), client.nonce), hello_and_focus(10)):
            for at in range(len(message)):
                client.send(message[at:at + 1], CONTINUATION if at else BINARY, final=at == len(message) - 1)
        gateway.wait_for_stats(clients=1, client_packets_received_total=1)

    def test_a_malformed_message_ends_only_its_sender(self):
        gateway = self.gateway()
        self.open(gateway).join(mint(gateway, player=2))
        for data, opcode in ((b"", BINARY), (bytes(1111), BINARY), (bytes(60000), BINARY), (b"hello", TEXT)):
            with self.subTest(first=data[:9]):
                client = self.open(gateway)
                client.send(data, opcode)
                self.assertEqual(client.ending()[0], EPROTOCOL)
        for data, opcode in ((b"\1", BINARY), (b"\5\0abc", BINARY), (b"\xb1\4" + bytes(1201), BINARY), (b"ab", TEXT)):
            with self.subTest(later=data[:9]):
                client = self.open(gateway).join(mint(gateway))
                client.send(data, opcode)
                self.assertEqual(client.ending()[0], EPROTOCOL)
        stats = gateway.stats()
        self.assertEqual((stats["clients"], stats["drops"]["malformed"], stats["refusals"]["client_protocol"]),
                         (1, 4, 4))

    def test_those_who_say_nothing_are_cut_off(self):
        gateway = self.gateway()
        with dial(gateway.clients) as before_upgrade:
            self.assertIsNone(self.open(gateway).ending())
            self.assertEqual(read_to_end(before_upgrade), b"")

    def test_pongs_keep_a_silent_client_and_without_them_it_is_lost(self):
        gateway = self.gateway()
        client = self.open(gateway).join(mint(gateway, timeout_s=2))
        pings = keep_alives = 0
        while pings < 9:  # at least 300 ms apart, so longer than the timeout
            opcode, data = client.receive()
            self.assertIn(opcode, (BINARY, PING))
            keep_alives += opcode == BINARY
            if opcode == PING:
                pings += 1
                client.send(data, PONG)
        self.assertGreater(keep_alives, 0)
        self.assertIsNone(client.ending())
        gateway.wait_for_stats(clients=0)

    def test_only_listed_origins_and_the_subprotocol_pass(self):
        dev = self.gateway()
        real = self.gateway({"auth.key": "a" * 64, "auth.worker_secret": "b" * 64, "websocket.behind_proxy": True,
                             "websocket.origins": "https://play.example"}, dev=False)
        origins = (None, "http://localhost:5173", "https://play.example", "https://play.example.org")
        self.assertEqual([self.open(dev, origin=origin).status for origin in origins], [101, 101, 403, 403])
        self.assertEqual([self.open(real, origin=origin).status for origin in origins], [101, 403, 101, 403])
        self.assertEqual(real.stats()["refusals"]["client_origin"], 2)
        protocols = (None, "chat", "chat, ambit.1")
        self.assertEqual([self.open(dev, protocol=protocol).status for protocol in protocols], [400, 400, 101])

    def test_shutting_down_closes_connections_in_every_state(self):
        gateway = self.gateway()
        client = self.open(gateway).join(mint(gateway))
        self.open(gateway)
        with dial(gateway.clients):
            gateway.stop(signal.SIGINT)
        with contextlib.suppress(OSError):
            self.assertNotEqual((client.ending() or [None])[0], 1000)


class Rfc6455(WebSocketTest):
    def test_the_key_is_answered_as_in_the_standards_example(self):
        client = self.open(self.gateway(), **{"Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==", "Upgrade": "WebSocket",
                                              "Connection": "keep-alive, Upgrade"})
        self.assertEqual([client.headers[f"Sec-WebSocket-{name}"] for name in ("Accept", "Protocol")],
                         ["s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", "ambit.1"])

    def test_an_unknown_version_is_told_the_known_one(self):
        gateway = self.gateway()
        for version in (None, 8, 12, 14, 130, "13x"):
            with self.subTest(version):
                client = self.open(gateway, **{"Sec-WebSocket-Version": version})
                self.assertEqual((client.status, client.headers["Sec-WebSocket-Version"]), (426, "13"))

    def test_a_bad_upgrade_gets_its_status(self):
        gateway = self.gateway()
        for status, headers in ((400, {"Sec-WebSocket-Key": None}), (400, {"Sec-WebSocket-Key": "AAAA"}),
                                (400, {"protocol": "ambit.10"}), (426, {"Upgrade": "h2c"}), (426, {"Connection": None}),
                                (431, {"Cookie": "a" * 8200}), (431, {"Cookie": "a" * 200000})):
            with self.subTest(str(headers)[:50]):
                self.assertEqual(self.open(gateway, **headers).status, status)

    def test_frames_may_follow_the_request_at_once(self):
        with dial(self.gateway().clients) as connection:
            connection.sendall(upgrade_request() + frame(b"early", PING) + frame(b"", CLOSE))
            self.assertTrue(read_to_end(connection).endswith(b"\x8a\x05early\x88\x00"))

    def test_an_unmasked_token_is_neither_admitted_nor_spent(self):
        gateway = self.gateway()
        client, token = self.open(gateway), mint(gateway)
        client.connection.sendall(frame(first_message(token, client.nonce), mask=b""))
        self.assertEqual(client.ending(), (1002, "a client must mask its frames"))
        client = self.open(gateway)
        client.connection.sendall(frame(first_message(token, client.nonce), mask=b"mask"))
        self.assertEqual(client.receive(), (BINARY, b""))

    def test_a_frame_that_breaks_a_rule_fails_the_connection(self):
        gateway = self.gateway()
        breaches = (
            (1002, frame(b"", mask=b"")), (1002, frame(b"a", PING, mask=b"")), (1002, frame(b"", CLOSE, mask=b"")),
            (1002, frame(b"", 0x40 | BINARY)), (1002, frame(b"", 3)), (1002, frame(b"", 11)),
            (1002, frame(b"", CONTINUATION)), (1002, frame(b"", final=False) + frame(b"")),
            (1002, frame(bytes(126), PING)), (1002, frame(b"", PING, final=False)),
            (1002, b"\x82\xff" + b"\xff" * 12), (1002, frame(b"\3", CLOSE)),
            *((1002, frame(struct.pack(">H", status), CLOSE)) for status in (0, 999, 1005, 1006, 1015, 2999, 5000)),
            (1007, frame(b"\x03\xe8\xff", CLOSE)), (1007, frame(b"\x03\xe8\xed\xa0\x80", CLOSE)))
        for status, breach in breaches:
            with self.subTest(breach[:12]):
                client = self.open(gateway)
                self.assertEqual(client.present(mint(gateway)).receive(), (BINARY, b""))
                client.connection.sendall(breach + frame(b"after", PING))
                self.assertEqual([(opcode, data[:2]) for opcode, data in client.rest()],
                                 [(CLOSE, struct.pack(">H", status))])
        stats = gateway.stats()
        self.assertEqual((stats["clients"], stats["refusals"]["client_protocol"]), (0, len(breaches)))

    def test_a_close_is_echoed_and_nothing_after_it_is_read(self):
        gateway = self.gateway()
        token = mint(gateway)
        for body in (b"", struct.pack(">H", 1000) + "adiós".encode(), struct.pack(">H", 4999)):
            with self.subTest(body):
                client = self.open(gateway)
                client.connection.sendall(frame(b"before", PING) + frame(body, CLOSE) + frame(b"after", PING) +
                                          frame(first_message(token, client.nonce)) + frame(b"", CLOSE))
                self.assertEqual(client.rest(), [(PONG, b"before"), (CLOSE, body[:2])])
        client = self.open(gateway)
        self.assertEqual(client.present(token).receive(), (BINARY, b""))
        client.connection.sendall(frame(b"", CLOSE) + frame(hello_and_focus(10)))
        self.assertEqual(client.rest(), [(CLOSE, b"")])
        gateway.wait_for_stats(clients=0, client_packets_received_total=0)

    def test_the_gateway_sends_nothing_after_its_own_close(self):
        gateway = self.gateway()
        client = self.open(gateway)
        client.send(b"hello", TEXT)
        self.assertEqual(client.ending()[0], EPROTOCOL)
        client.present(mint(gateway))
        client.connection.sendall(frame(b"a", PING) + frame(b"", CLOSE))
        self.assertEqual(client.rest(), [])
        self.assertEqual(gateway.stats()["clients"], 0)

    def test_each_of_a_few_pings_is_answered_even_inside_a_message(self):
        gateway = self.gateway()
        client = self.open(gateway)
        message, pings = first_message(mint(gateway), client.nonce), (b"", b"one", b"two", bytes(range(125)))
        client.connection.sendall(frame(message[:9], final=False) + b"".join(frame(ping, PING) for ping in pings) +
                                  frame(message[9:], CONTINUATION))
        self.assertEqual([client.receive() for _ in range(5)], [*((PONG, ping) for ping in pings), (BINARY, b"")])

    def test_a_client_that_pings_without_reading_is_owed_only_the_latest_pong(self):
        certificate, key = self.write("cert.pem", ""), self.write("key.pem", "")
        context = certify(certificate, key, "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
        pings = [b"%0125d" % number for number in range(40000)]
        for tls, settings in ((None, {}), (context, {"websocket.cert_file": certificate, "websocket.key_file": key})):
            with self.subTest(tls=bool(tls)):
                gateway = self.gateway(settings)
                client = self.open(gateway, tls, receive_bytes=2048).present(mint(gateway))
                client.connection.sendall(b"".join(frame(ping, PING) for ping in pings) + frame(hello_and_focus(10)))
                gateway.wait_for_stats(client_packets_received_total=1)
                pongs = []
                while pongs[-1:] != pings[-1:]:
                    opcode, data = client.receive()
                    self.assertIsNotNone(opcode)
                    pongs += [data] * (opcode == PONG)
                self.assertEqual(pongs, sorted(set(pongs)))
                self.assertLess(len(pongs), 1000)

    def test_a_client_that_only_hangs_up_is_lost_at_once(self):
        gateway = self.gateway()
        client = self.open(gateway).join(mint(gateway))
        client.connection.shutdown(socket.SHUT_WR)
        self.assertIsNone(client.ending())
        gateway.wait_for_stats(clients=0)


class Tls(WebSocketTest):
    def test_sighup_swaps_the_certificate_and_keeps_it_on_an_error(self):
        certificate, key = self.write("cert.pem", ""), self.write("key.pem", "")
        old = certify(certificate, key, "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
        old_key = key.read_bytes()
        gateway = self.gateway({"websocket.cert_file": certificate, "websocket.key_file": key})
        self.open(gateway, old).join(mint(gateway))

        new = certify(certificate, key, "rsa:2048")
        gateway.popen.send_signal(signal.SIGHUP)
        gateway.wait_for_log("reloaded .* the certificate")
        self.open(gateway, new).join(mint(gateway, player=2))
        self.assertRaises(ssl.SSLCertVerificationError, self.open, gateway, old)

        key.write_bytes(old_key)
        gateway.popen.send_signal(signal.SIGHUP)
        gateway.wait_for_log("nothing was reloaded: websocket.key_file")
        self.open(gateway, new).join(mint(gateway, player=3))
        with dial(gateway.clients) as plain:
            plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
            self.assertNotIn(b"HTTP", read_to_end(plain))
        self.assertEqual(gateway.stats()["clients"], 3)
        gateway.stop(signal.SIGINT)
