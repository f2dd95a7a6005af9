"""Writes vectors.json, which the tests of each language read. With --check it fails if the file is out of date.

Values are JSON as `ambit watch` prints them. Mixes and conflicts are worked out by hand.
"""

import json
import math
import random
import sys
from pathlib import Path

import yaml
from encoder import AXES, Schema, default_of

HERE = Path(__file__).parent
SAMPLE, NEWER = (Schema(yaml.safe_load((HERE / name).read_text())) for name in ("sample.yaml", "newer.yaml"))
chance = random.Random(1)


def pick(*choices):
    return choices[int(chance.random() * len(choices))]


def number_within(spec, is_whole):
    low, high = spec["min"], spec["max"]
    inside = low + chance.random() * (high - low)
    beyond = (low - 7, high + 7) if spec.get("clamp") else ()
    return pick(low, high, *[int(inside) if is_whole else inside] * 3, *beyond)


def value_of(spec):
    form = spec["type"]
    if form in ("int", "float"):
        return number_within(spec, form == "int")
    if form in AXES:
        return {axis: number_within(spec, False) for axis in AXES[form]}
    if form == "struct":
        return {name: value_of(member) for name, member in spec["members"].items()}
    if "of" in spec:
        elements = [value_of(spec["of"]) for _ in range(spec.get("length") or min(pick(0, 1, 2, 4), spec["max"]))]
        return list({entry["key"]: entry for entry in elements}.values()) if form == "map" else elements
    if form == "string":
        texts = ("", "a", '"\\\n', "Жx", "\ufeff", "🙂", "twelve bytes")
        return pick(*(text for text in texts if len(text.encode()) <= spec["max"]))
    return pick(*{"bool": (False, True), "enum": spec.get("values", ()),
                  "angle": (0, math.pi, -1e-9, chance.random() * 40 - 20),
                  "quaternion": [{axis: chance.random() * 4 - 2 for axis in "xyzw"}] * 4 + [dict.fromkeys("xyzw", 0)],
                  "entity": ("0", "7", "300", str(2**64 - 1)), "bytes": ("", "00", "ff00807f01")}[form])


def values():
    for (section, name), item in SAMPLE.items.items():
        for _ in range({"all": 8, "dump": 8, "inventory": 1, "reload": 1, "siren": 1}.get(name, 3)):
            given = value_of(item["type"])
            data, decoded = SAMPLE.encode(section, name, given)
            yield {"section": section, "name": name, "given": given, "hex": data.hex(), "value": decoded}


def readings():
    """Bytes of another version, or of nobody: sample.yaml reads them as `value`, or refuses them with `error`."""
    def of_newer(section, name, value):
        return NEWER.encode(section, name, value)[0].hex()

    move = {"stick": {"x": 0.5, "y": -1}, "yaw": 0, "jump": True, "weapon": "rifle"}
    nothing = SAMPLE.encode("message", "dump", default_of(SAMPLE.items["message", "dump"]["type"]))[1]
    rows = [("input", "move", of_newer("input", "move", {**move, "lean": -1, "speed": 9}), move),
            ("message", "chat", "01026869", {"text": "hi", "volume": 1}),
            ("message", "dump", "ff", nothing),
            ("event", "hit", "0705", {"victim": "7", "damage": 5, "with": "pistol"}),
            ("input", "move", of_newer("input", "move", {**move, "weapon": "laser", "lean": 0, "speed": 2}),
             "the input move.weapon is"),
            ("input", "move", "011100", "the input move.stick is"),
            ("input", "move", "0101", "the input move.stick is cut short"),
            ("input", "move", "02", "the input move does not start with its id"),
            ("message", "chat", "01c9" + "61" * 201, "the message chat.text has"),
            ("message", "chat", "010568", "the message chat.text is cut short"),
            ("message", "chat", "010003", "the message chat.volume is"),
            *(("message", "chat", f"01{len(text) // 2:02x}{text}", "the message chat.text")
              for text in ("00", "80", "c0af", "e080af", "eda080", "f4908080", "d0", "d041", "f888808080")),
            ("field", "health", "65", "the field health is"),
            ("field", "health", "", "the field health is cut short"),
            ("field", "health", "0100", "the field health is too long"),
            ("field", "is_open", "02", "the field is_open is out of its range"),
            ("field", "inventory", "000000" * 39 + "00e803", "the field inventory[39].count is"),
            ("field", "orders", "2d01", "the field orders has"),
            ("field", "orders", "0200" + "0700000000000000000100" * 2, "the field orders has a key twice"),
            ("field", "motion", "00" * 12 + "fcf7df7f" + "00" * 6, "the field motion.turn is not a rotation")]
    for section, name, data, outcome in rows:
        yield {"section": section, "name": name, "hex": data, "error" if isinstance(outcome, str) else "value": outcome}


