"""The HTTP port: what it answers, to whom, and what it does with bad requests."""

import base64
import contextlib
import json
import signal
import socket
import struct
import time

from harness import PATIENCE_S, ProgramTest
from plain_websocket import dial, read_to_end

BEARER = {"Authorization": "Bearer dev"}
REAL_KEYS = {"auth.key": "a" * 64, "auth.worker_secret": "b" * 64}
POST = b"POST /v1/tokens HTTP/1.1\r\nAuthorization: Bearer dev\r\n"
ORDER = b'{"player":1}'
MAP_PATHS = ("/", "/map/main.js", "/v1/map?window=0,0,1,1", "/v1/explain?player=7&entity=1")


def exchange(gateway, *parts):
    with dial(gateway.http) as connection:
        for part in parts:
            connection.sendall(part)
        return read_to_end(connection)


def parsed(response):
    head, body = response.split(b"\r\n\r\n", 1)
    return int(head.split()[1]), json.loads(body)


def chunked(*parts, trailer=b""):
    chunks = b"".join(b"%X;note=1\r\n%s\r\n" % (len(part), part) for part in parts)
    return b"Transfer-Encoding: chunked\r\n\r\n" + chunks + b"0\r\n" + trailer + b"\r\n"


class Pages(ProgramTest):
    def test_stats_start_at_zero_and_list_the_worlds(self):
        stats = self.gateway({"world.arena.edge": 8}).stats()
        for key in ("clients", "workers", "entities", "regions", "updates_sent_total", "client_bytes_sent_total",
                    "grid_mismatches_total"):
            self.assertEqual(stats[key], 0, key)
        self.assertGreater(stats["process_resident_memory_bytes"], 1 << 20)
        self.assertEqual([world["name"] for world in stats["worlds"]], ["default", "arena"])

    def test_a_large_answer_arrives_whole(self):
        path = self.write("many.ini", "".join(f"[world.w{number}]\n" for number in range(4095)))
        self.assertEqual(len(self.gateway({}, "--config", path).stats()["worlds"]), 4096)

    def test_odd_requests_get_their_status_and_harm_nothing(self):
        gateway = self.gateway()
        post = b"POST /v1/tokens HTTP/1.1\r\nAuthorization: Bearer dev\r\n"
        for status, request in (
            (200, b"GET /healthz?a=1&b HTTP/1.0\r\n\r\n"),
            (200, b"GET /healthz HTTP/1.1\r\n\r\n" * 3),
            (200, b"GET /healthz HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc"),
            (200, post + b'Content-Length: 12\r\n\r\n{"player":1}GET /healthz HTTP/1.1\r\n\r\n'),
            (404, b"GET /nothing HTTP/1.1\r\n\r\n"),
            (405, b"GET /v1/tokens HTTP/1.1\r\nAuthorization: Bearer dev\r\n\r\n"),
            (405, b"DELETE /stats HTTP/1.1\r\n\r\n"),
            (405, b"PUT /stats HTTP/1.1\r\n\r\n"),
            (400, post + b"Content-Length: 0\r\n\r\n"),
            (411, post + b"Content-Length: -1\r\n\r\n"),
            (200, post + b"Content-Length: 16384\r\n\r\n" + b'{"player":1}'.ljust(16384)),
            (413, post + b"Content-Length: 16385\r\n\r\n"),
            (200, b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 8100 + b"\r\n\r\n"),
            (404, b"GET /" + b"a" * 254 + b" HTTP/1.1\r\n\r\n"),
            (414, b"GET /" + b"a" * 255 + b" HTTP/1.1\r\n\r\n"),
            (200, b"GET /healthz?" + b"a=1&" * 15 + b"a=1 HTTP/1.1\r\n\r\n"),
            (414, b"GET /healthz?" + b"a=1&" * 16 + b"a=1 HTTP/1.1\r\n\r\n"),
            (400, b"GET /stats HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"),
        ):
            with self.subTest(request[:100]):
                self.assertEqual(exchange(gateway, request)[:12], b"HTTP/1.1 %d" % status)
        for junk in (bytes(range(256)), b"CONNECT a:1 HTTP/1.1\r\n\r\nabc",
                     b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 8200 + b"\r\n\r\n"):
            with self.subTest(junk[:30]):
                self.assertNotIn(b" 200 ", exchange(gateway, junk))
        self.assertTrue(exchange(gateway, b"HEAD /healthz HTTP/1.1\r\n\r\n").endswith(b"\r\n\r\n"))

    def test_a_response_outlasts_the_clients_end_of_input(self):
        path = self.write("many.ini", "".join(f"[world.w{number}]\n" for number in range(4095)))
        with dial(self.gateway({}, "--config", path).http, receive_bytes=2048) as connection:
            connection.sendall(b"GET /stats HTTP/1.1\r\n\r\n")
            connection.shutdown(socket.SHUT_WR)
            self.assertEqual(len(parsed(read_to_end(connection))[1]["worlds"]), 4096)

    def test_idle_connections_make_way_for_a_probe(self):
        gateway = self.gateway()
        with contextlib.ExitStack() as stack:
            idle = [stack.enter_context(dial(gateway.http)) for _ in range(300)]
            self.assertEqual(gateway.request("/healthz")[0], 200)
            self.assertEqual(read_to_end(idle[0]), b"")
            gateway.stop()


