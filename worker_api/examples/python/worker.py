"""A worker without the C library: a field of crates, a vehicle on patrol, and a fighter for each player.

It packs the values of the arena's schema as docs/schema-format.md says, so ambit-arena can walk about in it,
and it prints the players' messages. docs/examples.md says how to run it.
"""

import argparse
import contextlib
import json
import math
import os
import queue
import re
import signal
import socket
import struct
import sys
import threading
import time
from dataclasses import dataclass, field

import worker_link_pb2 as pb
from link import Gateway, Link, Refused, Subscription
from players import Seats, Stream, Watermarks, entity_tag

WORLD = "default"
TICK_S = 0.05
SWEEP_S = 10
MAX_WAITING_FRAMES = 4096
CLOCK_OFFSET_NS = time.time_ns() - time.monotonic_ns()  # Unix time that is never stepped
FIGHTER, VEHICLE, CRATE = 1, 2, 3
STEP_INPUT, SHOT_EVENT = 1, 1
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
    applied: int = 0  # the number of its owner's latest input


def pack_miss(*coordinates: float) -> bytes:
    """The arena's event `shot`: two points, with 14 bits for the centimetres of each axis, and a victim of 0."""
    codes = (round(100 * metres) % 16001 for metres in coordinates)
    return sum(code << 14 * place for place, code in enumerate(codes)).to_bytes(8, "little")


def make_fighter(player: int, claims: pb.Claims) -> Thing:
    name = claims.data[:15].partition(b"\0")[0].decode(errors="ignore").encode()
    badge = pb.Field(index=0, audience=pb.AUDIENCE_EVERYONE, value=bytes([1, len(name)]) + name)
    inventory = pb.Field(index=2, audience=pb.AUDIENCE_OWNER, value=bytes([20, 0]))
    return Thing(FIGHTER, claims.start.x, claims.start.z, owner=player, fields=[badge, inventory])


class World:
    def __init__(self) -> None:
        crates = [Thing(CRATE, x, z) for x in range(-990, 1000, 100) for z in range(-990, 1000, 100)]
        self.things = dict(enumerate([Thing(VEHICLE, 0, 0), *crates], PATROL))
        self.seats = Seats()
        self.watermarks = Watermarks()
        self.events: list[pb.Event] = []  # of this tick
        self.swept_at = time.monotonic()
        self.epoch_lead = CLOCK_OFFSET_NS  # the epoch clock minus the monotonic one

    def read_epoch_clock(self) -> int:
        return self.epoch_lead + time.monotonic_ns()

    def hear_epoch_clock(self, epoch: int) -> None:
        self.epoch_lead += max(epoch - self.read_epoch_clock(), 0)

    def join(self, gateway: Gateway, join: pb.Join) -> None:
        if not self.seats.join(gateway, join, self.read_epoch_clock()):
            return
        self.things.setdefault(join.player, make_fighter(join.player, join.claims)).applied = 0
        if join.last_message:
            self.watermarks.set(join.player, Stream(join.sender, 0), join.last_message)

    def receive(self, item: pb.Input | pb.Message) -> int:
        """Returns the outcome for its receipt."""
        order, player = item.order, item.player
        stream = Stream(order.sender, item.entity, isinstance(item, pb.Input))
        thing, seat = self.things.get(item.entity), self.seats.by_player.get(player)
        tag = entity_tag(thing.epoch) if thing else seat.tag if seat and not item.entity else None
        is_replaced = seat is not None and seat.join.sender != order.sender
        if self.watermarks.covers(player, stream, order.number):
            return int(pb.OUTCOME_TAKEN)
        if order.probe or tag is None:
            return int(pb.OUTCOME_ABSENT)
        if order.previous and not self.watermarks.covers(player, stream, order.previous):
            return int(pb.OUTCOME_LATER)
        is_barred = stream.of_inputs and (not seat or is_replaced or thing.owner != player) if thing else is_replaced
        is_for_predecessor = order.repeat and order.tag not in (0, tag)
        if is_barred or is_for_predecessor or not self.watermarks.set(player, stream, order.number):
            return int(pb.OUTCOME_LOST)
        if not stream.of_inputs:
            print(json.dumps({"player": player, "entity": item.entity, "data": item.data.hex()}), flush=True)
        elif thing and len(item.data) == 5 and item.data[0] == STEP_INPUT:
            self.play(thing, item)
        return int(pb.OUTCOME_TAKEN)

    def play(self, fighter: Thing, step: pb.Input) -> None:
        x, z = (code - 255 if code > 127 else code for code in step.data[1:3])
        buttons, aim = divmod(int.from_bytes(step.data[3:], "little"), 1 << 14)
        scale = 6 * TICK_S / max(127, math.hypot(x, z))
        fighter.x = max(-48, min(48, fighter.x + x * scale))
        fighter.z = max(-20, min(20, fighter.z + z * scale))
        fighter.yaw = math.remainder(aim * math.tau / (1 << 14), math.tau)
        fighter.applied = step.order.number
        if buttons & 1:
            end = fighter.x - 30 * math.sin(fighter.yaw), fighter.z - 30 * math.cos(fighter.yaw)
            self.events.append(pb.Event(target=pb.TARGET_VIEWERS, id=step.entity, reliable=True, kind=SHOT_EVENT,
                                        data=pack_miss(fighter.x, fighter.z, *end)))

    def tick(self, time_ns: int) -> None:
        patrol = self.things[PATROL]
        patrol.x, patrol.z = 15 * math.cos(time_ns / 2e9), 15 * math.sin(time_ns / 2e9)
        self.seats.expire()
        self.things = {entity: thing for entity, thing in self.things.items()
                       if not thing.owner or thing.owner in self.seats.by_player}
        if time.monotonic() - self.swept_at > SWEEP_S:
            self.swept_at = time.monotonic()
            self.watermarks.expire(self.seats)


