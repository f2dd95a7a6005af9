"""The Python worker, which shares no code with the libraries, against a real gateway and real clients."""

import math
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest

from arena_players import RED, PlayerTest
from commands import skip
from harness import ROOT

KEY, SECRET = "12" * 32, "34" * 32
PATROL = 2**63
CRATES = dict(enumerate([(x, z) for x in range(-990, 1000, 100) for z in range(-990, 1000, 100)], PATROL + 1))

# Runs the example with a range for its crates, and with rules that have no range for its vehicle.
WITH_RANGE = """
import functools, worker
rules = [dict(kinds=[worker.VEHICLE] * 2, priority=2), dict(kinds=[worker.CRATE] * 2, range_m=600)]
worker.pb.Declaration = functools.partial(worker.pb.Declaration, kind_rules=rules)
worker.main()
"""


def has_libraries(python):
    command = [python, "-c", "import cryptography, google.protobuf"]
    return shutil.which(python) and subprocess.run(command, capture_output=True).returncode == 0


def setUpModule():
    global python, generated
    python = next(filter(has_libraries, ("/usr/bin/python3", sys.executable)), None)
    if not (python and shutil.which("protoc")):
        skip("the Python worker needs protobuf-compiler, python3-cryptography and python3-protobuf")
    generated = unittest.enterModuleContext(tempfile.TemporaryDirectory())
    subprocess.run(["protoc", "-I", ROOT / "proto", f"--python_out={generated}", "worker_link.proto"], check=True)


