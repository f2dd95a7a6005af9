"""Generated classes against the vectors of an independent encoder."""

import dataclasses
import enum
import json
import os
import typing
import unittest
from pathlib import Path

import ambit
import awkward_schema
import empty_game_schema
import names_schema as names
import numpy as np
import sample_schema as sample

VECTORS = json.loads((Path(__file__).parents[2] / "schema/vectors.json").read_text())


def item_of(section, name):
    """The codec, and the type that its hint promises."""
    if section == "field":
        return getattr(sample.fields, name), typing.get_args(sample.fields.__annotations__[name])[0]
    cls = getattr(sample, name.title() + section.title())
    return cls._item, cls


def built(hint, plain):
    """A value of the vectors, as the generated type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is list:
        return [built(arguments[0], each) for each in plain]
    if origin is dict:
        return {built(arguments[0], each["key"]): built(arguments[1], each["value"]) for each in plain}
    if dataclasses.is_dataclass(hint):
        return hint(*(built(field.type, plain[field.name.removesuffix("_")]) for field in dataclasses.fields(hint)))
    if issubclass(hint, enum.Enum):
        return hint[plain.upper()]
    if issubclass(hint, tuple):
        return hint(*map(float, plain.values() if isinstance(plain, dict) else plain))
    return bytes.fromhex(plain) if hint is bytes else hint(plain)


class Values(unittest.TestCase):
    def assert_close(self, found, expected, delta=1e-9):
        self.assertIs(type(found), type(expected))
        if dataclasses.is_dataclass(found):
            self.assert_close(dataclasses.astuple(found), dataclasses.astuple(expected), delta)
        elif isinstance(found, (list, tuple)):
            for pair in zip(found, expected, strict=True):
                self.assert_close(*pair, delta)
        elif isinstance(found, float):
            self.assertAlmostEqual(found, expected, delta=delta)
        else:
            self.assertEqual(found, expected)

    def test_every_vector_has_its_bytes_and_reads_back(self):
        self.assertEqual(sample.schema.hash, int(VECTORS["hash"]))
        for vector in VECTORS["values"]:
            item, hint = item_of(vector["section"], vector["name"])
            self.assertEqual(item.encode(built(hint, vector["given"])).hex(), vector["hex"])
            self.assert_close(item.decode(bytes.fromhex(vector["hex"])), built(hint, vector["value"]))

    def test_samples_mix(self):
        for vector in VECTORS["mixes"]:
            field, hint = item_of("field", vector["name"])
            blend = ambit.Blend(bytes.fromhex(vector["from"]), bytes.fromhex(vector["to"]), vector["fraction"])
            self.assert_close(field.mix(blend), built(hint, vector["value"]), 0.002)  # a quaternion has 10 bits

    def test_a_newer_value_of_an_enum_keeps_its_number(self):
        item = sample.fields.inventory.decode(bytes([9] + [0] * 119))[0].item
        self.assertEqual((item, item.name), (9, "?"))

    def test_awkward_names_work(self):
        value = names.Ambit(names.True_(True, names.None_.MRO, False, [True]))
        self.assertEqual(names.fields.schema.decode(names.fields.schema.encode(value)).lambda_.list_, 2)
        message = names.ItemMessage(encode_=True, decode_=False, item=True, from_=names.None_.NONE)
        self.assertEqual(names.ItemMessage.decode(message.encode()), message)
        self.assertEqual((names.fields.int_.id, awkward_schema.fields.class_.id), (1, 0))
        self.assertIsNone(empty_game_schema.schema.kind_name(1))
        self.assertEqual(sample.schema.kind_name(sample.kinds.ROCK + sample.kinds.ROCK_COUNT - 1), "rock")

    def test_a_bad_value_names_its_part(self):
        slots = [sample.Slot(sample.Weapon.RIFLE, 1)] * 39
        for field, value, error, cause in (
            (sample.fields.inventory, [*slots, sample.Slot(0, 1000)], ambit.InvalidError, r"\[39\].count is 1000"),
            (sample.fields.inventory, [*slots, sample.Slot(0, 2**32)], ValueError, r"\[39\].count is 4294967296"),
            (sample.fields.inventory, [*slots, (0, 1)], TypeError, r"inventory\[39\] must be a Slot"),
            (sample.fields.inventory, slots, ValueError, "has 39 elements"),
            (sample.fields.orders, dict.fromkeys(range(301), slots[0]), ValueError, "at most 300"),
            (sample.fields.name, "é" * 9, ValueError, "18 bytes, and the limit is 16"),
            (sample.fields.name, "a\0b", ValueError, "zero"),
            (sample.fields.health, 1.5, TypeError, "health must be an integer"),
            (sample.fields.is_open, "no", TypeError, "True or False"),
        ):
            with self.assertRaisesRegex(error, cause):
                field.encode(value)

    def test_many_values_come_from_an_array_or_a_list(self):
        with ambit.Worker(os.environ["WORKERS"], secret=ambit.DEV_SECRET, schema=sample.schema) as worker:
            worker.spawn([1, 2], np.zeros((2, 3)), sample.kinds.PLAYER)
            for field, values in ((sample.fields.phase, np.arange(4)[::3]), (sample.fields.name, ["a", "bc"])):
                worker.set_many([1, 2], field, values)
                self.assertEqual([worker.get(id, field) for id in (1, 2)], list(values))
            worker.remove(1, sample.fields.name)
            self.assertIsNone(worker.get(1, sample.fields.name))
