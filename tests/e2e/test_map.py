"""What the live map asks of a gateway, and `ambit explain`."""

import json
import math
import signal

from harness import ProgramTest, wait_for
from plain_websocket import WebSocket, dial, mint

BIG_ID = 2**64 - 1
PLACES = {1: (30, 0, 40), 2: (0, 104, 0), BIG_ID: (-60, 5, 0)}


class Map(ProgramTest):
    def stage(self, places):
        """A gateway whose player 7 looks 100 m around the origin."""
        gateway = self.gateway()
        rows = "".join(f"{time},{id},{x},{y},{z}\n" for id, (x, y, z) in places.items() for time in (0, 1))
        self.start("ambit", "replay", self.write("table.csv", "time,id,x,y,z\n" + rows), "--dev", "--hold",
                   "--gateway", gateway.workers, "--wait", 60)
        client = WebSocket(dial(gateway.clients))
        self.addCleanup(client.close)
        client.join(mint(gateway, player=7))
        gateway.wait_for_stats(entities=len(places))
        return gateway

    def ask(self, gateway, query):
        status, text = gateway.request(f"/v1/map?{query}")
        self.assertEqual(status, 200, text)
        return json.loads(text)

    def test_the_map_has_each_entity_in_its_place_and_exactly_the_view(self):
        gateway = self.stage(PLACES)
        gateway.wait_for_stats(enters_sent_total=2)
        answer = self.ask(gateway, "window=-128,-128,128,128&plane=front&player=7")
        self.assertCountEqual(answer["entities"],
                              [[str(id), (x + 128) * 64, (128 - y) * 64, 0] for id, (x, y, _) in PLACES.items()])
        self.assertEqual({int(entity[0]) for entity in answer["picked"]["view"]},
                         {id for id, place in PLACES.items() if math.hypot(*place) <= 100})
        self.assertEqual(answer["clients"], [{"player": "7", "foci": [[0, 0, 100]], "visible": 2}])
        self.assertEqual(sum(region[4] for region in answer["regions"]), len(PLACES))
        self.assertEqual(self.ask(gateway, "window=1000,0,1010,20&player=7&follow=1")["window"], [-5, -10, 5, 10])
        self.assertEqual(self.ask(gateway, "window=1000,0,1010,20")["entities"], [])

    def test_totals_and_neighbours_are_those_of_the_whole_world_that_is_asked_for(self):
        gateway = self.stage(PLACES)
        for player in 2**53, 3:
            client = WebSocket(dial(gateway.clients))
            self.addCleanup(client.close)
            client.join(mint(gateway, player=player))
        wait_for(lambda: self.ask(gateway, "window=0,0,1,1")["in_world"]["clients"] == 3, "three clients")
        for player, neighbours in {0: (2**53, 3), 3: (2**53, 7), 5: (3, 7), 7: (3, 2**53), 2**53: (7, 3)}.items():
            answer = self.ask(gateway, f"window=1000,0,1010,20&player={player}")
            self.assertEqual((int(answer["previous_player"]), int(answer["next_player"])), neighbours)
        self.assertEqual(answer["in_world"], {"clients": 3, "entities": 3, "regions": gateway.stats()["regions"]})
        absent = self.ask(gateway, "window=0,0,1,1&world=absent")
        self.assertEqual((absent["worlds"], absent.get("world")), (["default"], None))

    def test_a_crowd_is_thinned_to_the_same_sample_each_time(self):
        gateway = self.stage({id + 1: (id % 200 / 4, 1000, id // 200 / 4) for id in range(24000)})
        first, second = (self.ask(gateway, "window=-1,-1,99,99") for _ in range(2))
        self.assertEqual(first["in_window"]["entities"], 24000)
        self.assertAlmostEqual(len(first["entities"]), 16000, delta=500)
        self.assertEqual(first["entities"], second["entities"])

    def test_explain_gives_the_rule_and_the_distances(self):
        gateway = self.stage(PLACES)
        gateway.wait_for_stats(enters_sent_total=2)
        explain = ("explain", "--http", gateway.http, "--player", 7, "--entity")
        self.assertRegex(self.ambit(*explain, 2).stdout,
                         r"^Player 7 does not see entity 2.\n.*104.00 m from the focus, and the radius is 100 m")
        answer = self.ambit(*explain, BIG_ID, "--json").last_json()
        self.assertEqual((answer["entity"], answer["visible"], answer["rule"]), (str(BIG_ID), True, "in_range"))
        self.assertAlmostEqual(answer["distance_m"], math.hypot(*PLACES[BIG_ID]))
        self.assertIn("--entity", self.ambit("explain", "--player", 7, status=2).stderr)

    def test_a_client_without_a_worker_is_explained(self):
        gateway = self.gateway()
        client = WebSocket(dial(gateway.clients)).join(mint(gateway, player=7))
        self.addCleanup(client.close)
        self.assertEqual(json.loads(gateway.request("/v1/explain?player=7&entity=1")[1])["rule"], "not_playing")
        self.assertNotIn("picked", self.ask(gateway, "window=0,0,1,1&player=7"))
        gateway.stop(signal.SIGINT)

    def test_bad_queries_and_other_origins_are_refused(self):
        gateway = self.gateway()
        self.assertEqual(self.ask(gateway, "window=0,0,1,1&world=%22")["worlds"], [])
        for path in ("map", "map?window=0,0,1", "map?window=0,0,nan,1", "map?window=1,0,0,1",
                     "map?window=0,0,1,1&plane=up", "map?window=0,0,1,1&player=-1", "explain?player=1",
                     f"explain?player=1&entity={2**64}"):
            self.assertEqual(gateway.request(f"/v1/{path}")[0], 400, path)
        for path in ("/", "/map/main.js", "/v1/map", "/v1/explain"):
            self.assertEqual(gateway.request(path, headers={"Origin": "https://other.example"})[0], 403, path)
            self.assertEqual(gateway.request(path, headers={"Forwarded": "for=192.0.2.1"})[0], 401, path)
