"""Real movement in, exact views out: replay, gateway and watch, against brute force."""

import functools
import math
from dataclasses import dataclass

from harness import free_address, shared_file
from lossy_proxy import LossyProxy
from movement import FAR_BORDER_M, Box, Disc, Follow, Trace, wanderers
from playing import PlayingTest


@dataclass
class Scene:
    trace: Trace
    time: float  # when it comes to rest
    radius: float
    edge: float

    def settings(self, planar):
        return {
            "world.edge": self.edge,
            "world.planar": planar,
            "world.max_radius": max(4 * self.radius, 1024),
            "world.exit_margin": self.radius / 10,
            "world.subscribe_margin": self.radius / 5,
            "world.linger": 0.2,
        }

    def foci(self):
        """Around the mover in the middle of the others, so that no view is empty."""
        world = self.trace.at(self.time)
        mover = sorted(world, key=world.get)[len(world) // 2]
        x, y, z = world[mover]
        r = self.radius
        return [
            Disc((x + r / 3, y, z - r / 4), r),
            Follow(mover, r),
            Box((x - r, y - r / 2, z - r / 3), (x + r / 4, y + r, z + r)),
        ]


@functools.cache
def real(name):
    return Trace.read(shared_file(f"traces/{name}.csv"))


def crowd():
    return Scene(real("crowd"), time=20.1, radius=2, edge=1)


def crowd_on_the_border():
    return Scene(real("crowd").moved(FAR_BORDER_M - 1, 0, -FAR_BORDER_M), time=20.1, radius=2.5, edge=64)


def ships():
    return Scene(real("planet"), time=3000.5, radius=400e3, edge=65536)


def moon_flight():
    """Orion is 8,300 km from the Moon, in the far band."""
    return Scene(real("space"), time=421_350, radius=500, edge=64)


def moon_flight_from_afar():
    return Scene(real("space"), time=421_350, radius=2e7, edge=4194304)


def generated_square():
    return Scene(wanderers(300, 60, spread_m=150, speed=5, height_m=40), time=31, radius=70, edge=32)


def generated_corner_of_the_bands():
    center = (-FAR_BORDER_M, FAR_BORDER_M, FAR_BORDER_M)
    return Scene(wanderers(200, 60, spread_m=100, speed=5, center=center, height_m=50), time=31, radius=70, edge=64)


def generated_far_band():
    center = (-3.8e8, 1.9e8, 2e9)
    return Scene(
        wanderers(100, 6000, spread_m=1500, speed=0.3, center=center, height_m=500), time=3100, radius=800, edge=64
    )


SCENES = (
    crowd,
    crowd_on_the_border,
    ships,
    moon_flight,
    moon_flight_from_afar,
    generated_square,
    generated_corner_of_the_bands,
    generated_far_band,
)


class Views(PlayingTest):
    def test_first_views_equal_brute_force_on_both_kinds_of_grid(self):
        for make_scene in SCENES:
            with self.subTest(make_scene.__name__):
                scene = make_scene()
                world = scene.trace.at(scene.time)
                for planar in (True, False):
                    gateway = self.gateway(scene.settings(planar))
                    worker = self.hold(scene.trace, [gateway], scene.time)
                    sizes = self.assert_first_views_are_exact(gateway, world, scene.foci())
                    self.assertGreater(min(sizes), 0)
                    if make_scene is not moon_flight_from_afar:
                        self.assertLess(max(sizes), len(world))
                    worker.stop()
                    gateway.stop()

    def start_lossy_clients(self, scene, planar):
        clients_address = free_address()
        proxy = LossyProxy(clients_address)
        self.addCleanup(proxy.close)
        addresses = {"listen.clients": clients_address, "listen.public": proxy.address}
        gateway = self.gateway({**scene.settings(planar), **addresses})
        clients = [(focus, self.watch(gateway, focus)) for focus in scene.foci()]
        # A worker with one mover out of sight lets the clients join before the play begins.
        self.hold(Trace([(0, 10**9, 0, -1e9, 0)]), [gateway], 0)
        return proxy, gateway, clients

    def test_views_come_right_at_rest_after_loss_and_reordering(self):
        plays = []
        for index, make_scene in enumerate(SCENES):
            with self.subTest(make_scene.__name__):
                scene = make_scene()
                plays.append((make_scene.__name__, scene, *self.start_lossy_clients(scene, planar=index % 2 == 0)))
        for _, scene, _, gateway, clients in plays:
            gateway.wait_for_stats(clients=len(clients), clients_waiting=0)
            second_half_in_3_s = ("--from", scene.time / 2, "--to", scene.time, "--speed", scene.time / 6)
            self.replay(scene.trace, [gateway], *second_half_in_3_s, "--hold")
        for name, scene, proxy, gateway, clients in plays:
            with self.subTest(name):
                for focus, client in clients:
                    self.assert_view_settles(client, gateway, scene.trace.at(scene.time), focus)
                self.assertGreater(min(proxy.dropped, proxy.reordered), 0)

    def test_movers_exist_at_their_first_and_last_rows_and_not_beyond(self):
        trace = Trace(
            [
                (0, 9, 0, 0, 0),
                (1, 9, 0, 0, 0),
                (0.1, 1, 1, 0, 0),
                (0.3, 1, 3, 0, 0),
                (0.3, 2, 0, 5, 0),
                (0.3, 2**64 - 1, 0, 0, 7),
                (0.7, 2**64 - 1, 0, 0, 8),
            ]
        )
        gateway = self.gateway()
        for time, count in ((0.099999, 1), (0.1, 2), (0.3, 4), (0.300001, 2), (1, 1)):
            worker = self.hold(trace, [gateway], time)
            self.assertEqual(self.assert_first_views_are_exact(gateway, trace.at(time), [Disc((0, 0, 0), 20)]), [count])
            worker.stop()
            gateway.wait_for_stats(workers=0, entities=0)

    def test_movers_face_the_way_they_go(self):
        headings = {1: (0, -1), 2: (-1, 0), 3: (1, 0), 4: (-1, 1)}
        trace = Trace(row for mover, (x, z) in headings.items() for row in ((0, mover, 0, 0, 0), (2, mover, x, 0, z)))
        gateway = self.gateway()
        self.hold(trace, [gateway], 1)
        line = self.watch(gateway, Disc((0, 0, 0), 5), "--once", "--details").wait().last_json()
        yaws = [round(math.degrees(entity["rotation"][0])) for entity in line["entities"]]
        self.assertEqual(yaws, [0, 90, -90, 135])

    def test_a_followed_entity_that_jumps_on_every_tick_is_in_every_line(self):
        gateway = self.gateway()
        self.replay(Trace([(0, 1, 0, 0, 0), (1000, 1, 1e8, 0, 0)]), [gateway])
        client = self.watch(gateway, Follow(1, 50))
        client.wait_until(lambda: not all(line["complete"] for line in client.json_lines()), "an incomplete view")
        self.assertEqual({len(line["entities"]) for line in client.stop().json_lines()}, {1})

    def test_the_first_drawn_frame_shows_companions_at_one_moment(self):
        gateway = self.gateway()
        rows = [(0, 1, 0, 0, 0), (0, 2, 3, 0, 0), (1000, 1, 1e5, 0, 0), (1000, 2, 1e5 + 3, 0, 0)]
        self.replay(Trace(rows), [gateway])

        def gap_m():
            client = self.watch(gateway, Follow(1, 50), "--draw", 60, "--once").wait()
            leader, companion = client.last_json()["entities"]
            return companion["render"][0] - leader["render"][0]

        # A stalled machine can spoil one try.
        self.assertTrue(any(abs(gap_m() - 3) < 0.002 for _ in range(5)))

    def test_drawn_frames_lie_on_the_path_relative_to_a_rounded_origin(self):
        x = 1e9 + 100
        gateway = self.gateway()
        self.replay(Trace([(0, 1, x, 0, 0), (1000, 1, x + 3000, 0, 4000)]), [gateway])
        client = self.watch(gateway, Follow(1, 50), "--draw", 60)
        client.wait_until(
            lambda: len({str(line["entities"]) for line in client.json_lines()}) > 30, "30 frames that differ"
        )
        for line in client.stop().json_lines():
            (entity,) = line["entities"]
            self.assertEqual([part % 1024 for part in line["origin"]], [0, 0, 0])
            self.assertLess(math.hypot(*entity["render"]), 1400)
            drawn = [origin + render for origin, render in zip(line["origin"], entity["render"])]
            self.assertLess(math.dist(drawn, entity["position"]), 1e-4)
            self.assertAlmostEqual((drawn[0] - x) * 4 / 3, drawn[2], delta=0.003)
