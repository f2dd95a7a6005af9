"""Other people's HTTP clients, as they come, against the test's own gateway."""

import base64
import contextlib
import http.client
import json
from pathlib import Path

from commands import output_of, system_tool
from harness import PATIENCE_S, ProgramTest

SOURCES = Path(__file__).with_name("stock_clients")
ORDER = '{"player": 1}'


class Clients(ProgramTest):
    def assert_tokens(self, lines, count):
        self.assertEqual([len(base64.b64decode(json.loads(line)["token"])) for line in lines], [2048] * count)

    def test_curl(self):
        curl, url = system_tool("curl"), f"http://{self.gateway().http}/v1/tokens"
        for options in (
            ["--http2"], ["--http1.0"], ["--request-target", url], ["-H", "Transfer-Encoding: chunked"],
            ["-H", "Upgrade: TLS/1.2", "-H", "Connection: Upgrade"],
            ["-H", "Expect: 100-continue", "--expect100-timeout", 2 * PATIENCE_S],
        ):
            with self.subTest(options):
                answer = output_of(curl, "-sS", "--noproxy", "*", "--oauth2-bearer", "dev", "-d", ORDER, *options, url,
                                   timeout=PATIENCE_S)
                self.assert_tokens([answer], 1)

    def test_python(self):
        address = self.gateway().http
        for target, body in (("/v1/tokens", iter([ORDER.encode()])), (f"http://{address}/v1/tokens", ORDER)):
            with self.subTest(target), contextlib.closing(http.client.HTTPConnection(address)) as connection:
                connection.request("POST", target, body, {"Authorization": "Bearer dev"})
                self.assert_tokens([connection.getresponse().read()], 1)

    def test_node(self):
        output = output_of(system_tool("node"), SOURCES / "backend.mjs", f"http://{self.gateway().http}",
                           timeout=PATIENCE_S)
        self.assert_tokens(output.splitlines(), 4)

    def test_java(self):
        system_tool("javac")  # running from source takes the whole kit
        gateway = self.gateway()
        *tokens, websocket = output_of(system_tool("java"), SOURCES / "Backend.java", f"http://{gateway.http}",
                                       f"ws://{gateway.clients}", timeout=5 * PATIENCE_S).splitlines()
        self.assert_tokens(tokens, 4)
        self.assertEqual(json.loads(websocket), {"pong_bytes": len(ORDER), "close": 1000})
