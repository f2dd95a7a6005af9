"""Workers and gateways agree on a grid, come in any number, and find each other again."""

import re

from movement import Disc, Follow, wanderers
from playing import PlayingTest

TOWN = wanderers(200, 60, spread_m=150, speed=5)
FOCI = [Disc((20, 0, -30), 90), Follow(1, 80)]


class Agreement(PlayingTest):
    def test_an_edge_of_64_5_is_refused_at_both_ends_naming_both_grids(self):
        gateway = self.gateway()
        worker = self.replay(TOWN, [gateway], "--edge", 64.5).wait(status=1)
        gateway.wait_for_log(r"edge=64\.5")
        for log in (worker.stderr, gateway.stderr):
            self.assertTrue(any("edge=64.5," in line and "edge=64," in line for line in log.splitlines()), log)
        self.assertGreater(gateway.stats()["grid_mismatches_total"], 0)
        self.hold(TOWN, [gateway], 10)
        self.assert_first_views_are_exact(gateway, TOWN.at(10), FOCI)

    def test_a_volumetric_grid_or_another_profile_is_refused(self):
        gateway = self.gateway()
        for arguments, words in (
            (["--volumetric"], ["volumetric", "planar"]),
            (["--profile", "compact"], ["compact", "large"]),
        ):
            said = self.replay(TOWN, [gateway], *arguments).wait(status=1).stderr
            for word in words:
                self.assertIn(word, said)

    def test_an_edge_of_64_0004_gives_right_views_at_60_000_km(self):
        # There its own regions would lie 375 m from the gateway's.
        far = TOWN.moved(6e7, 0, -6e7)
        gateway = self.gateway()
        self.hold(far, [gateway], 10, "--edge", 64.0004)
        sizes = self.assert_first_views_are_exact(gateway, far.at(10), [Disc((6e7, 0, -6e7), 90), Follow(1, 80)])
        self.assertGreater(min(sizes), 5)
        self.assertEqual(gateway.stats()["grid_mismatches_total"], 0)


class Fleet(PlayingTest):
    def test_two_workers_give_one_world_through_two_gateways(self):
        gateways = [self.gateway(), self.gateway()]
        for parity in (0, 1):
            # Id 1 and 4 start at 0, so both halves count their time from the same moment.
            self.hold(TOWN.only(lambda mover: mover % 2 == parity), gateways, 31)
        for gateway in gateways:
            gateway.wait_for_stats(workers=2)
            self.assertGreater(min(self.assert_first_views_are_exact(gateway, TOWN.at(31), FOCI)), 5)

    def test_a_gateway_holds_only_what_is_near_its_clients(self):
        wide = wanderers(900, 60, spread_m=3000, speed=5)
        gateway = self.gateway()
        self.hold(wide, [gateway], 31)
        self.assert_view_settles(self.watch(gateway, Follow(1, 300)), gateway, wide.at(31), Follow(1, 300))
        self.assertIn(gateway.stats()["entities"], range(1, 60))

    def test_worker_and_client_find_a_restarted_gateway(self):
        first = self.gateway()
        worker = self.hold(TOWN, [first], 31)
        client = self.watch(first, FOCI[0])
        self.assert_view_settles(client, first, TOWN.at(31), FOCI[0])
        first.kill()
        worker.wait_for_log("trying again")
        second = self.gateway(first.settings)
        second.wait_for_stats(workers=1, clients=1)
        self.assert_first_views_are_exact(second, TOWN.at(31), FOCI)
        worker.stop()
        self.hold(TOWN, [second], 40)
        self.assert_view_settles(client, second, TOWN.at(40), FOCI[0])

    def test_a_killed_worker_is_replaced_by_one_with_another_state(self):
        gateway = self.gateway({"world.worker_grace": 0.5})
        worker = self.hold(TOWN, [gateway], 10)
        client = self.watch(gateway, FOCI[0])
        self.assert_view_settles(client, gateway, TOWN.at(10), FOCI[0])
        worker.kill()
        self.hold(TOWN, [gateway], 50)
        self.assert_view_settles(client, gateway, TOWN.at(50), FOCI[0])

    def test_a_replay_that_ends_takes_its_movers_along(self):
        gateway = self.gateway({"world.worker_grace": 600})
        client = self.watch(gateway, FOCI[0])
        worker = self.replay(TOWN, [gateway], "--to", 1, "--hold")
        self.assert_view_settles(client, gateway, TOWN.at(1), FOCI[0])
        worker.stop()
        gateway.wait_for_stats(entities=0)
        self.assertTrue(re.search("playing 200 movers", self.replay(TOWN, [gateway], "--speed", 200).wait().stderr))
