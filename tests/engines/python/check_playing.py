"""Workers and a client in one process, through a real gateway. Each test has an instance of its own."""

import os
import time
import unittest

import ambit
import numpy as np
import sample_schema as sample
from ambit import client_events as seen
from ambit import worker_events as told

PLAYER, FAR = 7, 384_400_000
PATIENCE_S = 60


class Playing(unittest.TestCase):
    def setUp(self):
        self.world, self.workers, self.events, self.client = f"default/{self._testMethodName[5:40]}", [], [], None
        self.worker = self.open_worker(max_rewind_s=2)
        self.claims = ambit.Claims(PLAYER, self.world, (FAR, 0, 0), groups=(5, 2**62), counts=True, free_focus=True,
                                   data=b"\0hi")
        token = ambit.make_token(ambit.DEV_KEY, [os.environ["CLIENTS"]], self.claims)
        self.client = ambit.Client(token, schema=sample.schema, ignored_events=[seen.Update, seen.Snapshot],
                                   connect_timeout_s=PATIENCE_S)
        self.addCleanup(self.client.close)
        self.joined = self.event(told.PlayerJoined)
        self.worker.spawn(PLAYER, (FAR, 0, 0), sample.kinds.PLAYER)
        self.worker.set_avatar(PLAYER, PLAYER)
        self.event(seen.Seat, entity=PLAYER)

    def open_worker(self, **options):
        self.workers.append(ambit.Worker(os.environ["WORKERS"], secret=ambit.DEV_SECRET, world=self.world,
                                         schema=sample.schema, **options))
        self.addCleanup(self.workers[-1].close)
        self.until(self.workers[-1].terms)
        return self.workers[-1]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, self.events[-10:])
            time.sleep(0.02)
            for handle in filter(None, (*self.workers, self.client)):
                handle.poll()
                self.events += handle.events()
            for worker in self.workers:
                worker.commit()
        return result

    def event(self, cls, **members):
        return self.until(lambda: [event for event in self.events if isinstance(event, cls)
                                   and all(getattr(event, name) == value for name, value in members.items())])[0]

    def test_claims_fields_and_events_arrive(self):
        self.assertEqual((self.joined.claims, self.worker.player(PLAYER).claims), (self.claims, self.claims))
        self.assertEqual((self.client.world().name, self.worker.status().players), (self.world, 1))
        orders = {2**63: sample.Slot(sample.Weapon.RIFLE, 3)}
        self.worker.set(PLAYER, sample.fields.orders, orders, group=5)
        self.worker.spawn(8, (FAR, 0, 1), 50)
        self.worker.set_field(8, 9, b"raw")
        self.worker.set_sampled([8], 10, np.array([258], "<u2"))
        self.worker.emit(sample.SirenEvent(), disc=((FAR, 0, 0), 10))
        self.worker.emit(b"\0", viewers_of=PLAYER, kind=77)
        self.assertEqual(self.event(seen.Field, field=sample.fields.orders).value, orders)
        self.assertEqual(self.event(seen.Field, entity=8, index=9).changes, [(0, 3, 0)])
        self.assertEqual((self.client.get_field(8, 10), self.worker.get_field(8, 9)), (b"\2\1", b"raw"))
        self.event(seen.Event, value=sample.SirenEvent())
        self.event(seen.Event, number=77, entity=PLAYER, data=b"\0", value=None)
        self.worker.remove(PLAYER, sample.fields.orders)
        self.event(seen.Field, field=sample.fields.orders, value=None, data=None)

        self.assertEqual([self.client.send_message(data) for data in (b"\0raw", sample.ChatMessage("hi", 2))], [1, 2])
        self.assertEqual(self.client.unconfirmed(), [1, 2])
        self.event(told.Message, data=b"\0raw", value=None)
        self.event(told.Message, value=sample.ChatMessage("hi", 2))
        self.until(lambda: not self.client.unconfirmed())
        self.worker.kick(PLAYER, "closing time")
        with self.assertRaisesRegex(ambit.AmbitError, "closing time.*EKICKED"):
            self.until(lambda: False)

    def test_a_frame_outlives_its_client_and_a_shot_is_rewound(self):
        self.worker.spawn(8, ambit.Pose((FAR + 2.5, 0, 0), (1,)), sample.kinds.BOT)
        self.worker.set(8, sample.fields.phase, 200)
        self.until(lambda: len(self.client.draw(follow=PLAYER)) == 2)
        frame = self.client.draw(follow=PLAYER, absolute=True)
        self.assertEqual(self.client.drawn(8, sample.fields.phase), 200)
        move = sample.MoveInput((0.5, 0.13), 0, True, sample.Weapon.RIFLE)
        number = self.client.send_shot(move, targets=[8])
        (unapplied,) = self.client.unapplied()
        self.assertEqual((unapplied.number, unapplied.value.stick), (number, (0.5, 0.125)))
        self.worker.rewind(self.event(told.Input, input=number), data=b"mine")
        (target,) = self.event(told.Rewound, data=b"mine").rewound
        self.assertEqual((target.id, target.named, target.get(sample.fields.phase)), (8, True, 200))
        self.assertEqual(sorted(self.client.poses()[0]), [PLAYER, 8])

        self.client.draw(camera=(0, 0, 0))
        self.client.close()
        place = frame.ids.tolist().index(8)
        self.assertEqual(frame.kinds[place], sample.kinds.BOT)
        self.assertAlmostEqual(frame.absolute["position"][place, 0], FAR + 2.5, delta=0.01)
        self.assertAlmostEqual(float(frame.render["position"][place, 0]) + frame.origin.x, FAR + 2.5, delta=0.01)
        self.assertAlmostEqual(frame.camera.x, FAR, delta=0.01)

    def test_a_kind_above_255_arrives_without_a_warning(self):
        self.worker.spawn(8, (FAR, 0, 1), 1007)
        with self.assertNoLogs("ambit", "WARNING"):
            self.event(seen.Enter, entity=8, kind=1007)

    def test_a_frame_that_is_filled_again_follows_the_view(self):
        def xs():
            self.assertIs(self.client.draw(follow=PLAYER, absolute=True, out=frame), frame)
            return dict(zip(frame.ids.tolist(), np.round(frame.absolute["position"][:, 0] - FAR), strict=True))

        frame, many = ambit.Frame(), range(100, 400)
        self.assertEqual((len(frame), len(frame.render), frame.origin), (0, 0, (0, 0, 0)))
        self.until(lambda: xs() == {PLAYER: 0})
        self.worker.teleport(PLAYER, (FAR + 3, 0, 0))
        self.until(lambda: xs() == {PLAYER: 3})
        self.worker.spawn(many, [(FAR + 5, 0, 0)] * len(many), 50)
        self.until(lambda: xs() == {PLAYER: 3, **dict.fromkeys(many, 5)})
        self.worker.destroy(many)
        self.until(lambda: xs() == {PLAYER: 3})
        with self.assertRaisesRegex(ValueError, "absolute=True"):
            self.client.draw(out=frame).absolute

    def test_foci_rules_and_occluders_decide_what_is_seen(self):
        self.worker.set_kind_rules([50], ambit.KindRules(needs_sight=True, body_radius_m=0.5, tiers=[(50, 2)]))
        self.worker.spawn([8, 9], [(FAR + 40, 0, 0), (FAR, 0, 9)], [50, 51])
        corners = [(0, -99, -99), (0, -99, 99), (0, 99, 99), (0, 99, -99)]
        for wall in (ambit.BoxOccluder((1, 99, 99), position=(FAR + 20, 0, 0)),
                     ambit.MeshOccluder(corners, [(0, 1, 2), (0, 2, 3)], position=(FAR + 20, 0, 0)),
                     ambit.HeightsOccluder([[-9, -9, 99, -9, -9]] * 9, 8, position=(FAR + 4, 0, -32))):
            self.until(lambda: self.client.entity(8))
            self.events.clear()
            self.worker.set_occluder(1, wall)
            self.event(seen.Leave, entity=8, cause=ambit.LeaveCause.OCCLUDED)
            self.worker.open_occluder(1)
        self.client.set_foci([ambit.FollowFocus(60, kinds=[50])])
        self.until(lambda: self.client.entity(8) and not self.client.entity(9))
        self.client.set_foci([ambit.DiscFocus((FAR, 0, 0), 5000, kinds=[51])])
        (count,) = self.until(self.client.counts)
        self.assertEqual((count.kind, count.count), (51, 1))
        self.assertTrue(count.cell.min.x <= FAR <= count.cell.max.x)

    def test_a_worker_hands_over_and_retires(self):
        heir = self.open_worker(name="heir")
        self.until(lambda: self.worker.status().peers)
        self.worker.spawn([8, 9], [(FAR, 0, 0)] * 2, 50)
        self.worker.set_parent(9, 8, (0, 1, 0))
        self.worker.hand_over(8, "heir", b"state")
        self.event(told.EntityArrived, family=(8, 9), data=b"state", peer=self.worker.name)
        self.worker.retire("heir")
        self.assertEqual(self.event(told.PlayerArrived).claims, self.claims)
        self.event(told.Retired)
        heir.request_token()
        self.assertEqual(len(self.event(told.Token).token), 2732)
