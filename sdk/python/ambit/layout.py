"""For generated code: how each type of a schema lies in C's memory. The C codec checks and encodes it from there."""

import ctypes
import dataclasses
import enum
import struct
from typing import Any, Mapping

import numpy as np
from numpy.typing import NDArray

from . import _to_c, geometry

COUNT = struct.Struct("=I")


class OpenEnum(enum.IntEnum):
    """A value that only a newer worker knows has the name "?"."""

    @classmethod
    def _missing_(cls, value: object) -> Any:
        if not isinstance(value, int) or value < 0:
            return None
        member: Any = int.__new__(cls, value)
        member._name_, member._value_ = "?", value
        return member


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Layout:
    size: int
    alignment: int

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        raise NotImplementedError

    def read(self, memory: Any, offset: int) -> Any:
        raise NotImplementedError

    def pack(self, values: Any, name: str) -> NDArray[Any]:
        """An array with a row for each value."""
        memory = np.zeros((len(values), self.size), np.uint8)
        for row, value in zip(memory, values):
            self.write(row.data, 0, value, name)
        return memory


class Number(Layout):
    def __init__(self, ctype: Any) -> None:
        self.ctype, self.format = ctype, struct.Struct(ctype._type_)
        self.size = self.alignment = self.format.size

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        self.format.pack_into(memory, offset, _to_c.convert(value, self.ctype, name))

    def read(self, memory: Any, offset: int) -> Any:
        return self.format.unpack_from(memory, offset)[0]

    def pack(self, values: Any, name: str) -> NDArray[Any]:
        if self.ctype in _to_c.INTEGER_RANGES:
            return _to_c.integers(values, self.ctype, name)
        kinds = "b" if self.ctype is ctypes.c_bool else "fiu"
        if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in kinds:
            return _to_c.readable(values, self.ctype)
        return super().pack(values, name)


class Enum(Number):
    def __init__(self, cls: type[OpenEnum]) -> None:
        super().__init__(ctypes.c_int32)
        self.cls = cls

    def read(self, memory: Any, offset: int) -> Any:
        return self.cls(super().read(memory, offset))


class Vector(Layout):
    def __init__(self, cls: Any) -> None:
        self.cls, self.axes = cls, len(cls._fields)
        self.format = struct.Struct(f"={self.axes}d")
        self.size, self.alignment = self.format.size, 8

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        axes = _to_c.elements(value, name, self.axes, self.axes)
        self.format.pack_into(memory, offset, *(_to_c.number(axis, name) for axis in axes))

    def read(self, memory: Any, offset: int) -> Any:
        return self.cls(*self.format.unpack_from(memory, offset))

    def pack(self, values: Any, name: str) -> NDArray[Any]:
        return _to_c.readable(_to_c.rows(values, name, self.axes), np.float64)


def within(encoded: bytes, most: int, name: str) -> bytes:
    if len(encoded) > most:
        raise ValueError(f"{name} has {len(encoded)} bytes, and the limit is {most}")
    return encoded


class String(Layout):
    def __init__(self, most: int) -> None:
        self.size, self.alignment = most + 1, 1

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        encoded = within(_to_c.text(value, name), self.size - 1, name)
        memory[offset:offset + len(encoded)] = encoded

    def read(self, memory: Any, offset: int) -> Any:
        return bytes(memory[offset:offset + self.size]).partition(b"\0")[0].decode()


class Bytes(Layout):
    def __init__(self, most: int) -> None:
        self.most, self.size, self.alignment = most, round_up(COUNT.size + most, COUNT.size), COUNT.size

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        data = within(_to_c.data(value, name), self.most, name)
        memory[offset:offset + COUNT.size + len(data)] = COUNT.pack(len(data)) + data

    def read(self, memory: Any, offset: int) -> Any:
        start = offset + COUNT.size
        return bytes(memory[start:start + COUNT.unpack_from(memory, offset)[0]])


class Record(Layout):
    """Members one after another, given as a sequence."""

    def __init__(self, names: list[str], *members: Layout) -> None:
        self.members: list[tuple[str, Layout, int]] = []
        end, self.alignment = 0, max((member.alignment for member in members), default=1)
        for name, member in zip(names, members, strict=True):
            start = round_up(end, member.alignment)
            self.members.append((name, member, start))
            end = start + member.size
        self.size = round_up(end, self.alignment)

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        for part, (member_name, member, start) in zip(value, self.members):
            member.write(memory, offset + start, part, f"{name}.{member_name}")

    def read(self, memory: Any, offset: int) -> Any:
        return [member.read(memory, offset + start) for _, member, start in self.members]


class Struct(Record):
    def __init__(self, cls: Any, *members: Layout) -> None:
        super().__init__([field.name for field in dataclasses.fields(cls)], *members)
        self.cls = cls

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        if not isinstance(value, self.cls):
            raise _to_c.wrong_type(name, f"a {self.cls.__name__}", value)
        super().write(memory, offset, [getattr(value, member) for member, _, _ in self.members], name)

    def read(self, memory: Any, offset: int) -> Any:
        return self.cls(*super().read(memory, offset))


class Array(Layout):
    def __init__(self, element: Layout, length: int) -> None:
        self.element, self.length = element, length
        self.size, self.alignment = element.size * length, element.alignment

    def write_elements(self, memory: Any, offset: int, elements: list[Any], name: str) -> None:
        for place, element in enumerate(elements):
            self.element.write(memory, offset + place * self.element.size, element, f"{name}[{place}]")

    def read_elements(self, memory: Any, offset: int, count: int) -> list[Any]:
        return [self.element.read(memory, offset + place * self.element.size) for place in range(count)]

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        self.write_elements(memory, offset, _to_c.elements(value, name, self.length, self.length), name)

    def read(self, memory: Any, offset: int) -> Any:
        return self.read_elements(memory, offset, self.length)


class List(Array):
    def __init__(self, element: Layout, most: int) -> None:
        super().__init__(element, most)
        self.alignment = self.start = max(element.alignment, COUNT.size)
        self.size = round_up(self.start + self.size, self.alignment)

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        elements = _to_c.elements(value, name, 0, self.length)
        COUNT.pack_into(memory, offset, len(elements))
        self.write_elements(memory, offset + self.start, elements, name)

    def read(self, memory: Any, offset: int) -> Any:
        return self.read_elements(memory, offset + self.start, COUNT.unpack_from(memory, offset)[0])


class Map(List):
    def __init__(self, key: Layout, value: Layout, most: int) -> None:
        super().__init__(Record(["key", "value"], key, value), most)

    def write(self, memory: Any, offset: int, value: Any, name: str) -> None:
        if not isinstance(value, Mapping):
            raise _to_c.wrong_type(name, "a dict", value)
        super().write(memory, offset, list(value.items()), name)

    def read(self, memory: Any, offset: int) -> Any:
        return dict(super().read(memory, offset))


BOOL, INT32, INT64, ENTITY, FLOAT = map(Number, (ctypes.c_bool, ctypes.c_int32, ctypes.c_int64, ctypes.c_uint64,
                                                 ctypes.c_double))
VEC2, VEC3, QUATERNION = map(Vector, (geometry.Vec2, geometry.Vec3, geometry.Quaternion))