class PythonWorker(PlayerTest):
    def worker(self, gateway, secret=SECRET, second=None):
        others = ["--gateway", second.workers] if second else []
        return self.start(python, "-B", ROOT / "worker_api/examples/python/worker.py", "--gateway", gateway.workers,
                          *others, env={"PYTHONPATH": generated, "AMBIT_AUTH_WORKER_SECRET": secret})

    def keyed_gateway(self, settings=None):
        return self.gateway(settings, dev=False, env={"AMBIT_AUTH_KEY": KEY, "AMBIT_AUTH_WORKER_SECRET": SECRET})

    def test_a_view_equals_brute_force_and_the_gateway_gets_only_the_regions_it_wants(self):
        for settings in {}, {"world.profile": "compact", "world.planar": False, "world.edge": 48.5, "world.offset": -7}:
            with self.subTest(settings):
                gateway = self.keyed_gateway(settings)
                worker = self.worker(gateway)
                gateway.wait_for_stats(workers=1)
                player = self.player(gateway, 1, RED, -30, -15, key=KEY)
                crates = {seen["id"]: tuple(seen["at"]) for seen in player.report["entities"] if seen["id"] > PATROL}
                self.assertEqual(crates, {id: at for id, at in CRATES.items() if math.dist(at, (-30, -15)) <= 120})
                player.until(lambda: len({tuple(seen["at"]) for seen in player.ever_seen(PATROL)}) > 3, "a patrol")
                self.assertLess(gateway.stats()["entities"], len(CRATES) / 10)

                beyond = next(id for id, at in CRATES.items() if at == (10, 110))
                self.assertNotIn(beyond, crates)
                player.do("go -30 -2")
                player.until_sees(beyond, at=(10, 110))
                self.assertEqual(worker.stderr, "")

    def test_a_kind_with_a_range_is_looked_up_in_its_layer(self):
        gateway = self.keyed_gateway()
        path = f"{generated}:{ROOT / 'worker_api/examples/python'}"
        worker = self.start(python, "-B", "-c", WITH_RANGE, "--gateway", gateway.workers,
                            env={"PYTHONPATH": path, "AMBIT_AUTH_WORKER_SECRET": SECRET})
        gateway.wait_for_stats(workers=1)
        player = self.player(gateway, 1, RED, -30, -15, key=KEY)
        crates = {seen["id"]: tuple(seen["at"]) for seen in player.report["entities"] if seen["id"] > PATROL}
        self.assertEqual(crates, {id: at for id, at in CRATES.items() if math.dist(at, (-30, -15)) <= 600})
        player.until_sees(PATROL)
        self.assertLess(gateway.stats()["entities"], len(CRATES) * 0.75)
        self.assertEqual(worker.stderr, "")

    def test_players_walk_shoot_keep_their_bags_private_and_leave(self):
        gateway = self.keyed_gateway()
        worker = self.worker(gateway)
        gateway.wait_for_stats(workers=1)
        first = self.player(gateway, 1, RED, 1, 1, key=KEY)
        second = self.player(gateway, 2, RED, 5, 1, key=KEY)
        second.until_sees(first.id, at=(1, 1))
        first.do("go 3 2", "fire 9 9")
        second.until_sees(first.id, at=(3, 2))
        second.until(lambda: second.report["shots"] == [{"shooter": 1, "victim": 0}], "the shot")
        self.assertEqual(first.report["corrections"], 0)
        self.assertEqual(first.seen(first.id)["ammo"], 20)
        self.assertEqual(second.fields_ever_seen(first.id), {"team"})

        again = self.player(gateway, 1, RED, 9, 9, key=KEY)
        self.assertRegex(first.process.wait(1).stderr, "login|replaced")
        again.until_sees(again.id, at=(3, 2))
        again.process.stop()
        second.until(lambda: not second.seen(first.id), "the first player to be gone")
        self.assertEqual(worker.stderr, "")

    def test_a_player_resumes_after_the_gateway_is_killed_and_restarted(self):
        gateway = self.keyed_gateway()
        self.worker(gateway)
        gateway.wait_for_stats(workers=1)
        player = self.player(gateway, 1, RED, 1, 1, key=KEY)
        player.do("go 2 1")
        gateway.kill()
        self.keyed_gateway(gateway.settings)
        player.do("fire 9 9", "go 3 1")
        player.until_sees(player.id, at=(3, 1))
        self.assertEqual(player.report["leaves"], 0)

    def two_gateways(self):
        gateways = [self.keyed_gateway({"gateway.worker_timeout": 60}) for _ in range(2)]
        worker = self.worker(gateways[0], second=gateways[1])
        for gateway in gateways:
            gateway.wait_for_stats(workers=1)
        return worker, gateways

    def test_messages_arrive_once_and_in_order_when_one_of_two_gateways_is_drained_or_killed(self):
        for ending in signal.SIGTERM, signal.SIGKILL:
            with self.subTest(ending):
                worker, gateways = self.two_gateways()
                player = self.player(gateways[0], 1, RED, 1, 1, key=KEY, fallback=gateways[1])
                player.do("go 2 1")
                used, spare = sorted(gateways, key=lambda gateway: -gateway.stats()["clients"])
                sent = [(number % 2 * player.id, f"{number:02x}") for number in range(40)]  # to the seat and the avatar
                with worker.frozen():  # so that the gateway goes while a message is unconfirmed
                    player.begin(*(f"message {entity} {data}" for entity, data in sent))
                    used.wait_until(lambda used=used: used.stats()["messages_forwarded_total"], "a message")
                    used.popen.send_signal(ending)
                player.do("go 3 1")
                used.wait(0 if ending == signal.SIGTERM else -ending)
                player.do("go 3 2")
                player.until_sees(player.id, at=(3, 2))

                heard = [(line["entity"], line["data"]) for line in worker.json_lines()]
                for target in 0, player.id:
                    self.assertEqual([data for entity, data in heard if entity == target],
                                     [data for entity, data in sent if entity == target])
                self.assertEqual(spare.stats()["clients"], 1)
                self.assertEqual(player.report["leaves"], 0)

    def test_a_login_on_another_gateway_takes_the_seat(self):
        worker, gateways = self.two_gateways()
        first = self.player(gateways[0], 1, RED, 1, 1, key=KEY)
        first.do("go 2 1", "message 0 aa")
        again = self.player(gateways[1], 1, RED, 9, 9, key=KEY)
        self.assertRegex(first.process.wait(1).stderr, "login|replaced")
        again.do("message 0 bb", "go 3 1")
        again.until_sees(again.id, at=(3, 1))
        self.assertEqual([line["data"] for line in worker.json_lines()], ["aa", "bb"])

    def test_the_later_of_two_logins_in_two_worlds_keeps_its_seat(self):
        gateway = self.keyed_gateway({"world.cave.edge": 64})
        self.worker(gateway)
        self.start("ambit", "replay", self.write("cave.csv", "time,id,x,y,z\n0,9,0,0,0\n1,9,0,0,0\n"), "--hold",
                   "--world", "cave", "--gateway", gateway.workers, env={"AMBIT_AUTH_WORKER_SECRET": SECRET})
        gateway.wait_for_stats(workers=2)
        first = self.player(gateway, 1, RED, 1, 1, key=KEY)
        first.do("go 2 1")
        in_cave = self.player(gateway, 1, RED, 1, 1, key=KEY, world="cave")
        self.assertRegex(first.process.wait(1).stderr, "login|replaced")
        back = self.player(gateway, 1, RED, 1, 1, key=KEY)
        self.assertRegex(in_cave.process.wait(1).stderr, "login|logged in|replaced")
        back.do("go 2 2")

    def test_a_wrong_secret_or_rotation_is_named(self):
        self.assertIn("secret", self.worker(self.keyed_gateway(), "56" * 32).wait(1).stderr)
        self.assertIn("rotation", self.worker(self.keyed_gateway({"world.rotation": "look"})).wait(1).stderr)
