"""A game's schema and its items, as `ambit generate --language python` declares them."""

import ctypes
import weakref
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from . import _c, _from_c, _to_c
from ._library import lib
from .enums import ErrorCode
from .errors import check
from .layout import Layout, Struct

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Self = TypeVar("Self", bound="Value")

PLACE_BITS = 0xffff


class Schema:
    def __init__(self, descriptor: bytes) -> None:
        self._descriptor = _to_c.fill(_c.ambit_descriptor_t(), bytes=_to_c.buffer(descriptor, "descriptor"),
                                      size=len(descriptor))
        self._pointer, fault = ctypes.c_void_p(), _c.ambit_schema_fault_t()
        check(_to_c.call(lib.ambit_schema_open, self._descriptor, ctypes.byref(self._pointer), fault), fault.text)
        weakref.finalize(self, lib.ambit_schema_close, self._pointer).atexit = False  # threads may still use it
        self.hash: int = lib.ambit_schema_hash(self._pointer)
        self._items: dict[int, Item[Any]] = {}  # by key

    def kind_name(self, kind: int) -> str | None:
        name = _to_c.call(lib.ambit_schema_kind_name, self._pointer, kind, None)
        return None if name is None else str(name.decode())

    def declare(self, place: int, layout: Struct) -> None:
        """For generated code: makes a class that of an input, a message or an event."""
        layout.cls._item = Item(self, place, layout)


def descriptor_of(schema: Schema | None) -> _c.ambit_descriptor_t | None:
    if schema is not None and not isinstance(schema, Schema):
        raise _to_c.wrong_type("schema", "the `schema` of a generated module", schema)
    return None if schema is None else schema._descriptor


class Item(Generic[T]):
    def __init__(self, schema: Schema, place: int, layout: Layout) -> None:
        self._schema, self._layout, self._key = schema, layout, schema.hash & ~PLACE_BITS | place
        found = _to_c.sized(_c.ambit_schema_item_t)
        check(_to_c.call(lib.ambit_schema_get_item, schema._pointer, self._key, found))
        self.name: str = found.name.decode()
        self.id: int = found.id
        self.sampled: bool = found.sampled
        self.max_bytes: int = found.max_bytes
        schema._items[self._key] = self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def _blank(self) -> tuple[int, Any, int]:
        """The three arguments that the library takes for a value: the key, the memory and its size."""
        return self._key, (ctypes.c_uint64 * (self._layout.size // 8 + 1))(), self._layout.size

    def _packed(self, value: T) -> tuple[int, Any, int]:
        key, memory, size = self._blank()
        self._layout.write(memoryview(memory).cast("B"), 0, value, self.name)
        return key, memory, size

    def _unpacked(self, memory: Any) -> T:
        value: T = self._layout.read(bytes(memory), 0)
        return value

    def _fetch(self, function: Any, *arguments: Any) -> T | None:
        """By a function that ends in those three arguments. None if it finds nothing."""
        key, memory, size = self._blank()
        result = _to_c.call(function, *arguments, key, memory, size)
        if result is False or result == ErrorCode.ENOTFOUND:
            return None
        check(result)
        return self._unpacked(memory)

    def encode(self, value: T) -> bytes:
        encoded, fault = ctypes.create_string_buffer(self.max_bytes + 1), _c.ambit_schema_fault_t()
        size = _to_c.call(lib.ambit_schema_encode, self._schema._pointer, *self._packed(value), encoded, len(encoded),
                          fault)
        return encoded.raw[:check(size, fault.text)]

    def decode(self, data: _to_c.Data) -> T:
        data, fault, (key, memory, size) = _to_c.data(data, "data"), _c.ambit_schema_fault_t(), self._blank()
        check(_to_c.call(lib.ambit_schema_decode, self._schema._pointer, key, data, len(data), memory, size, fault),
              fault.text)
        return self._unpacked(memory)


class Blend(NamedTuple):
    """The bytes of a sampled field's two samples, and how far it is from the first to the second."""

    before: bytes
    after: bytes
    fraction: float


def read_blend(function: Any, *arguments: Any) -> Blend | None:
    blend = _c.ambit_blend_t()
    result = _to_c.call(function, *arguments, blend)
    if result == ErrorCode.ENOTFOUND:
        return None
    check(result)
    before, after = (_from_c.bytes_at(getattr(blend, end), blend.size) for end in ("from", "to"))
    return Blend(before, after, blend.fraction)


class ReadableField(Generic[T_co]):
    """A Field, to a call that only reads it. A type checker then lets the value stand for a wider type."""


class Field(Item[T], ReadableField[T]):
    """One of a generated module's `fields`."""

    def mix(self, blend: Blend) -> T:
        before, after = (_to_c.buffer(end, "blend") for end in blend[:2])
        if len(before) != len(after):
            raise ValueError(f"the blend's samples have {len(before)} and {len(after)} bytes")
        raw = _to_c.fill(_c.ambit_blend_t(), **{"from": before}, to=after, size=len(after), fraction=blend.fraction)
        key, memory, size = self._blank()
        check(_to_c.call(lib.ambit_schema_mix, self._schema._pointer, key, raw, memory, size))
        return self._unpacked(memory)


def checked_field(field: ReadableField[T]) -> Field[T]:
    if not isinstance(field, Field):
        raise _to_c.wrong_type("field", "one of a generated module's `fields`", field)
    return field


class Value:
    """The base of generated inputs, messages and events."""

    __slots__ = ()
    _item: ClassVar[Item[Any]]

    def encode(self) -> bytes:
        return self._item.encode(self)

    @classmethod
    def decode(cls: type[Self], data: _to_c.Data) -> Self:
        value: Self = cls._item.decode(data)
        return value


class InputValue(Value):
    __slots__ = ()


class MessageValue(Value):
    __slots__ = ()


class EventValue(Value):
    __slots__ = ()


def payload(value: Any, section: type[Value]) -> bytes:
    """For a value that is not of the section's class."""
    if not isinstance(value, (bytes, bytearray, memoryview)):
        raise _to_c.wrong_type("value", f"bytes or a generated {section.__name__.removesuffix('Value').lower()}", value)
    return bytes(value)