class Forms(ProgramTest):
    """The ways in which HTTP/1.1 lets a client put the same request."""

    def assert_mints(self, response):
        status, answer = parsed(response)
        self.assertEqual((status, len(base64.b64decode(answer.get("token", "")))), (200, 2048), answer)

    def test_an_offer_to_upgrade_is_passed_over(self):
        gateway = self.gateway()
        for offer in (b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n",
                      b"Connection: Upgrade\r\nUpgrade: TLS/1.2\r\n", b"Upgrade: other/1\r\n"):
            with self.subTest(offer):
                self.assertEqual(parsed(exchange(gateway, b"GET /stats HTTP/1.1\r\n" + offer + b"\r\n"))[0], 200)
                self.assert_mints(exchange(gateway, POST + offer + b"Content-Length: 12\r\n\r\n" + ORDER))
                self.assert_mints(exchange(gateway, POST + offer + chunked(ORDER)))

    def test_a_chunked_body_may_arrive_in_any_pieces(self):
        gateway = self.gateway()
        request = POST + b"Empty:\r\n" + chunked(ORDER[:1], ORDER[1:], trailer=b"Origin: https://other.example\r\n")
        self.assert_mints(exchange(gateway, request))
        self.assert_mints(exchange(gateway, *(bytes([byte]) for byte in request)))
        self.assert_mints(exchange(gateway, POST + chunked(ORDER, b" " * (16384 - len(ORDER)))))

    def test_a_client_that_expects_100_continue_is_invited_or_refused_before_its_body(self):
        gateway = self.gateway()
        head, invitation = POST + b"expect: 100-Continue\r\n", b"HTTP/1.1 100 Continue\r\n\r\n"
        for rest in (b"Content-Length: 12\r\n\r\n" + ORDER, chunked(ORDER)):
            framing, blank_line, body = rest.partition(b"\r\n\r\n")
            with self.subTest(framing), dial(gateway.http) as connection:
                connection.sendall(head + framing + blank_line)
                self.assertEqual(connection.recv(len(invitation)), invitation)
                connection.sendall(body)
                self.assert_mints(read_to_end(connection))
        self.assertEqual(parsed(exchange(gateway, head + b"Content-Length: 16385\r\n\r\n"))[0], 413)

    def test_a_target_may_be_absolute_or_escaped(self):
        gateway = self.gateway()
        query = "?player=%37&entity=4%32"
        for target in (f"http://{gateway.http}/v1/explain{query}", f"HTTP://localhost/v1/explain{query}",
                       f"https://[::1]:1/v1/explain{query}", f"/v1/%65xplain{query}", f"//v1/explain{query}"):
            with self.subTest(target):
                status, answer = parsed(exchange(gateway, f"GET {target} HTTP/1.1\r\n\r\n".encode()))
                self.assertEqual((status, answer.get("player"), answer.get("entity")), (200, "7", "42"))
        self.assertIn(b"text/html", exchange(gateway, b"GET http://localhost HTTP/1.1\r\n\r\n"))
        for status, target, host in ((403, b"other.example", b"localhost"), (200, b"localhost", b"other.example")):
            request = b"GET http://%s/stats HTTP/1.1\r\nHost: %s\r\n\r\n" % (target, host)
            self.assertEqual(parsed(exchange(gateway, request))[0], status)

    def test_a_request_that_cannot_be_read_gets_the_cause_and_is_counted(self):
        gateway = self.gateway()
        get = b"GET /healthz HTTP/1.1\r\n"
        requests = (
            (431, "8192", get + b"Cookie: " + b"a" * 8200 + b"\r\n\r\n"), (431, "8192", get + b"A: b\r\n" * 2000),
            (431, "8192", get + b"Cookie: " + b"a" * 20_000_000), (431, "8192", b"GET /" + b"a" * 9000),
            (413, "16384", POST + chunked(ORDER, b" " * (16385 - len(ORDER)))),
            (413, "16384", POST + b"Content-Length: 20000000\r\n\r\n" + bytes(20_000_000)),
            (400, "chunk size", POST + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"),
            (400, "content-length", POST + b"Content-Length: 12\r\n" + chunked(ORDER)),
            (400, "content-length", POST + b"Content-Length: 12\r\nContent-Length: 13\r\n\r\n"),
            (501, "chunked", POST + b"Transfer-Encoding: gzip, chunked\r\n\r\n"),
            (400, "zero byte", get + b"A: \0b\r\n\r\n"), (400, "method", bytes(range(256))),
            (505, "HTTP/1.1", b"GET /healthz HTTP/2.0\r\n\r\n"))
        for status, cause, request in requests:
            with self.subTest(request[:100]):
                got, answer = parsed(exchange(gateway, request))
                self.assertEqual(got, status)
                self.assertIn(cause, answer["error"])
        self.assertEqual(gateway.stats()["refusals"]["http_request"], len(requests))


class Access(ProgramTest):
    def test_no_page_of_another_origin_reads_or_mints(self):
        gateway = self.gateway()
        for headers in ({"Origin": "https://other.example"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"},
                        {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"}):
            with self.subTest(headers):
                self.assertEqual(gateway.request("/stats", headers=headers)[0], 403)
                self.assertEqual(gateway.request("/v1/tokens", b'{"player": 1}', {**headers, **BEARER})[0], 403)
        for headers in ({"Origin": f"http://{gateway.http}", "Sec-Fetch-Site": "same-origin"},
                        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}):
            self.assertEqual(gateway.request("/stats", headers=headers)[0], 200)
        self.assertNotIn(b"access-control", exchange(gateway, b"OPTIONS /stats HTTP/1.1\r\n\r\n").lower())

    def test_a_name_that_may_have_been_rebound_needs_the_token(self):
        gateway = self.gateway()
        self.assertEqual(gateway.request("/stats", headers={"Host": "localhost:1"})[0], 200)
        self.assertEqual(gateway.request("/stats", headers={"Host": "other.example"})[0], 403)
        self.assertEqual(gateway.request("/stats", headers={"Host": "other.example", **BEARER})[0], 200)

    def test_what_a_proxy_passes_on_needs_the_token(self):
        gateway = self.gateway()
        for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP"):
            self.assertEqual(gateway.request("/stats", headers={header: "192.0.2.1"})[0], 401, header)
            self.assertEqual(gateway.request("/metrics", headers={header: "192.0.2.1"})[0], 200, header)

    def test_outside_dev_the_map_needs_the_token_even_on_loopback(self):
        """A proxy on the same host need add no header, so its requests look like these."""
        token = "a-token-0123456789"
        gateway = self.gateway({**REAL_KEYS, "auth.http_token": token}, dev=False)
        password = base64.b64encode(f"anyone:{token}".encode()).decode()
        for path in MAP_PATHS:
            with self.subTest(path):
                refusal = exchange(gateway, f"GET {path} HTTP/1.0\r\nHost: {gateway.http}\r\n\r\n".encode())
                self.assertRegex(refusal, rb"(?s)^HTTP/1.. 401.*WWW-Authenticate: Basic")
                for given, status in (("Bearer dev", 401), (f"Bearer {token}", 200), (f"Basic {password}", 200)):
                    self.assertEqual(gateway.request(path, headers={"Authorization": given})[0], status, given)
        explain = ("explain", "--http", gateway.http, "--player", 7, "--entity", 1)
        self.assertIn("--http-token-file", self.ambit(*explain, status=1).stderr)
        self.assertIn("no_client", self.ambit(*explain, "--http-token-file", self.write("token", token)).stdout)

    def test_without_a_token_the_map_names_the_setting_and_totals_are_served(self):
        gateway = self.gateway(REAL_KEYS, dev=False)
        for path in MAP_PATHS:
            status, text = gateway.request(path)
            self.assertEqual(status, 401, path)
            self.assertIn("set auth.http_token", text)
        for path in ("/healthz", "/readyz", "/metrics", "/stats"):
            self.assertEqual(gateway.request(path)[0], 200, path)

    def test_under_dev_the_map_needs_no_token(self):
        gateway = self.gateway()
        for path in MAP_PATHS:
            self.assertEqual(gateway.request(path)[0], 200, path)

    def test_minting_needs_the_current_token_even_on_loopback(self):
        path = self.write("token", "first-token-0123456789\n")
        gateway = self.gateway({"auth.http_token_file": path})

        def status(token):
            return gateway.request("/v1/tokens", b'{"player": 1}', token and {"Authorization": f"Bearer {token}"})[0]

        self.assertEqual([status(None), status("dev"), status("first-token-0123456789")], [401, 401, 200])
        path.write_text("second-token-0123456789")
        gateway.popen.send_signal(signal.SIGHUP)
        gateway.wait_for_log("info reloaded")
        self.assertEqual([status("first-token-0123456789"), status("second-token-0123456789")], [401, 200])


class Tokens(ProgramTest):
    def order(self, gateway, body):
        status, text = gateway.request("/v1/tokens", body if isinstance(body, bytes) else json.dumps(body).encode(),
                                       BEARER)
        return status, json.loads(text)

    def test_a_token_names_the_gateway_itself_by_default(self):
        gateway = self.gateway()
        before = int(time.time())
        status, answer = self.order(gateway, {"player": str(2**63 - 1), "lifetime_s": 100, "timeout_s": 7})
        self.assertEqual((status, answer["gateways"], answer["urls"]),
                         (200, [gateway.clients], [f"ws://{gateway.clients}"]))
        self.assertTrue(before + 100 <= answer["expires_at"] <= time.time() + 100)
        token = base64.b64decode(answer["token"])
        self.assertEqual(struct.unpack_from("<Q", token, 29), (answer["expires_at"],))
        self.assertEqual(struct.unpack_from("<iI", token, 1085), (7, 1))

    def test_addresses_come_from_the_request_or_the_settings(self):
        gateway = self.gateway({"listen.public": "127.0.0.2:1, 127.0.0.3:2", "websocket.urls": "wss://a.example/x"})
        answer = self.order(gateway, {"player": 1})[1]
        self.assertEqual((answer["gateways"], answer["urls"]), (["127.0.0.2:1", "127.0.0.3:2"], ["wss://a.example/x"]))
        given = {"gateways": ["[::1]:5"], "urls": ["wss://b.example"]}
        self.assertLessEqual(given.items(), self.order(gateway, {"player": 1, **given})[1].items())

    def test_a_world_that_the_gateway_lacks_is_refused_at_once(self):
        gateway = self.gateway({"world.dungeon.edge": 8})
        for world in ("default", "dungeon", "dungeon/42", None):
            self.assertEqual(self.order(gateway, {"player": 1, "world": world})[0], 200, world)
        for world in ("dungeons", "dunge", "Dungeon", "cave/dungeon"):
            status, answer = self.order(gateway, {"player": 1, "world": world})
            self.assertEqual(status, 400, world)
            self.assertIn(f'no world "{world.split("/")[0]}"', answer["error"])
        for status, gateways in ((400, ["127.0.0.1:1", gateway.clients]), (200, ["127.0.0.1:1"])):
            self.assertEqual(self.order(gateway, {"player": 1, "world": "cave", "gateways": gateways})[0], status)

    def test_a_token_made_elsewhere_for_such_a_world_is_refused_at_login(self):
        gateway = self.gateway()
        watch = self.ambit("watch", "--dev", "--gateway", gateway.clients, "--world", "cave", "--at", "0,0,0",
                           "--radius", 1, "--wait", 2 * PATIENCE_S, status=1)
        self.assertIn("no such world", watch.stderr)

    def test_a_bad_order_is_refused_with_the_cause(self):
        gateway = self.gateway()
        for body, cause in (
            (b"{player: 1}", "not JSON"), (b'{"player": 1, "player": 2}', "duplicate"), (b'"\xff"', "not JSON"),
            (b"[" * 9000, "not JSON"), ([], '"player"'), ({"player": 0}, "player"), ({"player": -1}, '"player" must'),
            ({"player": 1.5}, '"player" must'), ({"player": "1e3"}, '"player" must'),
            ({"player": str(2**63)}, "player"),
            ({"player": 1, "group": [1]}, 'no claim "group"'), ({"player": 1, "groups": [1] * 17}, "up to 16"),
            ({"player": 1, "world": "a b"}, "world"), ({"player": 1, "start": [1, 2]}, "three numbers"),
            ({"player": 1, "free_focus": "false"}, "true or false"), ({"player": 1, "max_radius_m": 1e300}, "metres"),
            ({"player": 1, "data": "A" * 272}, "200 bytes"), ({"player": 1, "lifetime_s": 0}, "lifetime is 0"),
            ({"player": 1, "gateways": ["a.example:1"]}, "numeric"), ({"player": 1, "gateways": [5]}, "numeric"),
            ({"player": 1, "urls": ["javascript:x"]}, "wss://"),
        ):
            with self.subTest(str(body)[:80]):
                status, answer = self.order(gateway, body)
                self.assertEqual(status, 400)
                self.assertIn(cause, answer["error"])
