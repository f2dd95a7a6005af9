"""One drawn frame of a client."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _from_c, _to_c
from .geometry import POSE, POSEF, Numbers, Vec3

ID = np.dtype(np.uint64)


class Frame:
    """Every entity in view, interpolated for one moment. The arrays are parallel and read-only.

    It is a copy, so it may be kept. Each member is made from that copy when it is asked for.
    """

    __slots__ = ("_struct", "_ids", "_kinds", "_render", "_times_ns", "_absolute")
    _struct: bytes
    _ids: bytes
    _kinds: bytes
    _render: bytes
    _times_ns: bytes
    _absolute: bytes | None

    def __len__(self) -> int:
        return len(self._ids) // ID.itemsize

    @property
    def ids(self) -> NDArray[np.uint64]:
        return np.frombuffer(self._ids, ID)

    @property
    def kinds(self) -> NDArray[np.uint16]:
        return np.frombuffer(self._kinds, np.uint16)

    @property
    def render(self) -> NDArray[np.void]:
        """Of POSEF, relative to `origin`."""
        return np.frombuffer(self._render, POSEF)

    @property
    def absolute(self) -> NDArray[np.void]:
        """Of POSE."""
        if self._absolute is None:
            raise ValueError("this frame has no absolute poses; draw it with absolute=True")
        return np.frombuffer(self._absolute, POSE)

    @property
    def times_ns(self) -> NDArray[np.int64]:
        """The time at which each entity is drawn."""
        return np.frombuffer(self._times_ns, np.int64)

    def _member(self, name: str) -> Any:
        return getattr(_c.ambit_client_frame_t.from_buffer_copy(self._struct), name)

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
        # A slice of one of these is a copy of the array that the member points to now.
        self.pointers: list[Any] = [
            ctypes.POINTER(ctypes.c_char).from_buffer(self.frame, getattr(_c.ambit_client_frame_t, name).offset)
            for name in ("ids", "wide_kinds", "render", "times_ns", "absolute")]

    def aim(self, position: Numbers | None, entity: int, absolute: bool) -> None:
        if position is None and self.aimed == (entity, absolute):
            return
        self.aimed = None
        _to_c.fill(self.camera, position=Vec3() if position is None else position, entity=entity or 0,
                   want_absolute=bool(absolute))
        self.aimed = (entity, absolute) if position is None else None

    def copy(self, with_absolute: bool) -> Frame:
        ids, kinds, render, times_ns, absolute = self.pointers
        frame, count = Frame(), self.frame.count
        frame._struct = bytes(self.frame)
        frame._ids, frame._kinds, frame._times_ns = ids[:8 * count], kinds[:2 * count], times_ns[:8 * count]
        frame._render = render[:POSEF.itemsize * count]
        frame._absolute = absolute[:POSE.itemsize * count] if with_absolute else None
        return frame
