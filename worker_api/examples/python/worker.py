"""A worker without the C library: a field of crates, a vehicle on patrol, and a fighter for each player.

It uses the bytes of the arena example, so ambit-arena can walk about in it. docs/examples.md says how to run it.
"""

import argparse
import math
import os
import re
import secrets
import signal
import socket
import struct
import sys
import time
from dataclasses import dataclass, field

import worker_link_pb2 as pb
from link import Link, Refused, Subscription

WORLD = "default"
TICK_S = 0.05
SEAT_GRACE_S = 30
CLOCK_OFFSET_NS = time.time_ns() - time.monotonic_ns()  # Unix time that is never stepped
EREPLACED, ESEAT = -25, -26
FIGHTER, VEHICLE, CRATE = 1, 2, 3
PATROL = 1 << 63  # players' ids, which their fighters share, end below it


@dataclass
class Thing:
    kind: int
    x: float
    z: float
    yaw: float = 0
    owner: int = 0
    fields: list[pb.Field] = field(default_factory=list)
    epoch: int = 0  # until it is first sent


def make_fighter(player: int, claims: pb.Claims) -> Thing:
    badge = pb.Field(index=0, audience=pb.AUDIENCE_EVERYONE, value=b"\1" + claims.data[:15])
    inventory = pb.Field(index=2, audience=pb.AUDIENCE_OWNER, value=bytes([20, 0]))
    return Thing(FIGHTER, claims.start.x, claims.start.z, owner=player, fields=[badge, inventory])


class World:
    def __init__(self) -> None:
        crates = [Thing(CRATE, x, z) for x in range(-990, 1000, 100) for z in range(-990, 1000, 100)]
        self.things = dict(enumerate([Thing(VEHICLE, 0, 0), *crates], PATROL))
        self.seats: dict[int, pb.Seat] = {}
        self.lost_at: dict[int, float] = {}
        self.news = pb.Changes()  # for the next commit
        self.epoch_lead = CLOCK_OFFSET_NS  # the epoch clock minus the monotonic one

    def read_epoch_clock(self) -> int:
        return self.epoch_lead + time.monotonic_ns()

    def hear_epoch_clock(self, epoch: int) -> None:
        self.epoch_lead += max(epoch - self.read_epoch_clock(), 0)

    def join(self, join: pb.Join) -> bool:
        """False if the seat is not this worker's."""
        seat = self.seats.get(join.player)
        if seat is None:
            if not join.assign:
                return False
            seat = self.seats[join.player] = pb.Seat(player=join.player, avatar=join.player, claims=join.claims)
            self.things[join.player] = make_fighter(join.player, join.claims)
        elif join.session != seat.session:
            if join.seat not in (0, seat.number):
                self.news.unseats.add(player=join.player, session=join.session, error=ESEAT)
                return True
            self.news.unseats.add(player=join.player, session=seat.session, error=EREPLACED)
        if join.session != seat.session and not (join.seat and seat.number):
            seat.number = secrets.randbits(64) | 1
        seat.session = join.session
        seat.version += 1
        self.news.seats.append(seat)
        self.lost_at.pop(join.player, None)
        return True

    def leave(self, leave: pb.Leave) -> None:
        if leave.player in self.seats and self.seats[leave.player].session == leave.session:
            self.lost_at[leave.player] = time.monotonic() if leave.departure == pb.DEPARTURE_LOST else -math.inf

    def login(self, login: pb.Login) -> None:
        if login.world != WORLD and (seat := self.seats.get(login.player)):
            self.news.unseats.add(player=seat.player, session=seat.session, error=EREPLACED)
            self.lost_at[seat.player] = -math.inf

    def play(self, step: pb.Input) -> None:
        if step.player not in self.seats or len(step.data) != 4:
            return
        fighter = self.things[step.player]
        x, z, aim, buttons = struct.unpack("bbBB", step.data)
        scale = 6 * TICK_S / max(127, math.hypot(x, z))
        fighter.x = max(-48, min(48, fighter.x + x * scale))
        fighter.z = max(-20, min(20, fighter.z + z * scale))
        fighter.yaw = math.remainder(aim * math.pi / 128, math.tau)
        self.news.applied.add(id=step.player, input=step.number)
        if buttons & 1:
            end = fighter.x - 30 * math.sin(fighter.yaw), fighter.z - 30 * math.cos(fighter.yaw)
            shot = struct.pack("<4fQ", fighter.x, fighter.z, *end, 0)
            self.news.events.add(target=pb.TARGET_VIEWERS, id=step.player, reliable=True, kind=1, data=shot)

    def tick(self, time_ns: int) -> None:
        patrol = self.things[PATROL]
        patrol.x, patrol.z = 15 * math.cos(time_ns / 2e9), 15 * math.sin(time_ns / 2e9)
        for player, lost_at in list(self.lost_at.items()):
            if time.monotonic() - lost_at > SEAT_GRACE_S:
                del self.lost_at[player], self.seats[player], self.things[player]


