"""A gateway's side of the snapshots. It follows docs/client-protocol.md and shares no code with the product."""

import math
import random
import struct
from dataclasses import dataclass, field

from wire import sized, svarint, typed, varint

PROFILES = {"large": 1, "compact": 2}
ROTATIONS = {"none": 1, "yaw": 2, "look": 3, "quaternion": 4}
ROTATION_BITS, VERTICAL_DROP, SERIAL, TICK_NS = 12, 2, 5, 50_000_000


class Bits:
    def __init__(self):
        self.value = self.count = 0

    def put(self, value, width):
        self.value |= (value & (1 << width) - 1) << self.count
        self.count += width
        return self

    def raw(self, data):
        return self.put(int.from_bytes(data, "little"), 8 * len(data))

    def bytes(self):
        return self.value.to_bytes((self.count + 7) // 8, "little")


def f32(value):
    return struct.unpack("<f", struct.pack("<f", value))[0]


def cross(a, b):
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


@dataclass
class Entity:
    id: int
    handle: int
    position: list
    speed: float  # steps a tick
    parent: "Entity | None" = None
    resting: bool = False
    lag_ns: int = 0  # its worker commits this much earlier
    kind: int = 1
    flags: int = 0
    teleports: int = 0
    time: int = 0
    stated_tick: int = 0
    rotation: list = field(default_factory=list)
    anchor: list = field(default_factory=list)
    fields: dict = field(default_factory=dict)
    sent_steps: list = field(default_factory=list)
    sampled: dict = field(default_factory=dict)
    is_refined: bool = False
    interval_us: int = 0
    lead_us: int = 0


class Codec:
    def __init__(self, name, rotation, profile):
        self.name, self.rotation, self.profile = name, rotation, profile
        self.resolution = 1 / 32 if name == "source" else 0.001

    def steps(self, entity):
        return [round(p / self.resolution) for p in entity.position]

    def put_rotation(self, bits, rotation):
        if self.rotation == "quaternion":
            largest = max(range(4), key=lambda i: abs(rotation[i]))
            step = math.copysign(math.sqrt(0.5) / (2 ** (ROTATION_BITS - 1) - 1), rotation[largest])
            bits.put(largest, 2)
            for component in rotation[:largest] + rotation[largest + 1:]:
                bits.put(round(component / step), ROTATION_BITS)
            return
        for angle in rotation[:2]:
            bits.put(round(angle / math.tau * 2**ROTATION_BITS), ROTATION_BITS)
        if self.rotation == "look":
            bits.put(round(rotation[2] * 1000), 16)

    def put_refinement(self, bits, rotation):
        if self.rotation == "quaternion":
            largest = max(range(4), key=lambda i: abs(rotation[i]))
            step = math.copysign(math.sqrt(0.5) / (2 ** (ROTATION_BITS - 1) - 1), rotation[largest])
            numbers = [component / step for component in rotation[:largest] + rotation[largest + 1:]]
        else:
            numbers = [angle / math.tau * 2**ROTATION_BITS for angle in rotation[:1]]
        for steps in [] if self.name == "exact" else numbers:
            bits.put(min(round((steps - round(steps)) * 2**16), 2**15 - 1), 16)
        return bits

    def exact(self, entity):
        position = struct.pack("<3d" if self.profile == "large" else "<3f", *entity.position)
        return position + struct.pack(f"<{len(entity.rotation)}f", *entity.rotation)

    def put_whole(self, bits, entity):
        if self.name == "exact":
            return bits.raw(self.exact(entity))
        self.put_rotation(bits.raw(b"".join(map(svarint, self.steps(entity)))), entity.rotation)
        return bits

    def put_source(self, bits, entity):
        local = [steps - anchor for steps, anchor in zip(self.steps(entity), entity.anchor)]
        for steps in local:
            bits.put(steps != 0, 1)
        for steps in filter(None, local):
            whole, fraction = divmod(abs(steps), 32)
            bits.put(whole != 0, 1).put(fraction != 0, 1).put(steps < 0, 1)
            bits.put(whole - 1, 14 if whole else 0).put(fraction, 5 if fraction else 0)
        self.put_rotation(bits, entity.rotation)

    def layers_for(self, entity):
        """Enough for any of the last values that were sent, or 0 for the whole form."""
        steps = self.steps(entity)
        for layers in range(1, 6):
            widths = [2 + 3 * layers, 2 + 3 * layers - VERTICAL_DROP, 2 + 3 * layers]
            if all(abs(a - b) < 2 ** (w - 1) for old in entity.sent_steps[-3:] for a, b, w in zip(steps, old, widths)):
                return layers
        return 0

    def tag_for(self, entity):
        layers = self.layers_for(entity) if self.name == "cell" else 0
        return 1 + layers if layers else 7

    def put_record(self, bits, entity, tag):
        layers = 0 if tag == 7 else tag - 1
        entity.sent_steps.append(self.steps(entity))
        if layers:
            self.put_rotation(bits, entity.rotation)
            rest = self.steps(entity)
            for widths in [(5, 5 - VERTICAL_DROP, 5)] + [(3, 3, 3)] * (layers - 1):
                for axis, width in enumerate(widths):
                    bits.put(rest[axis], width)
                    rest[axis] >>= width
        elif self.name == "source":
            self.put_source(bits, entity)
        elif self.name == "exact":
            self.put_whole(bits.put(entity.handle, 32).put(min(entity.kind, 255), 8), entity).put(entity.flags, 8)
        else:
            self.put_whole(bits, entity)


class Gateway:
    """Holds the source world, makes payloads, and writes down what a client must then hold."""

    def __init__(self, codec):
        self.codec = codec
        self.random = random.Random(f"{codec.name} {codec.rotation} {codec.profile}")
        self.tick, self.sequence, self.segment = 2**32 - 3, 2**16 - 4, 0  # both wrap
        self.time = 1_800_000_000_123_456_789
        self.entities, self.lines = [], []

    def place(self, entity, position):
        entity.position = [f32(p) for p in position] if self.codec.profile == "compact" else position
        entity.time = self.time - entity.lag_ns
        uniform = self.random.uniform
        rotation = {"none": [], "yaw": [uniform(-3.1, 3.1)], "quaternion": [uniform(-1, 1) for _ in range(4)],
                    "look": [uniform(-3.1, 3.1), uniform(-1.5, 1.5), uniform(-2, 2)]}[self.codec.rotation]
        length = math.hypot(*rotation) if len(rotation) == 4 else 1
        entity.rotation = [f32(r / length) for r in rotation]

    def add(self, entity):
        self.place(entity, entity.position)
        self.entities.append(entity)
        return entity

    def next_tick(self):
        self.tick, self.time = (self.tick + 1) % 2**32, self.time + TICK_NS

    def step(self):
        self.next_tick()
        movers = [entity for entity in self.entities if not entity.resting]
        for entity in movers:
            reach = entity.speed * self.codec.resolution
            moves = [self.random.uniform(-r, r) for r in (reach, reach / 5, reach)]
            self.place(entity, [p + move for p, move in zip(entity.position, moves)])
        return movers

    def state(self, *entities):
        body, time = struct.pack("<I", self.tick), 0
        for e in entities:
            e.stated_tick, e.sent_steps = self.tick, [self.codec.steps(e)]
            e.anchor = [steps // 1024 * 1024 for steps in self.codec.steps(e)]
            body += varint(e.handle) + varint(e.id)
            body += struct.pack("<H", e.id % 65521) + varint(e.kind)
            traits = [e.resting, False, e.parent, e.sampled, e.is_refined, e.interval_us]
            body += struct.pack("<3B", e.flags, e.teleports, sum(bool(trait) << n for n, trait in enumerate(traits)))
            body += (varint(e.parent.handle) if e.parent else b"") + svarint(e.time - time)
            body += self.codec.put_refinement(Bits(), e.rotation).bytes() if e.is_refined else b""
            body += self.codec.put_whole(Bits(), e).bytes()
            body += b"".join(map(svarint, e.anchor)) if self.codec.name == "source" else b""
            body += varint(e.interval_us) if e.interval_us else b""
            if e.sampled:
                body += bytes([len(e.sampled)]) + b"".join(bytes([i, len(v)]) + v for i, v in sorted(e.sampled.items()))
            body += bytes([len(e.fields)]) + b"".join(bytes([i]) + sized(value) for i, value in e.fields.items())
            time = e.time
        return typed(3, body)

    def put_marks(self, bits, entity, guarded):
        if entity.lead_us:
            bits.put(7 << 3, 6).put(1, 2).raw(varint(entity.lead_us))
        if entity.is_refined:
            self.codec.put_refinement(bits.put(7 << 3, 6).put(2, 2), entity.rotation)
        if entity.resting:
            bits.put(4 << 3, 6)
        if guarded:
            bits.put(5 << 3, 6).put(entity.stated_tick, 16)

    def poses(self, entities, guarded=False):
        bits, cursor, times, time = Bits(), 0, [self.time], self.time
        for entity in sorted(entities, key=lambda e: e.handle):
            if entity.handle == cursor + 1:
                bits.put(1, 3)
            elif entity.handle > cursor:
                bits.put(1 << 3, 6).raw(varint(entity.handle - cursor))
            if entity.time not in times:
                bits.put(2 << 3, 6).raw(svarint(entity.time - time))
                times.append(entity.time)
            elif entity.time != time:
                bits.put(3 << 3, 6).put(times.index(entity.time), 3)
            self.put_marks(bits, entity, guarded)
            tag = self.codec.tag_for(entity)
            self.codec.put_record(bits.put(tag, 3), entity, tag)
            cursor, time = entity.handle + 1, entity.time
        return b"\x09" + bits.put(0, 6).bytes()

    def runs(self, *runs, guarded=(), places=()):
        """Each is a list of entities, by rising handle. All have the payload's time, and these sampled bytes."""
        bits, cursor = Bits(), 0
        if places:
            bits.put(7 << 3, 6).put(0, 2).raw(varint(sum(1 << place for place in places)))
        for run in runs:
            if self.codec.name != "exact":  # whose records name their handles
                bits.put(1 << 3, 6).raw(varint(run[0].handle - cursor))
            self.put_marks(bits, run[0], run[0] in guarded)
            tag, span = max(map(self.codec.tag_for, run)), run[-1].handle + 1 - run[0].handle
            bits.put(6 << 3, 6).put(tag, 3).put(span - 1, 10).put(span > len(run), 1)
            if span > len(run):
                bits.put(sum(1 << entity.handle - run[0].handle for entity in run), span)
            for entity in run:
                self.codec.put_record(bits, entity, tag)
                block = b"".join(value for _, value in sorted(entity.sampled.items())).ljust(64, b"?")
                bits.raw(bytes(block[place] for place in places))
            cursor = run[-1].handle + 1
        return b"\x09" + bits.put(0, 6).bytes()

    def payload(self, *sections, serial=SERIAL, flags=1):
        self.sequence = (self.sequence + 1) % 2**16
        return struct.pack("<BHIBq", flags, self.sequence, self.tick, serial, self.time) + b"".join(sections)

    def stream(self, *messages, segment_bytes=1100):
        data, payloads = b"".join(messages), []
        for offset in range(0, len(data), segment_bytes):
            segment = struct.pack("<H", self.segment) + data[offset:offset + segment_bytes]
            payloads.append(self.payload(typed(3, segment)))
            self.segment += 1
        return payloads

    def say(self, *words):
        self.lines.append(" ".join((w.hex() or "-") if isinstance(w, bytes) else str(w) for w in words))

    def deliver(self, *payloads):
        for payload in payloads:
            self.say("payload", payload)

    def absolute(self, entity):
        position = entity.position
        while entity := entity.parent:
            turn = entity.rotation
            if len(turn) != 4:
                turn = [0, math.sin(turn[0] / 2), 0, math.cos(turn[0] / 2)] if turn else [0, 0, 0, 1]
            twice = [2 * c for c in cross(turn, position)]
            terms = zip(entity.position, position, twice, cross(turn, twice))
            position = [o + p + turn[3] * t + c for o, p, t, c in terms]
        return position

    def expect_view(self, entities=None):
        entities = entities or self.entities
        self.say("view", len(entities), 1)
        for e in entities:
            self.say("entity", e.id, e.parent.id if e.parent else 0, e.kind, e.flags, int(e.resting), e.time,
                     len(e.fields | e.sampled), *e.position, *(e.rotation + [0] * 4)[:4],
                     *(round(p, 6) for p in self.absolute(e)))
            for index, value in (e.fields | e.sampled).items():
                self.say("field", e.id, index, value)