class Publisher:
    """Remembers what one gateway holds, and sends only what differs from that."""

    def __init__(self, subscription: Subscription) -> None:
        self.subscription = subscription
        self.held: dict[int, tuple[int, tuple[float, ...]]] = {}  # by id: the epoch, and the pose with its input

    def describe(self, things: dict[int, Thing], new_epoch: int, changes: pb.Changes) -> None:
        held, self.held = self.held, {}
        changes.world, changes.answers = WORLD, self.subscription.number
        is_compact = self.subscription.terms.profile == pb.PROFILE_COMPACT
        for entity, thing in things.items():
            position: tuple[float, ...] = (thing.x, 0, thing.z)
            if is_compact:  # the gateway finds the region from the floats that it is sent
                position = struct.unpack("3f", struct.pack("3f", *position))
            if not self.subscription.wants(entity, thing.kind, thing.owner, position):
                continue
            thing.epoch = thing.epoch or new_epoch
            self.held[entity] = thing.epoch, (thing.x, thing.z, thing.yaw, thing.applied)
            before = held.pop(entity, None)
            if thing.applied and before != self.held[entity]:
                changes.applied.add(id=entity, input=thing.applied)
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


def handle(frame: pb.ToWorker, gateway: Gateway, world: World, publisher: Publisher) -> None:
    match frame.WhichOneof("body"):
        case "subscribe":
            if frame.subscribe.closed:
                publisher.held.clear()
            if not publisher.subscription.apply(frame.subscribe):
                print("the subscription does not add up; asking for all of it", file=sys.stderr)
                gateway.send(resync=pb.Resync(world=WORLD))
        case "join":
            world.join(gateway, frame.join)
        case "leave":
            world.seats.leave(frame.leave)
        case "login":
            world.seats.hear_login(frame.login)
        case "input" | "message" as name:
            item = getattr(frame, name)
            gateway.send(receipt=pb.Receipt(connection=item.order.connection, entity=item.entity, input=name == "input",
                                            number=item.order.number, outcome=world.receive(item)))
        case "resend":
            for entity in set(publisher.held).intersection(publisher.held if frame.resend.all else frame.resend.ids):
                publisher.held[entity] = 0, publisher.held[entity][1]
        case "ping":
            world.hear_epoch_clock(frame.ping.epoch)
        case "rejection":
            print(f"entity {frame.rejection.id} was rejected: {frame.rejection.text}", file=sys.stderr)


