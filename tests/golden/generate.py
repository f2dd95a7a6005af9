#!/usr/bin/env python3
"""Writes the golden files that the C and the TypeScript decoder must both pass. With --check it only compares
them, unless RECORD_GOLDEN is set. session.py describes session.txt; the rest of this is about the others.

The expected views are the source world's own numbers. A file is lines of words; numbers are decimal, bytes
are hex ("-" if none).

    tolerance POSITION ROTATION ABSOLUTE   per component; angles compare around the circle, and q equals -q
    payload HEX                            give it to the client
    heard enter ID                         the ENTER, LEAVE, EVENT and CONTROL events since the last view,
    heard leave ID CAUSE                   all of them and in order
    heard event ENTITY KIND TIME HEX
    heard control ENTITY INPUT TIME X Y Z  (exact)
    view COUNT COMPLETE                    the client now holds so many entities, which follow
    entity ID PARENT KIND FLAGS RESTING TIME FIELD_COUNT X Y Z R0 R1 R2 R3 ABSOLUTE_X ABSOLUTE_Y ABSOLUTE_Z
    field ID INDEX HEX
    changes OFFSET SIZE OLD_SIZE ...       those of the latest FIELD event
"""

import copy
import dataclasses
import os
import struct
import sys
from pathlib import Path

from encoder import PROFILES, ROTATION_BITS, ROTATIONS, SERIAL, VERTICAL_DROP, Bits, Codec, Entity, Gateway
from session import session_text
from wire import sized, typed, varint


def field_part(entity, index, start, end):
    value = entity.fields[index]
    return typed(5, varint(entity.handle) + bytes([index]) + varint(len(value) + 1) + varint(start) + value[start:end])


def join(gateway):
    codec = gateway.codec
    far = [-384_400_000.25, 6_371_000.5, 2_147_483.125] if codec.profile == "large" else [-812.25, 14.5, 130.125]
    add = gateway.add
    add(Entity(1, 0, [0.004, 0.0, -0.003], 5, fields={0: b"walker", 31: b""}))
    add(Entity(2**64 - 3, 1, far, 200_000, lag_ns=7_000_001, kind=65535, flags=129))
    ship = add(Entity(2**53 + 1, 3, [p + 40 for p in far], 20_000))
    rider = add(Entity(40, 300, [1.0, 0.5, -2.0], 40, parent=ship, lag_ns=7_000_001))
    add(Entity(41, 4, [0.0, 1.0, 0.25], 0, parent=rider, resting=True, fields={3: b"\0\xff"}))
    world = (bytes([SERIAL]) + sized(b"golden/1") + varint(2**62 + 7) + bytes([PROFILES[codec.profile]])
             + sized(codec.name.encode())
             + struct.pack("<d3B2d", codec.resolution, ROTATIONS[codec.rotation], ROTATION_BITS, VERTICAL_DROP, 20, 32)
             + b"\0")
    gateway.say("# The first view, in segments that arrive backwards, with an unknown message and a longer WORLD")
    seat = varint(1) + struct.pack("<dBI", 120, 0, 1)
    payloads = gateway.stream(typed(1, world + b"later"), typed(99, b"?"), typed(2, seat),
                              gateway.state(*gateway.entities), typed(7, b"\1\0"), segment_bytes=150)
    gateway.deliver(*reversed(payloads), payloads[1])
    for entity in gateway.entities:
        gateway.say("heard enter", entity.id)
    gateway.expect_view()


def reorder(gateway):
    gateway.say("# Three ticks across the wrap: one lost, two swapped. Then a payload of another world")
    _, second, third = (gateway.payload(typed(77, b"??"), gateway.poses(gateway.step()), b"\0\0") for _ in range(3))
    gateway.deliver(third, second)
    gateway.next_tick()
    stray = Entity(1, 0, [9.0, 9.0, 9.0], 0, anchor=[0, 0, 0])
    gateway.place(stray, stray.position)
    gateway.deliver(gateway.payload(gateway.poses([stray]), serial=SERIAL - 1))
    gateway.expect_view()


def restate(gateway):
    gateway.say("# A rider gets off and a mover teleports. A guarded record overtakes the news, and is ignored")
    _, flier, _, rider, _ = gateway.entities
    held = copy.deepcopy(gateway.entities)
    gateway.next_tick()
    off, rider.parent, rider.kind, rider.speed = gateway.absolute(rider), None, 600, 300
    gateway.place(rider, off)
    flier.teleports, flier.speed = 1, 2500
    gateway.place(flier, [-p for p in flier.position])
    news = gateway.stream(gateway.state(rider, flier))
    before = [(e, e.position, e.rotation, e.time) for e in gateway.entities]
    gateway.step()
    gateway.deliver(gateway.payload(gateway.poses([rider, flier], guarded=True)))
    gateway.expect_view(held)
    gateway.deliver(*news)
    for entity, *state in before:
        entity.position, entity.rotation, entity.time = state
    gateway.expect_view()


