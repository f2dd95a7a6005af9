"""Positions and poses, alone and in arrays. Metres and radians; Y up, right-handed, -Z forward."""

from typing import Any, NamedTuple, Sequence

import numpy as np
from numpy.typing import NDArray


class Vec2(NamedTuple):
    x: float = 0.0
    y: float = 0.0


class Vec3(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class Quaternion(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0


Numbers = Sequence[float] | NDArray[Any]
Integers = Sequence[int] | NDArray[Any]


class Box(NamedTuple):
    min: Vec3
    max: Vec3


class Pose(NamedTuple):
    """The world's `Rotation` says what the up to four numbers of `rotation` mean. A yaw is the first."""

    position: Vec3 = Vec3()
    rotation: tuple[float, ...] = ()


# The layouts of ambit_pose_t and ambit_posef_t, so that such arrays reach the library without a copy.
POSE = np.dtype([("position", np.float64, 3), ("rotation", np.float32, 4)])
POSEF = np.dtype([("position", np.float32, 3), ("rotation", np.float32, 4)])

# A Pose, an element of an array of POSE, or a position alone.
PoseLike = Pose | np.void | Numbers
# An array of POSE or POSEF, rows of x, y and z, a list of Pose, or one pose.
PosesLike = PoseLike | Sequence[PoseLike]


def poses(count: int) -> NDArray[np.void]:
    """Zeroed. Write to its views ["position"], of shape (count, 3), and ["rotation"], of shape (count, 4)."""
    return np.zeros(count, POSE)