# What a gateway's thread tells the game's: a frame, or None when the link is lost; or a refusal that lasts.
Arrival = tuple[Gateway, pb.ToWorker | None] | Refused


def listen(address: tuple[str, int], secret: bytes, inbox: queue.Queue[Arrival]) -> None:
    """Each gateway has a thread, so that dialling one does not hold up the others."""
    while True:
        gateway = None
        try:
            with socket.create_connection(address, timeout=5) as connection:
                gateway = Gateway(Link(connection, "python", secret))
                for frame in gateway.link.receive():
                    inbox.put((gateway, frame))
        except Refused as refusal:
            inbox.put(refusal)
            return
        except OSError as error:
            print(f"no link to {address[0]}:{address[1]}: {error}", file=sys.stderr)
        if gateway:
            inbox.put((gateway, None))
        time.sleep(1)


def take(arrival: Arrival, world: World, publishers: dict[Gateway, Publisher]) -> None:
    if isinstance(arrival, Refused):
        sys.exit(f"refused: {arrival}")
    gateway, frame = arrival
    if frame is None:
        publishers.pop(gateway, None)
        world.seats.lose_gateway(gateway)
    elif frame.HasField("welcome"):
        publishers[gateway] = Publisher(gateway.subscription)
        gateway.send(ping=pb.Ping(epoch=world.read_epoch_clock()))  # the answer comes before any subscription
        gateway.send(declare=pb.Declare(worlds=[pb.Declaration(world=WORLD, rotation=pb.ROTATION_YAW)]))
    else:
        handle(frame, gateway, world, publishers[gateway])


def commit(world: World, publishers: dict[Gateway, Publisher]) -> None:
    time_ns = CLOCK_OFFSET_NS + time.monotonic_ns()
    world.tick(time_ns)
    for gateway, publisher in publishers.items():
        changes, gateway.news = gateway.news, pb.Changes()
        if gateway.subscription.is_open:
            publisher.describe(world.things, world.read_epoch_clock(), changes)
            changes.events.extend(world.events)
        gateway.send(commit=pb.Commit(time_ns=time_ns, changes=[changes] if gateway.subscription.is_open else []))
    world.events.clear()


def serve(inbox: queue.Queue[Arrival]) -> None:
    world = World()
    publishers: dict[Gateway, Publisher] = {}
    while True:
        tick_at = time.monotonic() + TICK_S - time.monotonic() % TICK_S
        with contextlib.suppress(queue.Empty):
            while (left_s := tick_at - time.monotonic()) > 0:
                take(inbox.get(timeout=left_s), world, publishers)
        commit(world, publishers)


def parse_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 65536):
        raise argparse.ArgumentTypeError(f"it takes HOST:PORT, not {text!r}")
    return host.strip("[]"), int(port)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="AMBIT_AUTH_WORKER_SECRET holds the secret.")
    parser.add_argument("--gateway", metavar="HOST:PORT", type=parse_address, action="append",
                        help="its worker port; repeat for each gateway (127.0.0.1:7401)")
    addresses = set(parser.parse_args().gateway or [("127.0.0.1", 7401)])
    secret = os.environ.get("AMBIT_AUTH_WORKER_SECRET", "").strip()
    if not re.fullmatch("[0-9a-fA-F]{64}", secret):
        sys.exit("AMBIT_AUTH_WORKER_SECRET must hold the gateway's worker secret, as 64 hex digits")
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: sys.exit(0))

    inbox: queue.Queue[Arrival] = queue.Queue(MAX_WAITING_FRAMES)
    for address in addresses:
        threading.Thread(target=listen, args=(address, bytes.fromhex(secret), inbox), daemon=True).start()
    serve(inbox)


if __name__ == "__main__":
    main()