def fields_and_events(gateway):
    gateway.say("# A field in parts, others changed between them, events, control, and a walker that stops")
    walker, flier, ship, _, turret = gateway.entities
    movers = gateway.step()
    walker.resting = True
    ship.fields[7], walker.fields[0] = gateway.random.randbytes(90), b"runner"
    del turret.fields[3]
    stamp = struct.pack("<q", gateway.time) + varint(0)  # the time, and no number
    gateway.deliver(*gateway.stream(field_part(ship, 7, 0, 40), field_part(walker, 0, 0, 6),
                                    typed(5, varint(turret.handle) + b"\3\0\0"), field_part(ship, 7, 40, 90),
                                    typed(6, varint(flier.id) + varint(70_000) + stamp + b"bang")))
    gateway.deliver(gateway.payload(
        typed(6, varint(999) + varint(1) + stamp + b"not in view"), typed(6, varint(0) + varint(2) + stamp),
        typed(7, varint(walker.id) + struct.pack("<Iq", 2**32 - 1, gateway.time) + gateway.codec.exact(walker)),
        gateway.poses(movers, guarded=True)))
    gateway.say("heard event", flier.id, 70_000, gateway.time, b"bang")
    gateway.say("heard event", 0, 2, gateway.time, b"")
    gateway.say("heard control", walker.id, 2**32 - 1, gateway.time, *walker.position)
    gateway.expect_view()


