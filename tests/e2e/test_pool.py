"""What real gateways say about their pool: in tokens, in /readyz, in `ambit stats` and in `ambit explain`."""

import json
import signal
import socket

from harness import Gateway, ProgramTest, wait_for
from plain_websocket import WebSocket, dial, mint

BEARER = {"Authorization": "Bearer dev"}


class Pool(ProgramTest):
    def start_worker(self, *gateways):
        table = self.write("table.csv", "time,id,x,y,z\n0,1,30,0,40\n1,1,30,0,40\n")
        return self.start("ambit", "replay", table, "--dev", "--hold", "--wait", 60,
                          *(word for gateway in gateways for word in ("--gateway", gateway.workers)))

    def stage(self, *settings):
        gateways = [self.gateway(each) for each in settings]
        self.start_worker(*gateways)
        for gateway in gateways:
            gateway.wait_for_stats(pool_members_ready=len(gateways))
        return gateways

    def join(self, gateway, **claims):
        client = WebSocket(dial(gateway.clients))
        self.addCleanup(client.close)
        client.join(mint(gateway, **claims))

    def order(self, gateway, **members):
        answer = json.loads(gateway.request("/v1/tokens", json.dumps({"player": 1, **members}).encode(), BEARER)[1])
        return list(zip(answer["gateways"], answer["urls"], strict=True))

    def test_any_gateway_names_the_healthy_members_each_with_its_url(self):
        first, second = self.stage({"gateway.drain_rate": 1}, {"websocket.urls": "wss://b.example/play"})
        members = [(first.clients, f"ws://{first.clients}"), (second.clients, "wss://b.example/play")]
        self.assertCountEqual(self.order(first), members)
        self.assertCountEqual(self.order(second), members)
        self.assertEqual(self.order(first, gateways=[second.clients]), members[1:])
        for player in range(1, 11):
            self.join(first, player=player)  # these keep it draining
        first.popen.send_signal(signal.SIGTERM)
        first.wait_for_stats(draining=1)
        self.assertEqual(self.order(first), members[1:])
        wait_for(lambda: self.order(second) == members[1:], "the draining member to be left out")

    def test_readiness_waits_for_the_workers_but_not_for_ever(self):
        patient = self.adopt(Gateway({"gateway.ready_timeout": 600}))
        self.gateway({"gateway.ready_timeout": 0.2})
        patient.wait_until(lambda: patient.request("/readyz") == (503, "starting\n"), "/readyz")
        self.start_worker(patient)
        self.assertEqual(patient.wait_until_ready().stats()["workers"], 1)

    def test_stats_and_explain_show_a_player_on_another_gateway(self):
        here, there = self.stage({}, {})
        self.start("ambit", "watch", "--dev", "--json", "--wait", 60, "--gateway", there.clients, "--player", 7,
                   "--at", "10.5,0,-20", "--radius", 80)

        def entry():
            return next(member for member in here.stats()["pool"] if not member["self"])

        wait_for(lambda: entry()["areas"] and entry()["entities"], "the other gateway's figures")
        self.assertLessEqual({"address": there.clients, "http": there.http, "state": "ready", "clients": 1,
                              "entities": 1, "workers": 1}.items(), entry().items())
        self.assertEqual(entry()["areas"],
                         [{"world": "default", "clients": 1, "min": [10, 0, -20], "max": [11, 0, -20]}])
        self.assertRegex(self.ambit("stats", "--http", here.http).stdout,
                         rf"\n  {there.clients} +{there.http} +no +ready +1 .*x 10 to 11, z -20 to -20 in default")

        explain = ("explain", "--http", here.http, "--entity", 1, "--player")
        self.assertRegex(self.ambit(*explain, 7).stdout, rf"another gateway.*\n.*{there.clients}\n.*{there.http}\n")
        self.assertNotIn("gateway", self.ambit(*explain, 8, "--json").last_json())

        host, port = here.http.split(":")
        with socket.create_connection((host, int(port))) as asker:
            asker.sendall(b"GET /v1/explain?player=9&entity=1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            asker.shutdown(socket.SHUT_WR)
            with asker.makefile("rb") as answer:
                self.assertIn(b'"no_client"', answer.read(), "an answer that waits outlasts the end of input")
