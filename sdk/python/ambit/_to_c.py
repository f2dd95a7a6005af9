"""Checks Python's values and converts them for C. ctypes alone would wrap an integer round, and cut text at a zero."""

import ctypes
import numbers
import operator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _c
from .geometry import POSE, POSEF, Pose

Struct = TypeVar("Struct", bound=ctypes.Structure)
Data = bytes | bytearray | memoryview

INTEGER_TYPES: list[Any] = [ctypes.c_uint8, ctypes.c_uint16, ctypes.c_uint32, ctypes.c_uint64, ctypes.c_int32,
                            ctypes.c_int64]
INTEGER_RANGES = {ctype: (np.iinfo(ctype).min, np.iinfo(ctype).max) for ctype in INTEGER_TYPES}


def wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def integer(value: Any, ctype: Any, name: str) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    least, most = INTEGER_RANGES[ctype]
    if not least <= whole <= most:
        raise ValueError(f"{name} is {whole}, but must be from {least} to {most}")
    return whole


def number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    return float(value)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def text(value: Any, name: str) -> bytes:
    if not isinstance(value, str):
        raise wrong_type(name, "a str", value)
    if "\0" in value:
        raise ValueError(f"{name} holds a zero character")
    return value.encode()


def data(value: Any, name: str) -> bytes:
    if not isinstance(value, (bytes, bytearray, memoryview)):
        raise wrong_type(name, "bytes", value)
    return bytes(value)


def buffer(value: Any, name: str) -> NDArray[np.uint8]:
    """For a member of a struct, which cannot point to a bytes."""
    return np.frombuffer(data(value, name), np.uint8)


def milliseconds(timeout_s: float) -> int:
    """Rounded up, so that a wait until a deadline does not spin. A deadline that has passed is 0."""
    if np.isnan(number(timeout_s, "timeout_s")):
        raise ValueError("timeout_s is NaN")
    return -int(-min(max(timeout_s, 0) * 1000, 2**31 - 1) // 1)


def elements(value: Any, name: str, least: int, most: int) -> list[Any]:
    if isinstance(value, (str, dict, set)) or not hasattr(value, "__len__"):
        raise wrong_type(name, "a sequence", value)
    if not least <= len(value) <= most:
        raise ValueError(f"{name} has {len(value)} elements, but must have {'' if least == most else 'at most '}{most}")
    return list(value)


def integers(values: Any, ctype: Any, name: str) -> NDArray[Any]:
    """One integer counts as an array of one. An array that is right already is not copied."""
    if isinstance(values, (numbers.Number, str, bytes)) or not hasattr(values, "__iter__"):
        values = [values]
    if not isinstance(values, np.ndarray):  # NumPy would guess floats for a list with large and small integers
        return np.array([integer(value, ctype, name) for value in values], ctype)
    if values.ndim > 1:
        raise ValueError(f"{name} must have one dimension, not the shape {values.shape}")
    if values.dtype != ctype and values.size:
        if values.dtype.kind not in "iu":
            raise TypeError(f"{name} must be integers, not {values.dtype}")
        for extreme in (values.min(), values.max()):
            integer(extreme, ctype, name)
    return readable(values, ctype)


def readable(values: NDArray[Any], dtype: Any) -> NDArray[Any]:
    array = np.ascontiguousarray(values, dtype)
    return array if array.ctypes.data % min(array.itemsize & -array.itemsize, 8) == 0 else array.copy()


def rows(values: Any, name: str, columns: int) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    if array.size and (array.ndim > 2 or array.shape[-1:] != (columns,)):
        raise ValueError(f"{name} must have the shape (n, {columns}), not {array.shape}")
    return array.reshape(-1, columns)


def pose_array(values: Any, count: int) -> NDArray[np.void]:
    """Of POSEF if the positions are single-precision, so that the library's float_policy applies. Else of POSE."""
    if isinstance(values, Pose):
        values = [values]
    if isinstance(values, (np.ndarray, np.void)) and values.dtype in (POSE, POSEF):
        array = readable(np.reshape(values, -1), values.dtype)
    elif isinstance(values, (list, tuple)) and any(isinstance(each, (Pose, np.void)) for each in values):
        array = np.frombuffer(b"".join(bytes(convert(each, _c.ambit_pose_t, "poses")) for each in values), POSE)
    else:
        positions = rows(values, "poses", 3)
        array = np.zeros(len(positions), POSEF if positions.dtype == np.float32 else POSE)
        array["position"] = positions
    if len(array) != count:
        raise ValueError(f"there are {count} ids but {len(array)} poses")
    return array


def address(value: Any) -> Any:
    """The caller keeps the value alive."""
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    return ctypes.addressof(value) if isinstance(value, (ctypes.Structure, ctypes.Array)) else value


def convert(value: Any, ctype: Any, name: str) -> Any:
    if ctype is ctypes.c_void_p:  # only the SDK's own objects get here
        return address(value)
    if ctype in INTEGER_RANGES:
        return integer(value, ctype, name)
    if ctype in (ctypes.c_double, ctypes.c_float):
        return number(value, name)
    if ctype is ctypes.c_bool:
        return flag(value, name)
    if ctype is ctypes.c_char_p:
        return None if value is None else text(value, name)
    if isinstance(value, ctype):
        return value
    if issubclass(ctype, ctypes.Array):
        return convert_array(value, ctype, name)
    if ctype is _c.ambit_pose_t and not isinstance(value, (Pose, np.void)):
        value = (value, ())
    parts = elements(value, name, len(ctype._fields_), len(ctype._fields_))
    return ctype(*(convert(part, of, f"{name}.{member}") for part, (member, of) in zip(parts, ctype._fields_)))


def convert_array(value: Any, ctype: Any, name: str) -> Any:
    """What is left out at the end is zero."""
    if ctype._type_ is not ctypes.c_char:
        return ctype(*(convert(each, ctype._type_, name) for each in elements(value, name, 0, ctype._length_)))
    encoded = text(value, name)
    if len(encoded) >= ctype._length_:
        raise ValueError(f"{name} has {len(encoded)} bytes, and the limit is {ctype._length_ - 1}")
    return encoded


def fill(struct: Struct, **members: Any) -> Struct:
    """A member that is None stays as it is. The struct keeps alive what it points to."""
    ctypes_by_name = {member[0]: member[1] for member in struct._fields_}
    for name, value in members.items():
        if value is not None:
            setattr(struct, name, convert(value, ctypes_by_name[name], name))
            vars(struct)[f"_{name}"] = value
    return struct


def defaults(ctype: type[Struct], init: Any, /, **members: Any) -> Struct:
    struct = ctype()
    init(ctypes.byref(struct), ctypes.sizeof(struct))
    return fill(struct, **members)


def sized(ctype: type[Struct]) -> Struct:
    """For the library to fill."""
    return ctype(size=ctypes.sizeof(ctype))


def optional(value: Any, ctype: Any, name: str) -> Any:
    return None if value is None else convert(value, ctype, name)


def call(function: Any, *arguments: Any) -> Any:
    parameters = _c.FUNCTIONS[function.__name__][1]
    return function(*[convert(value, of, name) for value, (name, of) in zip(arguments, parameters, strict=True)])
