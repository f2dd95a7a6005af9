"""Arithmetic on poses, for any of the kinds of rotation."""

import ctypes

from . import _c, _from_c, _to_c
from ._library import lib
from .enums import Rotation
from .geometry import Numbers, Pose, PoseLike, Quaternion

Floats = ctypes.c_float * 4


def to_quaternion(kind: Rotation, rotation: Numbers) -> Quaternion:
    result = Floats()
    _to_c.call(lib.ambit_rotation_to_quaternion, Rotation(kind), _to_c.convert(rotation, Floats, "rotation"), result)
    return Quaternion(*result)


def compose(kind: Rotation, parent: PoseLike, local: PoseLike) -> Pose:
    """A child's pose in the space that its parent is in."""
    given = _to_c.convert(parent, _c.ambit_pose_t, "parent"), _to_c.convert(local, _c.ambit_pose_t, "local")
    return _from_c.read(Pose, _to_c.call(lib.ambit_pose_compose, Rotation(kind), *given))


def relative(kind: Rotation, parent: PoseLike, absolute: PoseLike) -> Pose:
    """The way back from `compose`."""
    given = _to_c.convert(parent, _c.ambit_pose_t, "parent"), _to_c.convert(absolute, _c.ambit_pose_t, "absolute")
    return _from_c.read(Pose, _to_c.call(lib.ambit_pose_relative, Rotation(kind), *given))
