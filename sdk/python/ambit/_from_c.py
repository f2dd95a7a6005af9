"""Copies C's structs into the SDK's classes, member by member, as each class's type hints say."""

import ctypes
import functools
import typing
from typing import Any, Callable, TypeVar

T = TypeVar("T")

hints_of: Callable[[Any], dict[str, Any]] = functools.cache(typing.get_type_hints)


def value_of(raw: Any, hint: Any) -> Any:
    if isinstance(raw, ctypes.Structure):
        return read(hint, raw)
    if isinstance(raw, ctypes.Array):
        return tuple(raw)
    return (raw or b"").decode(errors="replace") if hint is str else hint(raw)


def read(cls: type[T], struct: ctypes.Structure, /, **others: Any) -> T:
    """`others` has a function for each member that is not simply the struct's member of that name."""
    return cls(*[others[name]() if name in others else value_of(getattr(struct, name), hint)
                 for name, hint in hints_of(cls).items()])


def bytes_at(address: int | None, size: int) -> bytes:
    return ctypes.string_at(address, size) if address else b""


def array_at(address: int | None, ctype: Any, count: int) -> Any:
    return (ctype * count).from_buffer_copy(bytes_at(address, count * ctypes.sizeof(ctype)))
