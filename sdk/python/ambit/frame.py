"""One drawn frame of a client."""

import ctypes
import sys
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _from_c, _to_c
from .geometry import POSE, POSEF, Numbers, Vec3

STRUCT, IDS, KINDS, RENDER, TIMES, ABSOLUTE = range(6)  # the places of a frame's buffers
ITEM_BYTES = (8, 2, POSEF.itemsize, 8, POSE.itemsize)  # from IDS on
Memory = ctypes.c_ubyte * sys.maxsize  # to be sliced: a type for each length would cost more than the copy
EMPTY = [memoryview(bytes(_c.ambit_client_frame_t())), *[memoryview(b"")] * ABSOLUTE]


class Frame:
    """Every entity in view, interpolated for one moment. The arrays are parallel.

    It is a copy, so it may be kept. Only passing it to `Client.draw` as `out` changes it, and may overwrite its arrays.
    """

    def __init__(self) -> None:
        self._shape = (-1, False)  # the count, and whether it has absolute poses
        self._buffers = EMPTY

    def __len__(self) -> int:
        return max(self._shape[0], 0)

    @cached_property
    def ids(self) -> NDArray[np.uint64]:
        return np.frombuffer(self._buffers[IDS], np.uint64)

    @cached_property
    def kinds(self) -> NDArray[np.uint16]:
        return np.frombuffer(self._buffers[KINDS], np.uint16)

    @cached_property
    def render(self) -> NDArray[np.void]:
        """Of POSEF, relative to `origin`."""
        return np.frombuffer(self._buffers[RENDER], POSEF)

    @cached_property
    def absolute(self) -> NDArray[np.void]:
        """Of POSE."""
        if not self._shape[1]:
            raise ValueError("this frame has no absolute poses; draw it with absolute=True")
        return np.frombuffer(self._buffers[ABSOLUTE], POSE)

    @cached_property
    def times_ns(self) -> NDArray[np.int64]:
        """The time at which each entity is drawn."""
        return np.frombuffer(self._buffers[TIMES], np.int64)

    def _member(self, name: str) -> Any:
        return getattr(_c.ambit_client_frame_t.from_buffer_copy(self._buffers[STRUCT]), name)

    @property
    def time_ns(self) -> int:
        """The time at which entities that are updated every tick are drawn."""
        return int(self._member("time_ns"))

    @property
    def camera(self) -> Vec3:
        return _from_c.read(Vec3, self._member("camera"))

    @property
    def origin(self) -> Vec3:
        return _from_c.read(Vec3, self._member("origin"))

    @property
    def previous_origin(self) -> Vec3:
        return _from_c.read(Vec3, self._member("previous_origin"))

    @property
    def origin_shift(self) -> Vec3:
        """Subtract it from what you keep in render space."""
        return _from_c.read(Vec3, self._member("origin_shift"))

    @property
    def origin_changed(self) -> bool:
        return bool(self._member("origin_changed"))


class Canvas:
    """The structs that a client draws with, made once, since a frame's cost is mostly that of touching memory."""

    def __init__(self) -> None:
        self.camera, self.frame = _to_c.sized(_c.ambit_camera_t), _to_c.sized(_c.ambit_client_frame_t)
        self.camera_pointer, self.frame_pointer = ctypes.byref(self.camera), ctypes.byref(self.frame)
        self.aimed: tuple[int, bool] | None = None  # what the camera holds, unless it has a position
        self.places: tuple[int | None, ...] = ()  # the count and the addresses that `sources` were made for
        self.sources: list[memoryview] = []

    def aim(self, position: Numbers | None, entity: int, absolute: bool) -> None:
        if position is None and self.aimed == (entity, absolute):
            return
        self.aimed = None
        _to_c.fill(self.camera, position=Vec3() if position is None else position, entity=entity or 0,
                   want_absolute=bool(absolute))
        self.aimed = (entity, absolute) if position is None else None

    def copy_to(self, frame: Frame, absolute: bool) -> Frame:
        """The library's arrays may move in the next draw, so no view of them may reach the caller."""
        raw = self.frame
        places = count, *addresses = raw.count, raw.ids, raw.wide_kinds, raw.render, raw.times_ns, raw.absolute
        if places != self.places:
            self.sources = [memoryview(raw).cast("B"), *(
                memoryview(Memory.from_address(address)).cast("B")[:count * size] if address else EMPTY[IDS]
                for address, size in zip(addresses, ITEM_BYTES))]
            self.places = places
        if frame._shape == (count, absolute):
            for buffer, source in zip(frame._buffers, self.sources):
                buffer[:] = source
        else:
            vars(frame).clear()
            frame._shape, frame._buffers = (count, absolute), [memoryview(bytearray(each)) for each in self.sources]
        return frame