def mixes():
    def motion(x, heading, lean, cycle, rounds, held, turn, wheel, tag):
        return {"velocity": {"x": x, "y": 1, "z": -x}, "heading": heading, "lean": lean, "cycle": cycle,
                "rounds": rounds, "held": held,
                "turn": {"x": 0, "y": math.sin(turn / 2), "z": 0, "w": math.cos(turn / 2)},
                "wheels": [wheel, 0], "tag": tag}

    most = math.pi * 7 / 8
    start = motion(2, most, 1, 0.9, 10, "rifle", 1, most, "a")
    end = motion(6, -most, 9, 0.3, 21, "pistol", 2, -most, "b")
    rows = [("phase", 250, 10, 0.25, 254), ("phase", 250, 10, 0.375, 0), ("phase", 10, 250, 0.75, 254),
            ("motion", start, end, 0, start), ("motion", start, end, 1, end),
            ("motion", start, end, 0.75, motion(5, -math.pi * 15 / 16, 1, 0.2, 18, "rifle", 1.75, -most / 2, "a"))]
    for name, first, second, fraction, mixed in rows:
        ends = [SAMPLE.encode("field", name, value)[0].hex() for value in (first, second)]
        yield {"name": name, "from": ends[0], "to": ends[1], "fraction": fraction, "value": mixed}


BASE = """
types: {weapon: {type: enum, values: [pistol, rifle]}}
fields:
  bag: {id: 0, type: list, max: 4, of: {type: struct, members: {item: weapon, count: {type: int, max: 9}}}}
  speed: {id: 1, type: float, min: 0, max: 8, step: 0.5}
kinds: {hero: {id: 1, fields: [bag, speed]}, rock: {id: 10, count: 5}}
inputs: {move: {id: 1, members: {left: bool, right: bool}}}
events: {hit: 4}
"""
CHANGES = [
    ("rifle]", "rifle, laser]", ""), ("right: bool", "right: bool, up: bool", ""), ("count: 5", "count: 9", ""),
    ("{hit: 4}", "{miss: 5}", ""), ("[bag, speed]", "[bag]", ""), ("0.5}", "0.5, audience: owner, clamp: true}", ""),
    ("pistol, rifle", "rifle, pistol", "the field bag[].item has as its value number 1 pistol in"),
    ("rifle]", "rifle], bits: 4", "the field bag[].item is an enum of 8 bits in"),
    ("max: 9", "max: 10", "the field bag[].count is an int from 0 to 9 in"),
    ("max: 9}", "max: 9}, wear: bool", "the field bag[] is a struct of 2 members in"),
    ("max: 4", "max: 5", "the field bag is a list of up to 4 in"),
    ("step: 0.5", "step: 0.25", "the field speed is a float from 0 to 8 by 0.5 in"),
    ("step: 0.5", "step: 0.5, sampled: true", "the field speed is not sampled in"),
    ("speed: {id: 1", "speed: {id: 2", "the field speed has the id 1 in"),
    ("speed", "pace", "the field of the kind hero with the id 1 is speed in"),
    ("left: bool, right: bool", "right: bool, left: bool", "the input move has as its member number 1 left in"),
    ("{hit: 4}", "{miss: 4}", "the event with the id 4 is hit in"),
    ("hero: {id: 1", "hero: {id: 2", "the kind hero has the id 1 in"),
    ("rock: {id: 10, count: 5}", "tree: 12", "the kind with the id 12 is rock in"),
    ("rock: {id: 10", "tree: {id: 8", "the kind with the id 10 is rock in"),
]


def descriptor_of(text):
    return Schema(yaml.safe_load(text)).descriptor().hex()


def fnv1a(data):
    number = 0xcbf29ce484222325
    for byte in data:
        number = (number ^ byte) * 0x100000001b3 % 2**64
    return number


def render():
    changes = ({"descriptor": descriptor_of(BASE.replace(old, new)), "conflict": text} for old, new, text in CHANGES)
    single = {"descriptor": SAMPLE.descriptor().hex(), "hash": str(fnv1a(SAMPLE.descriptor())),
              "base": descriptor_of(BASE)}
    lists = {"values": values(), "readings": readings(), "mixes": mixes(), "changes": changes}
    parts = [f'"{key}": "{text}"' for key, text in single.items()]
    parts += [f'"{key}": [\n' + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]"
              for key, rows in lists.items()]
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        (HERE / "vectors.json").write_text(render())
    elif (HERE / "vectors.json").read_text() != render():
        sys.exit("vectors.json is out of date; run tests/schema/make_vectors.py")
