"""Outside --dev, nobody without the token learns of a player, an entity or a place, also through a bare proxy."""

import re

from commands import system_tool
from harness import PATIENCE_S, ProgramTest, free_address
from plain_websocket import WebSocket, dial, mint, read_to_end

TOKEN = "a-token-0123456789"
SETTINGS = {"auth.key": "a" * 64, "auth.worker_secret": "b" * 64, "auth.http_token": TOKEN, "world.dungeon.edge": 64,
            "websocket.behind_proxy": True, "gateway.drain_timeout": 0}
PLAYER, ENTITY, PLACE, X_M = "770077007700771", "880088008800881", "hidden-lair", "12.34375"
SECRETS = (PLAYER, ENTITY, PLACE, X_M[:6])

MAP = f"/v1/map?world=dungeon/{PLACE}&window=-99,-99,99,99"
EXPLAIN = f"/v1/explain?player={PLAYER}&entity={ENTITY}"
PRIVATE = (MAP, EXPLAIN, "/v1/map", "/", "/map/main.js", "/v1/tokens")
DISGUISED = (f"/{EXPLAIN}", EXPLAIN.replace("/e", "/%65"), f"/healthz/..{EXPLAIN}", f"/stats%2f..{EXPLAIN}",
             f"http://localhost{EXPLAIN}", f"/metrics?{EXPLAIN[12:]}", f"/stats?{MAP[8:]}")
TOTALS = ("/healthz", "/readyz", "/metrics", "/stats")

NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d; scgi_temp_path e;
    server { listen %s; location / { proxy_pass http://%s; } }
}
"""


def get(address, target, header=""):
    """Asks as nginx does after a bare proxy_pass, with nothing that tells of a proxy."""
    with dial(address) as connection:
        connection.sendall(f"GET {target} HTTP/1.0\r\nHost: {address}\r\nConnection: close\r\n{header}\r\n".encode())
        response = read_to_end(connection).decode()
    return int(response.split()[1]), response


def shown(response):
    """The position must begin a number, since a counter or a time may hold the same digits."""
    return {secret for secret in SECRETS if re.search(rf"(?<![\d.]){re.escape(secret)}", response)}


class Privacy(ProgramTest):
    def gateway_in_play(self):
        gateway = self.gateway(SETTINGS, dev=False)
        self.start("ambit", "replay", self.write("table.csv", f"time,id,x,y,z\n0,{ENTITY},{X_M},0,0\n"), "--hold",
                   "--world", f"dungeon/{PLACE}", "--gateway", gateway.workers, "--wait", PATIENCE_S,
                   env={"AMBIT_AUTH_WORKER_SECRET": SETTINGS["auth.worker_secret"]})
        gateway.wait_for_stats(workers=1)
        client = WebSocket(dial(gateway.clients))
        self.addCleanup(client.close)
        client.join(mint(gateway, TOKEN, player=PLAYER, world=f"dungeon/{PLACE}", free_focus=True))
        gateway.wait_for_stats(clients=1, entities=1)
        return gateway

    def assert_only_the_token_shows_the_game(self, address):
        with_token = [get(address, target, f"Authorization: Bearer {TOKEN}\r\n")[1] for target in (MAP, EXPLAIN)]
        self.assertEqual(shown("".join(with_token)), set(SECRETS))
        for header in ("", "Authorization: Bearer dev\r\n", "X-Forwarded-For: 127.0.0.1\r\n"):
            for target in (*PRIVATE, *DISGUISED, *TOTALS):
                with self.subTest(target, header=header):
                    status, response = get(address, target, header)
                    self.assertEqual(shown(response), set())
                    if target in PRIVATE:
                        self.assertEqual(status, 401)
        self.assertEqual([get(address, target)[0] for target in TOTALS], [200] * len(TOTALS))

    def test_on_loopback(self):
        self.assert_only_the_token_shows_the_game(self.gateway_in_play().http)

    def test_behind_nginx(self):
        program, address = system_tool("nginx"), free_address()
        configuration = self.write("nginx.conf", NGINX % (address, self.gateway_in_play().http))
        nginx = self.start(program, "-e", "stderr", "-p", configuration.parent, "-c", configuration)
        nginx.wait_until((configuration.parent / "nginx.pid").exists, "its port to be open")
        self.assert_only_the_token_shows_the_game(address)
