"""`ambit load` at a small size: it delivers what the workloads say, and its check of views can fail."""

from commands import skip
from harness import PATIENCE_S, ProgramTest

WORKLOAD = {"world.resolution": 0.01, "world.rotation_bits": 8}
SHOOTER = {"world.tick_rate": 60, "world.radius": 400, "world.resolution": 0.01, "world.rotation": "look",
           "world.rotation_bits": 10, "world.tiers": "50:2,100:4,200:6"}


class Load(ProgramTest):
    def start_load(self, gateway, *arguments):
        addresses = ("--gateway", gateway.clients, "--worker-gateway", gateway.workers)
        return self.start("ambit", "load", "--dev", "--json", "--wait", PATIENCE_S, *addresses, *arguments)

    def load(self, gateway, *arguments, status=0):
        return self.start_load(gateway, *arguments).wait(status)

    def test_a_small_city_has_right_views_and_counts_what_the_gateway_sent(self):
        gateway = self.gateway(WORKLOAD)
        outcome = self.load(gateway, "--scenario", "city", "--scale", 0.02, "--threads", 2, "--for", 2).last_json()
        self.assertEqual((outcome["entities"], outcome["clients"], outcome["view_errors"]), (1000, 40, 0))
        self.assertGreater(outcome["view_checks"], 0)
        self.assertGreater(outcome["measured_updates"], 0)
        self.assertLessEqual(outcome["updates"], gateway.stats()["updates_sent_total"])
        gateway.wait_for_stats(clients=0, entities=0)

    def test_a_crowd_has_right_views_whatever_the_grid_and_codec(self):
        for settings in (
            {"world.edge": 16, "world.planar": False, "world.rotation": "quaternion"},
            {"world.codec": "exact", "world.profile": "compact", "world.rotation": "look"},
            {"world.codec": "source", "world.rotation": "none"},
        ):
            with self.subTest(settings):
                outcome = self.load(
                    self.gateway(settings), "--scenario", "crowd", "--scale", 0.03, "--for", 1.5
                ).last_json()
                self.assertEqual((outcome["clients"], outcome["view_errors"], outcome["leaves"]), (30, 0, 0))

    def test_a_mixed_game_with_rate_tiers_has_right_views_fields_counts_events_and_input(self):
        extras = ("--sampled", "--counts", 20)
        gateway = self.gateway({**WORKLOAD, "world.tiers": "60:2, 90:4"})
        outcome = self.load(gateway, "--scenario", "mixed", "--scale", 0.02, "--for", 2, *extras).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (40, 0))
        self.assertGreater(min(outcome["events"], outcome["inputs"], gateway.stats()["counts_sent_total"]), 0)

    def test_views_are_right_with_ranges_by_kind_cones_and_minimaps(self):
        sizes = ("--entities", 2000, "--clients", 20)
        outcome = self.load(self.gateway(WORKLOAD), "--scenario", "scopes", *sizes, "--for", 2).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (20, 0))
        self.assertGreater(outcome["view_checks"], 0)

    def test_views_are_right_on_a_simulated_network_that_loses_its_share(self):
        network = ("--round-trip", 0.3, "--loss", 0.1)
        gateway = self.gateway(WORKLOAD)
        outcome = self.load(gateway, "--scenario", "mixed", "--scale", 0.02, "--for", 2, *network).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (40, 0))
        self.assertGreater(outcome["join_seconds"], 3 * 0.3)
        lost = outcome["payloads_lost"] / (outcome["payloads"] + outcome["payloads_lost"])
        self.assertAlmostEqual(lost, 0.1, delta=0.05)

    def test_a_shooter_has_right_views_and_rewinds_its_shots_on_a_bad_network(self):
        gateway = self.gateway(SHOOTER)
        if gateway.is_sanitized:
            skip("a whole shooter, in builds that validate its 100,000 entities after every tick")
        network = ("--round-trip", 0.15, "--loss", 0.05)
        outcome = self.load(gateway, "--scenario", "shooter", "--for", 2, *network).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (32, 0))
        self.assertGreater(outcome["shots_rewound"], 0)
        self.assertLess(outcome["rewind_median_cm"], 3)
        self.assertGreater(outcome["join_kb"], 3000 * 8 / 1000)  # a piece of scenery has an id, a kind and a pose
        gateway.wait_for_stats(clients=0, entities=0)

    def test_a_shooter_with_walls_has_right_views(self):
        gateway = self.gateway(SHOOTER)
        if gateway.is_sanitized:
            skip("a shooter with walls, in builds that validate its 100,000 entities after every tick")
        outcome = self.load(gateway, "--scenario", "shooter", "--walls", 500, "--for", 2).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (32, 0))

    def test_a_shooter_says_what_it_cannot_play(self):
        gateway = self.gateway()
        self.assertIn("world.tick_rate=60", self.load(gateway, "--scenario", "shooter", status=1).stderr)
        self.assertIn("whole number", self.load(gateway, "--scenario", "shooter", "--scale", 0.5, status=2).stderr)
        self.assertIn("no --entities", self.load(gateway, "--scenario", "shooter", "--clients", 4, status=2).stderr)

    def test_clients_that_are_turned_away_come_back(self):
        gateway = self.gateway({"limits.clients": 5})
        squatter = self.start("ambit", "watch", "--dev", "--gateway", gateway.clients, "--at", "0,0,0", "--radius", 1)
        gateway.wait_for_stats(clients=1)
        run = self.start_load(gateway, "--scenario", "crowd", "--entities", 5, "--clients", 5, "--for", 1)
        run.wait_for_log("trying again")
        squatter.stop()
        outcome = run.wait().last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (5, 0))
        self.assertGreater(outcome["turned_away"], 0)

    def test_views_keep_to_a_cap_by_kind(self):
        run = self.load(self.gateway(WORKLOAD), "--scenario", "crowd", "--scale", 0.03, "--cap", 10, "--for", 1)
        self.assertEqual(run.last_json()["view_errors"], 0)
        self.assertGreater(run.last_json()["view_checks"], 0)

    def test_a_gateway_that_withholds_entities_is_found_out(self):
        gateway = self.gateway({**WORKLOAD, "world.max_visible": 10})
        run = self.load(gateway, "--scenario", "crowd", "--scale", 0.03, "--for", 2, status=1)
        self.assertGreater(run.last_json()["view_errors"], 0)
        self.assertIn("lacks entity", run.stderr)