class Publisher:
    """Remembers what the gateway holds, and sends only what differs from that."""

    def __init__(self) -> None:
        self.subscription = Subscription()
        self.held: dict[int, tuple[int, tuple[float, float, float]]] = {}  # epoch and pose, by id

    def describe(self, things: dict[int, Thing], new_epoch: int, changes: pb.Changes) -> None:
        held, self.held = self.held, {}
        changes.world, changes.answers = WORLD, self.subscription.number
        is_compact = self.subscription.terms.profile == pb.PROFILE_COMPACT
        for entity, thing in things.items():
            position: tuple[float, ...] = (thing.x, 0, thing.z)
            if is_compact:  # the gateway finds the region from the floats that it is sent
                position = struct.unpack("3f", struct.pack("3f", *position))
            if not self.subscription.wants(entity, thing.owner, position):
                continue
            thing.epoch = thing.epoch or new_epoch
            self.held[entity] = thing.epoch, (thing.x, thing.z, thing.yaw)
            before = held.pop(entity, None)
            if before is None or before[0] != thing.epoch:
                changes.entities.add(
                    id=entity, epoch=thing.epoch, birth=thing.epoch, kind=thing.kind, owner=thing.owner,
                    position=pb.Vec3(x=thing.x, z=thing.z), rotation=[thing.yaw], fields=thing.fields, all_fields=True)
            elif before != self.held[entity]:
                changes.poses.ids.append(entity)
                (changes.poses.compact if is_compact else changes.poses.large).extend(position)
                changes.poses.rotations.append(thing.yaw)
        for entity, (epoch, _) in held.items():
            cause = pb.CAUSE_LEFT if entity in things else pb.CAUSE_DESTROYED
            changes.removals.add(id=entity, epoch=epoch, cause=cause)


def handle(frame: pb.ToWorker, link: Link, world: World, publisher: Publisher) -> None:
    match frame.WhichOneof("body"):
        case "subscribe":
            if frame.subscribe.closed:
                publisher.held.clear()
            if not publisher.subscription.apply(frame.subscribe):
                print("the subscription does not add up; asking for all of it", file=sys.stderr)
                link.send(resync=pb.Resync(world=WORLD))
        case "join" if not world.join(frame.join):
            link.send(no_seat=pb.NoSeat(world=WORLD, player=frame.join.player, session=frame.join.session,
                                        hosting=bool(world.seats)))
        case "leave":
            world.leave(frame.leave)
        case "login":
            world.login(frame.login)
        case "input":
            world.play(frame.input)
        case "resend":
            for entity in set(publisher.held).intersection(publisher.held if frame.resend.all else frame.resend.ids):
                publisher.held[entity] = 0, publisher.held[entity][1]
        case "ping":
            world.hear_epoch_clock(frame.ping.epoch)
        case "rejection":
            print(f"entity {frame.rejection.id} was rejected: {frame.rejection.text}", file=sys.stderr)


def serve(link: Link, world: World) -> None:
    link.send(ping=pb.Ping(epoch=world.read_epoch_clock()))  # the answer comes before any subscription
    link.send(declare=pb.Declare(worlds=[pb.Declaration(world=WORLD, rotation=pb.ROTATION_YAW)]))
    publisher = Publisher()
    while True:
        for frame in link.receive_until(time.monotonic() + TICK_S - time.monotonic() % TICK_S):
            handle(frame, link, world, publisher)
        time_ns = CLOCK_OFFSET_NS + time.monotonic_ns()
        world.tick(time_ns)
        commit = pb.Commit(time_ns=time_ns)
        if publisher.subscription.is_open:
            changes, world.news = world.news, pb.Changes()
            publisher.describe(world.things, world.read_epoch_clock(), changes)
            commit.changes.append(changes)
        link.send(commit=commit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AMBIT_AUTH_WORKER_SECRET holds the secret.")
    parser.add_argument("--gateway", metavar="HOST:PORT", default="127.0.0.1:7401", help="its worker port")
    host, _, port = parser.parse_args().gateway.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 65536):
        parser.error("--gateway takes HOST:PORT")
    secret = os.environ.get("AMBIT_AUTH_WORKER_SECRET", "").strip()
    if not re.fullmatch("[0-9a-fA-F]{64}", secret):
        sys.exit("AMBIT_AUTH_WORKER_SECRET must hold the gateway's worker secret, as 64 hex digits")
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: sys.exit(0))

    world = World()
    while True:
        try:
            with socket.create_connection((host.strip("[]"), int(port)), timeout=5) as connection:
                serve(Link(connection, "python", bytes.fromhex(secret)), world)
        except Refused as refusal:
            sys.exit(f"refused: {refusal}")
        except OSError as error:
            print(f"no link to {host}:{port}: {error}", file=sys.stderr)
            world.lost_at = {player: world.lost_at.get(player, time.monotonic()) for player in world.seats}
            time.sleep(1)


if __name__ == "__main__":
    main()
