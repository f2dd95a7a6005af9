"""Whole games over IPv6, and over both families on one socket, in a network of the test's own."""

import socket

from commands import output_of, skip, system_tool
from harness import ProgramTest
from network import leave_the_machines_network
from plain_websocket import WebSocket, dial, mint

KEYS = {"AMBIT_AUTH_KEY": "a" * 64, "AMBIT_AUTH_WORKER_SECRET": "b" * 64}
BEARER = "c" * 16
CROWD = "time,id,x,y,z\n" + "".join(f"0,{n},{n % 50},0,{n // 50}\n" for n in range(1, 501))  # fills whole datagrams


def setUpModule():
    leave_the_machines_network()
    try:
        output_of(system_tool("ip"), "address", "add", "fd00::5", "dev", "lo", "nodad")
    except AssertionError:
        skip("this kernel has no IPv6")
    output_of(system_tool("ip"), "link", "set", "lo", "mtu", 1280)  # the least that IPv6 allows


class Ipv6Test(ProgramTest):
    def serve(self, host, public):
        return self.gateway({"listen.clients": f"{host}:7400", "listen.workers": f"{host}:7401",
                             "listen.http": "[::1]:7402", "listen.public": public, "auth.http_token": BEARER,
                             "websocket.behind_proxy": True}, dev=False, env=KEYS)

    def assert_a_game_is_played(self, gateway, host):
        worker = self.start("ambit", "replay", self.write("crowd.csv", CROWD), "--gateway", f"{host}:7401", "--hold",
                            "--wait", 60, env=KEYS)
        view = self.ambit("watch", "--json", "--once", "--at", "0,0,0", "--radius", 100, "--gateway", f"{host}:7400",
                          "--wait", 60, env=KEYS).last_json()
        self.assertEqual(sorted(entity["id"] for entity in view["entities"]), list(range(1, 501)))
        browser = WebSocket(dial(f"{host}:7400"))
        self.addCleanup(browser.close)
        browser.join(mint(gateway, BEARER, free_focus=True))
        self.assertTrue(any(b"default" in data for _, data in iter(browser.receive, (None, b""))), "the world's name")
        browser.close()
        worker.stop()
        self.assertEqual(gateway.stats()["udp_send_errors_total"], 0)

    def test_every_port_serves_on_an_ipv6_address(self):
        gateway = self.serve("[::1]", "[::1]:7400")
        self.assert_a_game_is_played(gateway, "[::1]")
        self.assertRegex(gateway.stderr, r"linked from \[::1\]:\d+")

    def test_the_wildcard_serves_both_families(self):
        gateway = self.serve("", "[fd00::5]:7400,127.0.0.2:7400")
        for host in ("[fd00::5]", "127.0.0.2", "[::ffff:127.0.0.2]"):
            with self.subTest(host):
                self.assert_a_game_is_played(gateway, host)
        self.assertNotIn("::ffff:", gateway.stderr)

    def test_a_reply_comes_from_the_ipv6_address_that_was_dialled(self):
        token = mint(self.serve("", "[fd00::5]:7400"), BEARER)
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as client:
            client.bind(("::1", 0))
            client.settimeout(60)
            client.sendto(b"\0" + token[:21] + token[29:1085], ("fd00::5", 7400))
            self.assertEqual(client.recvfrom(2000)[1][:2], ("fd00::5", 7400))