def patches(gateway):
    gateway.say("# A patch; one in parts that inserts, removes and appends; one that changes nothing; a whole value")
    ship = gateway.entities[2]

    def send(*changes, parts=1):
        """Each change is the count of bytes to keep, the count to replace, and the new bytes."""
        patch, value, old = b"", b"", ship.fields[7]
        for kept, replaced, new in changes:
            resizes = replaced != len(new)
            patch += varint(kept) + varint(2 * len(new) + resizes) + (varint(replaced) if resizes else b"") + new
            value, old = value + old[:kept] + new, old[kept + replaced:]
        ship.fields[7] = value + old
        head, step = varint(ship.handle) + bytes([128 + 7]) + varint(len(patch) + 1), -(-len(patch) // parts)
        gateway.deliver(*gateway.stream(*(typed(5, head + varint(at) + patch[at:at + step])
                                          for at in range(0, len(patch), step))))

    send((80, 8, b"8 bytes!"))
    gateway.expect_view()
    gateway.say("changes 80 8 8")
    send((0, 0, b"front"), (10, 20, b""), (30, 2, b"longer"), (28, 0, b"end"), parts=2)
    send((0, 5, b"front"))
    gateway.expect_view()
    gateway.say("changes 0 5 0 15 0 20 45 6 2 79 3 0")
    ship.fields[7] = b"fr" + ship.fields[7][5:]
    gateway.deliver(*gateway.stream(field_part(ship, 7, 0, 79)))
    gateway.expect_view()
    gateway.say("changes 2 0 3")


def leave(gateway):
    gateway.say("# Leaves, and a handle used again. A payload from before them comes last")
    walker, flier, ship, rider, turret = gateway.entities
    late = gateway.payload(gateway.poses(gateway.step()))
    gateway.next_tick()
    gone = [(turret, 3), (rider, 2), (flier, 1), (ship, 2)]
    gateway.entities = [walker]
    heir = gateway.add(Entity(2**32, flier.handle, [5.0, 6.0, 7.0], 0, resting=True))
    leaves = struct.pack("<q", gateway.time) + b"".join(varint(e.handle) + bytes([cause]) for e, cause in gone)
    gateway.deliver(*gateway.stream(typed(4, leaves), gateway.state(heir)), late)
    for entity, cause in gone:
        gateway.say("heard leave", entity.id, cause)
    gateway.say("heard enter", heir.id)
    gateway.expect_view()


def herd(gateway):
    gateway.say("# Runs of records without tags. The first time, the client lacks one entity in the middle")
    herd = [gateway.add(Entity(100 + i, 8 + i, [i, 0.5, -i], 30 if i < 5 else 3)) for i in range(7)]
    late = herd[2]
    for newcomers in [e for e in herd if e is not late], [late]:
        gateway.next_tick()
        gateway.entities = [e for e in gateway.entities if e not in newcomers] + newcomers
        late.sent_steps, late.anchor = [gateway.codec.steps(late)], [0, 0, 0]
        gateway.deliver(*gateway.stream(gateway.state(*newcomers)))
        for entity in newcomers:
            gateway.say("heard enter", entity.id)
        gateway.step()
        gateway.deliver(gateway.payload(gateway.runs(herd[:1], herd[1:5], herd[5:])))
    gateway.expect_view()

    gateway.say("# A guard and a rest hold for the first of a run alone. This payload's acknowledgement may wait")
    held = copy.copy(herd[0])
    gateway.step()
    herd[0].stated_tick += 1
    herd[5].resting = True
    gateway.deliver(gateway.payload(gateway.runs(herd[:5], herd[5:], guarded=herd[:1]), flags=3))
    vars(herd[0]).update(vars(held))
    gateway.expect_view()

    gateway.say("# A run with a map of the handles that it has records for, and then one without")
    gateway.entities, others = [herd[0], herd[3], herd[4], herd[6]], [e for e in gateway.entities if e not in herd]
    gateway.step()
    gateway.deliver(gateway.payload(gateway.runs(gateway.entities[:3], gateway.entities[3:])))
    gateway.entities = others + herd
    gateway.expect_view()


def long_run(gateway):
    gateway.say("# A run that fills a payload, of which the client holds only the last")
    gateway.next_tick()
    last = gateway.add(Entity(200, 1000, [1.0, 2.0, 3.0], 3))
    gateway.deliver(*gateway.stream(gateway.state(last)))
    gateway.say("heard enter", last.id)
    gateway.entities, others = [last], gateway.entities[:-1]
    gateway.step()
    gateway.entities += others
    record = Bits()
    gateway.codec.put_record(record, copy.deepcopy(last), gateway.codec.tag_for(last))
    unheld = [dataclasses.replace(copy.deepcopy(last), handle=last.handle - n)
              for n in range(1100 * 8 // record.count, 0, -1)]
    gateway.deliver(gateway.payload(gateway.runs([*unheld, last])))
    gateway.expect_view()


def say_tolerance(gateway, absolute=1e-5):
    codec = gateway.codec
    # Half a step, and the rounding of a double at the Moon or of a float within a kilometre.
    position = 0 if codec.name == "exact" else codec.resolution / 2 + (1e-7 if codec.profile == "large" else 1e-4)
    rotation = 0 if codec.name == "exact" else 0.0008
    gateway.say("tolerance", position, rotation, round(5 * position + 20 * rotation + absolute, 6))


def leave_all(gateway):
    gateway.next_tick()
    leaves = struct.pack("<q", gateway.time) + b"".join(varint(e.handle) + b"\2" for e in gateway.entities)
    gateway.deliver(*gateway.stream(typed(4, leaves)))
    for entity in gateway.entities:
        gateway.say("heard leave", entity.id, 2)
    gateway.entities = []


def sampled(gateway):
    gateway.say("# Sampled fields: some bytes change, in a payload that overtakes the one before. Then other fields")
    leave_all(gateway)
    flock = [gateway.add(Entity(300 + i, i, [i, 1.5, i], 20, sampled={2: bytes(3), 30: bytes(61 - i)}))
             for i in range(3)]
    flock[0].fields[3], flock[1].interval_us = b"reliable", 200_000
    gateway.deliver(*gateway.stream(gateway.state(*flock)))
    for entity in flock:
        gateway.say("heard enter", entity.id)
    payloads = []
    for places in [1], [1, 3, 63]:
        gateway.step()
        for entity in flock:
            block = bytearray(entity.sampled[2] + entity.sampled[30]).ljust(64)
            for place in places:
                block[place] = gateway.random.randrange(256)
            entity.sampled = {2: bytes(block[:3]), 30: bytes(block[3:3 + len(entity.sampled[30])])}
        payloads.append(gateway.payload(gateway.runs(flock, places=places)))
    gateway.deliver(*reversed(payloads))
    gateway.expect_view()
    gateway.step()
    flock[1].sampled, flock[2].sampled = {}, {0: b"new"}
    gateway.deliver(*gateway.stream(gateway.state(*flock)))
    gateway.expect_view()


def refined(gateway):
    gateway.say("# A refined rotation, which holds a child at 300 m, in an entity record and in a pose with a lead")
    leave_all(gateway)
    say_tolerance(gateway, absolute=1e-4)  # the rounding of a float rotation, at that distance
    ship = gateway.add(Entity(400, 0, [1.0, 2.0, 3.0], 20, is_refined=True))
    sailor = gateway.add(Entity(401, 1, [300.0, 0.0, 0.0], 0, parent=ship, resting=True))
    gateway.deliver(*gateway.stream(gateway.state(ship, sailor)))
    gateway.say("heard enter", ship.id)
    gateway.say("heard enter", sailor.id)
    gateway.expect_view()
    ship.lead_us = 16_667
    gateway.deliver(gateway.payload(gateway.poses(gateway.step())))
    gateway.expect_view()


def golden_text(codec):
    gateway = Gateway(codec)
    gateway.say("# Made by generate.py, which describes the format")
    say_tolerance(gateway)
    for scene in join, reorder, restate, fields_and_events, patches, leave, herd, long_run, sampled, refined:
        scene(gateway)
    return "\n".join(gateway.lines) + "\n"


def main():
    texts = {f"{name}-{rotation}-{profile}.txt": golden_text(Codec(name, rotation, profile))
             for name in ("cell", "exact", "source") for rotation in ROTATIONS for profile in PROFILES}
    texts["session.txt"] = session_text()
    for name, text in texts.items():
        path = Path(__file__).parent / name
        if "--check" not in sys.argv or "RECORD_GOLDEN" in os.environ:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is not what {sys.argv[0]} writes; if old peers will not mind, run that")


if __name__ == "__main__":
    main()
